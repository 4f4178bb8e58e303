"""Watch a run, end it when its agent has gone, and finalise it once the server has closed it."""

import logging
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from baker.api.sessions import brief_for_worktree, clock
from baker_oven import states
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.checks import advance_check, store_change
from baker_oven.conductor.contract import Run
from baker_oven.conductor.dispatch import AGENT_STEP
from baker_oven.conductor.evidence import verification
from baker_oven.conductor.jobs import Job
from baker_oven.conductor.notify import notify, notify_if_stuck
from baker_oven.conductor.run_report import (
    GRACE_SECONDS,
    footprint_of,
    report_on,
    send_progress,
    send_report,
)
from baker_oven.records import read_record, write_record

log = logging.getLogger(__name__)


def attend(checkout: Checkout, run: Run, *, runs_commands: bool) -> None:
    """Takes the run as far as it can go without waiting. Each step is safe to repeat."""
    job = checkout.job(run.id)
    if run.state in states.LIVE:
        if job.is_running() and not _waits_at_limit(checkout, job):
            send_progress(checkout, run, job)
            return
        job.stop()
        cause = _end(checkout, run, job)
        # The agent may have moved its ticket at the last moment.
        run = next((r for r in checkout.remote.unfinished_runs() if r.id == run.id), run)
        if run.state != "done":
            log.warning("%s: run %s ended: %s", run.ticket, run.id, cause.partition("\n")[0])
    if run.state == "done" and job.is_running() and _is_in_grace(job):
        return
    job.stop()
    after = checkout.job(f"{run.id}.after")
    if job.notes() and not after.notes() and not checkout.job(f"{run.ticket}.check").notes():
        checkout.end_watch(Path(job.notes()["worktree"]))
    if runs_commands and not after.notes():
        if not _is_checked(checkout, run):
            return
        _start_what_follows(checkout, run, job, after)
    if not after.is_running():
        after.stop()
        _finalise(checkout, run, job, after)


def _waits_at_limit(checkout: Checkout, job: Job) -> bool:
    agent = checkout.accounts.agents.get(job.notes()["agent"])
    return bool(agent and agent.waits_at_limit and footprint_of(checkout, job).hit_limit)


def _is_in_grace(job: Job) -> bool:
    if not (noticed := read_record(job.folder / "closed.json")):
        write_record(job.folder / "closed.json", time=time.time())
    return not noticed or time.time() < noticed["time"] + GRACE_SECONDS


def _end(checkout: Checkout, run: Run, job: Job) -> str:
    """Returns why."""
    if not job.notes():
        cause = "the conductor was stopped before the agent started"
        checkout.remote.update_run(run, state="cancelled", error_log=cause)
        return cause
    name, footprint = job.notes()["agent"], footprint_of(checkout, job)
    if footprint.hit_limit:
        until = checkout.accounts.pause_at_limit(name, footprint)
        cause = f"{name} reached its usage limit, and is paused until {clock(until)}."
        checkout.remote.update_run(run, state="cancelled", hit_limit=True, error_log=cause)
        if checkout.machine.notify:
            notify(checkout, "limit", cause, checkout.remote.ticket(run.ticket), agent=name)
    else:
        cause = _cause_of_failure(job)
        checkout.remote.update_run(run, state="failed", error_log=cause)
    return cause


def _cause_of_failure(job: Job) -> str:
    if not Path(job.notes()["worktree"]).is_dir():
        return "Its worktree was deleted. The next run makes it again, from the branch."
    if not job.outcome():
        return "Its session was lost."
    cause = "".join(map(job.failure, job.outcome()["results"]))
    return cause or f"The agent exited without moving its ticket.\n{job.readable(AGENT_STEP, 1500)}"


def _is_checked(checkout: Checkout, run: Run) -> bool:
    """Before `after_run`, which may stop what `verify` needs."""
    if not (remote := checkout.reviewing_remote) or run.state != "done":
        return True
    if run.ticket_state not in ("working", "review"):
        return True
    due = next((ticket for ticket in remote.due_tickets() if ticket.key == run.ticket), None)
    return not due or advance_check(checkout, remote, due, run.id)


def _start_what_follows(checkout: Checkout, run: Run, job: Job, after: Job) -> None:
    """The ticket waits for these, so the next agent sees their result."""
    checkout.job(f"{run.ticket}.check").discard()
    names = ["after_run"]
    # A remote addon that takes no checks gets the result as a comment.
    is_claim_of_work = run.ticket_state == "working" and run.state == "done"
    if is_claim_of_work and not checkout.reviewing_remote:
        is_cancelled = checkout.remote.ticket(run.ticket).state == "cancelled"
        names = names if is_cancelled else ["verify", *names]
    steps = checkout.steps(*names, is_needed=False)
    if steps and job.notes() and (worktree := Path(job.notes()["worktree"])).is_dir():
        variables = checkout.variables(run.ticket, run.ticket_state, run.id)
        steps = checkout.watched(worktree, steps)
        after.start(checkout.executor, steps, worktree, variables, ticket=run.ticket)


def _finalise(checkout: Checkout, run: Run, job: Job, after: Job) -> None:
    report: dict[str, Any] = {}
    if notes := job.notes():
        report = report_on(checkout, job, after)
        checkout.night.spend(run.id, report["tokens"])
        _keep_brief(checkout, run, job)
        _post_verification(checkout, run, after)
        if (remote := checkout.reviewing_remote) and run.ticket_state == "working":
            store_change(checkout, remote, remote.ticket(run.ticket))
        write_record(checkout.ticket_folder(run.ticket) / "last-run.json", **asdict(run))
        status = job.outcome().get("results", {}).get(AGENT_STEP)
        if notes["agent"] in checkout.accounts.agents:
            has_crashed = run.state == "failed" and bool(status)
            checkout.accounts.note_ending(
                notes["agent"], run.ticket, report["seconds"], has_crashed=has_crashed
            )
    send_report(checkout, run, job, report)
    log.info("%s: run %s finalised as %s", run.ticket, run.id, run.state)
    after.discard()
    job.discard()
    notify_if_stuck(checkout, run.ticket)


def _post_verification(checkout: Checkout, run: Run, after: Job) -> None:
    has_verify = any(step["name"] == "verify" for step in after.notes().get("steps", ()))
    if has_verify and not (after.folder / "posted").exists():
        (after.folder / "posted").touch()
        checkout.remote.post_verification(run.ticket, verification(after)[1])


def _keep_brief(checkout: Checkout, run: Run, job: Job) -> None:
    notes, record = job.notes(), checkout.ticket_folder(run.ticket) / "brief.json"
    if run.state == "done":
        record.unlink(missing_ok=True)
    elif (job.folder / f"{AGENT_STEP}.log").exists() and Path(notes["worktree"]).is_dir():
        profile = checkout.machine.agents.get(notes["agent"])
        agent, config_dir = (profile.harness, profile.config_dir) if profile else ("", "")
        try:
            brief = brief_for_worktree(Path(notes["worktree"]), agent, config_dir, notes["started"])
            write_record(record, text=brief)
        except Exception as error:
            # The next agent still has the ticket and the worktree.
            log.warning("%s: no brief could be written: %s", run.ticket, error)
