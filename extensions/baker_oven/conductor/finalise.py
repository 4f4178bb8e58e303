"""Watch a run, end it when its agent has gone, and finalise it once the server has closed it."""

import logging
import time
from pathlib import Path
from typing import Any

from baker.api.secrets import redact
from baker.api.sessions import brief_for_worktree, clock
from baker_oven import states
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Footprint, Run
from baker_oven.conductor.dispatch import AGENT_STEP
from baker_oven.conductor.jobs import Job
from baker_oven.records import read_record, write_record

# After it has moved its ticket, an agent still says a last word and writes its transcript.
_GRACE_SECONDS = 5
_OUTPUT_LENGTH, _TRANSCRIPT_LENGTH = 200_000, 700_000
log = logging.getLogger(__name__)


def attend(checkout: Checkout, run: Run, *, runs_commands: bool) -> None:
    """Takes the run as far as it can go without waiting. Each step is safe to repeat."""
    job = checkout.job(run.id)
    if run.state in states.LIVE:
        if job.is_running() and not _waits_at_limit(checkout, job):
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
    if runs_commands and not after.notes():
        _start_what_follows(checkout, run, job, after)
    if not after.is_running():
        after.stop()
        _finalise(checkout, run, job, after)


def _waits_at_limit(checkout: Checkout, job: Job) -> bool:
    agent = checkout.accounts.agents.get(job.notes()["agent"])
    return bool(agent and agent.waits_at_limit and _footprint(checkout, job).hit_limit)


def _is_in_grace(job: Job) -> bool:
    if not (noticed := read_record(job.folder / "closed.json")):
        write_record(job.folder / "closed.json", time=time.time())
    return not noticed or time.time() < noticed["time"] + _GRACE_SECONDS


def _end(checkout: Checkout, run: Run, job: Job) -> str:
    """Returns why."""
    if not job.notes():
        cause = "the conductor was stopped before the agent started"
        checkout.remote.update_run(run, state="cancelled", error_log=cause)
        return cause
    name, footprint = job.notes()["agent"], _footprint(checkout, job)
    if footprint.hit_limit:
        until = checkout.accounts.pause_at_limit(name, footprint)
        cause = f"{name} reached its usage limit, and is paused until {clock(until)}."
        checkout.remote.update_run(run, state="cancelled", hit_limit=True, error_log=cause)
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
    return cause or f"The agent exited without moving its ticket.\n{job.output(AGENT_STEP, 1500)}"


def _start_what_follows(checkout: Checkout, run: Run, job: Job, after: Job) -> None:
    """The ticket waits for these, so the next agent sees their result."""
    is_claim_of_work = run.ticket_state == "working" and run.state == "done"
    names = ["verify", "after_run"] if is_claim_of_work else ["after_run"]
    steps = checkout.steps(*names, is_needed=False)
    if steps and job.notes() and (worktree := Path(job.notes()["worktree"])).is_dir():
        variables = checkout.variables(run.ticket, run.ticket_state, run.id)
        after.start(checkout.executor, steps, worktree, variables, ticket=run.ticket)


def _finalise(checkout: Checkout, run: Run, job: Job, after: Job) -> None:
    report: dict[str, Any] = {}
    if notes := job.notes():
        footprint = _footprint(checkout, job)
        seconds = max(0, job.outcome().get("ended", time.time()) - notes["started"])
        errors = [f"Denied: {call}" for call in footprint.denied] + [after.failure("after_run")]
        report = {
            "transcript": redact(footprint.transcript[-_TRANSCRIPT_LENGTH:]).replace("\0", ""),
            "error_log": redact("\n".join(filter(None, errors)))[:5000],
            "model": footprint.model[:100],
            # A conductor that was off for a day must not charge that day to the ticket.
            "seconds": round(min(seconds, sum(step["seconds"] for step in notes["steps"]))),
            **{name: getattr(footprint, name) for name in ("tokens", "turns", "tool_calls")},
        }
        _keep_brief(checkout, run, job)
        _post_verification(checkout, run, after)
        status = job.outcome().get("results", {}).get(AGENT_STEP)
        if notes["agent"] in checkout.accounts.agents:
            has_crashed = run.state == "failed" and bool(status)
            checkout.accounts.note_ending(
                notes["agent"], run.ticket, seconds, has_crashed=has_crashed
            )
    checkout.remote.update_run(run, finalised=True, **report)
    log.info("%s: run %s finalised as %s", run.ticket, run.id, run.state)
    after.discard()
    job.discard()


def _post_verification(checkout: Checkout, run: Run, after: Job) -> None:
    steps = {step["name"]: step for step in after.notes().get("steps", ())}
    if "verify" not in steps or (after.folder / "posted").exists():
        return
    status = after.outcome().get("results", {}).get("verify", "lost")
    verdicts = {0: "passed", None: "ran out of time", "lost": "was cut off"}
    verdict = verdicts.get(status, f"failed with status {status}")
    lines = [f"$ {steps['verify']['command'][-1]}", *after.output("verify", 4000).splitlines()]
    evidence = "\n".join(f"    {line}" for line in lines)
    checkout.remote.post_verification(run.ticket, f"Verification {verdict}.\n\n{evidence}")
    (after.folder / "posted").touch()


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


def _footprint(checkout: Checkout, job: Job) -> Footprint:
    notes, output = job.notes(), job.output(AGENT_STEP, _OUTPUT_LENGTH)
    status = job.outcome().get("results", {}).get(AGENT_STEP)
    try:
        agent = checkout.accounts.agents[notes["agent"]]
        return agent.footprint(Path(notes["worktree"]), notes["started"], output, status)
    except Exception as error:
        # Clients change their formats without notice, and the run must still end.
        log.warning("%s: its transcript could not be read: %r", notes["ticket"], error)
        return Footprint(transcript=output)
