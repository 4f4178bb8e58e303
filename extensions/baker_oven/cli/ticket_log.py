"""`baker ticket log`: what a ticket's agents, hooks and checks did."""

import sys
import time
from argparse import Namespace
from contextlib import suppress
from typing import Any

from baker.api import BakerError, UsageError, print_json, say
from baker.api.settings import current_project
from baker.api.steps import Printout
from baker_oven.background import noted_process
from baker_oven.cli.oven_attach import follow, jobs_of
from baker_oven.client.api import Api, Resource
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.job_view import GLANCE_SECONDS, JobView
from baker_oven.conductor.jobs import Job

_RUN_FIELDS = ("id", "ticket_state", "state", "agent", "finalised", "error_log")
_NOT_HERE = "Its steps are stored when it has ended. Until then, only its own checkout has them."


def log(arguments: Namespace) -> None:
    if arguments.follow and arguments.json:
        raise UsageError("--follow prints text", "Leave out --json or --follow.")
    history = _History(arguments.key, str(arguments.run or ""))
    if arguments.json:
        runs = [history.described(run) for run in history.runs()]
        jobs = [{"name": _owner(job)[1], "text": _text_of(job)} for job in history.other_jobs()]
        print_json({"key": history.key, "runs": runs, "jobs": jobs})
        return
    with suppress(KeyboardInterrupt):
        history.show(follows=arguments.follow)
        if arguments.follow:
            history.follow_later_jobs()
        if not history.shown:
            say(f"{history.key} has had no run yet.")


class _History:
    def __init__(self, key: str, only_run: str) -> None:
        self._api, self._only_run = Api.connect(), only_run
        self.key: str = self._api.get("tickets", key)["key"]
        self._checkout = _checkout_here()
        self._runs: list[Resource] = []
        self._comments: list[Resource] = []
        # Runs by their ids, and jobs by their names and times.
        self.shown: set[object] = set()

    def runs(self) -> list[Resource]:
        """As the server has them now."""
        self._runs = list(self._api.find("runs", ticket=self.key, sort="id"))
        self._comments = list(self._api.find("comments", ticket=self.key))
        chosen = [run for run in self._runs if self._only_run in ("", run["id"])]
        if self._only_run and not chosen:
            remedy = f"`baker ticket show {self.key}` lists its runs."
            raise BakerError(f"{self.key} has no run {self._only_run}", remedy)
        return chosen

    def other_jobs(self) -> list[Job]:
        """Those that belong to the ticket and to no run, such as a check of its branch."""
        return [] if self._only_run else self._jobs(self.key)

    def described(self, run: Resource) -> dict[str, Any]:
        jobs = [] if run["finalised"] else self._jobs(run["id"])
        return {
            **{name: run[name] for name in _RUN_FIELDS},
            "text": "".join(map(_text_of, jobs)) or self._stored(run),
            "verifications": self._verifications(run),
        }

    def show(self, *, follows: bool) -> None:
        """Whatever has not been shown yet."""
        for run in self.runs():
            if run["id"] not in self.shown:
                self.shown.add(run["id"])
                self._show_run(run, follows=follows)
            elif not run["finalised"]:
                self._show_jobs(self._jobs(run["id"]), follows=follows)
        self._show_jobs(self.other_jobs(), follows=follows)

    def follow_later_jobs(self) -> None:
        """Until the conductor has let two ticks pass without starting one."""
        if not (checkout := self._checkout):
            return
        patience = 2 * checkout.settings.poll_seconds + 1
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and noted_process(conductor_note(checkout.root)):
            time.sleep(GLANCE_SECONDS)
            if new := {_identity(job) for job in self._jobs(self._only_run)} - self.shown:
                self.show(follows=True)
                # One whose run was finalised meanwhile has been shown from the server.
                self.shown |= new
                deadline = time.monotonic() + patience

    def _show_run(self, run: Resource, *, follows: bool) -> None:
        agent = f" by {run['agent']}" if run["agent"] else ""
        say((f"Run {run['id']}{agent}, for {run['ticket_state']}: {run['state']}", "bold"))
        if jobs := [] if run["finalised"] else self._jobs(run["id"]):
            self._show_jobs(jobs, follows=follows)
        elif text := self._stored(run) or ("" if run["finalised"] else _NOT_HERE):
            say(text.rstrip())
        if run["error_log"]:
            say(("--- error\n", "yellow"), Printout().readable(run["error_log"]).rstrip())
        for text in self._verifications(run):
            say(f"--- verification\n{text}")
        sys.stdout.flush()

    def _show_jobs(self, jobs: list[Job], *, follows: bool) -> None:
        for job in jobs:
            if (identity := _identity(job)) in self.shown:
                continue
            self.shown.add(identity)
            if follows:
                follow(JobView(job))
            elif text := _text_of(job):
                say(text.rstrip())

    def _jobs(self, owner: str) -> list[Job]:
        """Those of one run, or the ticket's own. With no owner, all."""
        jobs = jobs_of(self._checkout, self.key) if self._checkout else []
        return [job for job in jobs if owner in ("", _owner(job)[0])]

    def _stored(self, run: Resource) -> str:
        """An earlier baker, or an addon, may have stored what the agent printed as it was."""
        text = self._api.call("GET", f"runs/{run['id']}/transcript")["meta"]["text"]
        return Printout().readable(text)

    def _verifications(self, run: Resource) -> list[str]:
        """Those that were posted after this run began, and before the next one did."""
        later = [each["created"] for each in self._runs if each["created"] > run["created"]]
        return [
            comment["body"]
            for comment in self._comments
            if comment["kind"] == "verification"
            and run["created"] <= comment["created"]
            and not (later and later[0] <= comment["created"])
        ]


def _checkout_here() -> Checkout | None:
    """Finished runs can be read from any folder, on a machine that has no conductor."""
    with suppress(BakerError):
        return Checkout(current_project())
    return None


def _owner(job: Job) -> tuple[str, str]:
    """A run's id or the ticket's key, and the rest of the job's name."""
    owner, _, purpose = job.folder.name.partition(".")
    return owner, purpose


def _identity(job: Job) -> tuple[str, float | None]:
    return job.folder.name, job.notes().get("started")


def _text_of(job: Job) -> str:
    return JobView(job).news(is_last=True)
