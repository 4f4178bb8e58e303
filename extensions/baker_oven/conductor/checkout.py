"""One checkout's conductor: its settings, its addons, and where it keeps things."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from baker.api import BakerError
from baker_oven.branches.leftovers import Leftovers
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.accounts import Accounts
from baker_oven.conductor.contract import Executor, Registration, Remote, ReviewingRemote, Workspace
from baker_oven.conductor.jobs import Job, Step
from baker_oven.conductor.machine import read_machine
from baker_oven.conductor.night import Night
from baker_oven.conductor.place import place_of
from baker_oven.conductor.settings import read_settings
from baker_oven.conductor.slots import addon

_SET_UP = ("after_create", "before_run")
_END_WATCH = Step("leftovers", [sys.executable, "-P", "-m", Leftovers.__module__], 600)


def conductor_note(root: Path) -> Path:
    """Where the checkout's conductor notes its process."""
    return place_of(root).folder / "conductor.json"


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = read_settings(root)
        self.machine = read_machine()
        self.accounts = Accounts(self.machine)
        place = place_of(root)
        self.folder, self.name = place.folder, place.name
        self.night = Night(self.folder)
        self.worktrees = self.folder / "worktrees"
        self.executor: Executor = addon("executor", self.settings.executor)()
        self.workspace: Workspace = addon("workspace", self.settings.workspace)(
            root, self.worktrees, self.settings.base
        )
        # None with a workspace addon that is not baker's own.
        branches = getattr(self.workspace, "branches", None)
        self.branches = branches if isinstance(branches, Branches) else None
        # The conductor and `baker oven merge` each hold this while they change worktrees.
        self.worktrees_lock = FileLock(self.folder / "worktrees.lock")

    @cached_property
    def remote(self) -> Remote:
        remote: Remote = addon("remote", self.settings.remote)()
        return remote

    @cached_property
    def reviewing_remote(self) -> ReviewingRemote | None:
        return self.remote if isinstance(self.remote, ReviewingRemote) else None

    def registration(self) -> Registration:
        settings, machine = self.settings, self.machine
        return Registration(
            project=settings.project,
            machine=machine.name,
            conductor=self.name,
            max_parallel=machine.max_parallel,
            served_states=settings.served_states,
            lease_seconds=settings.lease_seconds,
            rules=settings.rules,
            folder=self.folder,
        )

    @contextmanager
    def alone(self) -> Iterator[None]:
        lock = FileLock(self.folder / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            remedy = "`baker oven status` shows it, and `baker oven stop` ends it."
            raise BakerError("a conductor already serves this checkout", remedy) from None
        try:
            yield
        finally:
            lock.release()

    def job(self, name: str) -> Job:
        """A run has the jobs RUN and RUN.after. A ticket has KEY.check and KEY.done."""
        return Job(self.folder / "jobs" / name)

    def job_names(self) -> list[str]:
        return [path.name for path in self.folder.glob("jobs/*")]

    def has_jobs_for(self, key: str) -> bool:
        return any(self.job(name).notes().get("ticket") == key for name in self.job_names())

    def ticket_folder(self, key: str) -> Path:
        """What is remembered of an open ticket between its runs."""
        return self.folder / "tickets" / key

    def kept_worktrees(self) -> list[Path]:
        """Those of tickets that are reaped."""
        return sorted(
            p for p in self.worktrees.glob("*") if not self.ticket_folder(p.name).exists()
        )

    def steps(self, *names: str, is_needed: bool = True, mark: str = "") -> list[Step]:
        """For those of the project's commands that are set."""
        seconds, lines = self.settings.hook_seconds, self.settings.commands
        return [
            Step(name, ["sh", "-c", lines[name]], seconds, is_needed=is_needed, mark=mark)
            for name in names
            if name in lines
        ]

    def verify_steps(self) -> list[Step]:
        """For `verify` outside any run. It may need what `before_run` starts."""
        if not (verify := self.steps("verify", is_needed=False)):
            return []
        return [*self.steps("before_run"), *verify, *self.steps("after_run", is_needed=False)]

    def watched(self, worktree: Path, steps: list[Step]) -> list[Step]:
        """What these steps change in the worktree will not count as an agent's work."""
        if not (steps and self.branches):
            return steps
        Leftovers(worktree).begin_watch(is_set_up=all(step.name in _SET_UP for step in steps))
        return [*steps, _END_WATCH]

    def end_watch(self, worktree: Path) -> None:
        """For steps that failed or were cut off before the watch could end."""
        if self.branches and (worktree / ".git").exists():
            Leftovers(worktree).end_watch()

    def variables(self, key: str, state: str, run: str = "") -> dict[str, str | None]:
        own = {"BAKER_TICKET": key, "BAKER_STATE": state, "BAKER_RUN": run or None}
        own |= self.machine.cache_variables()
        return {**own, "BAKER_BASE": self.settings.base, "BAKER_URL": None, "BAKER_TOKEN": None}
