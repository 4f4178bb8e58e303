"""What the server is told of a run, while it is live and once it has ended."""

import logging
import time
from pathlib import Path
from typing import Any

from baker.api.secrets import redact
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Footprint, Run
from baker_oven.conductor.dispatch import AGENT_STEP
from baker_oven.conductor.job_view import with_hooks
from baker_oven.conductor.jobs import Job
from baker_oven.records import read_record, write_record

# After it has moved its ticket, an agent still says a last word and writes its transcript.
GRACE_SECONDS = 5
_OUTPUT_LENGTH, _TRANSCRIPT_LENGTH = 200_000, 700_000
_PROGRESS_LENGTH = 100_000
_COUNTS = ("tokens", "turns", "tool_calls")
_KINDS_OF_TOKEN = ("input_tokens", "cached_tokens", "output_tokens")
_LARGEST_COUNT = 2**31 - 1
_ATTEMPTS, _DENIALS_NAMED = 2, 20
log = logging.getLogger(__name__)


def report_on(checkout: Checkout, job: Job, after: Job) -> dict[str, Any]:
    notes, footprint = job.notes(), footprint_of(checkout, job)
    seconds = max(0, _when_ended(job) - notes["started"])
    errors = [f"Denied: {' '.join(call.split())}" for call in footprint.denied[:_DENIALS_NAMED]]
    errors += [*(notes.get("problems") or ()), after.failure("after_run")]
    steps = with_hooks(footprint.transcript, AGENT_STEP, [job, after])
    report = {
        "transcript": redact(steps[-_TRANSCRIPT_LENGTH:]).replace("\0", ""),
        "error_log": redact("\n".join(filter(None, errors)))[:9000],
        "model": footprint.model[:100],
        # A conductor that was off for a day must not charge that day to the ticket.
        "seconds": round(min(seconds, sum(step["seconds"] for step in notes["steps"]))),
        **{name: min(getattr(footprint, name), _LARGEST_COUNT) for name in _COUNTS},
    }
    if checkout.reviewing_remote:
        report |= {name: min(getattr(footprint, name), _LARGEST_COUNT) for name in _KINDS_OF_TOKEN}
        report["cost"] = footprint.cost
    return report


def send_progress(checkout: Checkout, run: Run, job: Job) -> None:
    """Its latest steps and its effort so far, whenever it has printed more."""
    record, began = job.folder / "progress.json", time.time()
    printed = max((path.stat().st_mtime for path in job.folder.glob("*.log")), default=0)
    last = read_record(record)
    if (
        not checkout.reviewing_remote
        or printed == last.get("printed")
        or began < last.get("next", 0)
    ):
        return
    report = report_on(checkout, job, checkout.job(f"{run.id}.after"))
    # Reading a long transcript takes time, so such a one is read less often.
    write_record(record, printed=printed, next=began + 20 * (time.time() - began))
    checkout.night.spend(run.id, report["tokens"])
    report |= {"transcript": report["transcript"][-_PROGRESS_LENGTH:]}
    del report["error_log"]
    checkout.remote.update_run(run, **report)


def _when_ended(job: Job) -> float:
    """An agent that had to be stopped leaves no outcome, and `verify` is not its time."""
    if ended := job.outcome().get("ended"):
        return float(ended)
    noticed = read_record(job.folder / "closed.json").get("time", time.time())
    return float(min(time.time(), noticed + GRACE_SECONDS))


def send_report(checkout: Checkout, run: Run, job: Job, report: dict[str, Any]) -> None:
    """The ticket waits for this, so a report that the server keeps refusing is sent in part."""
    refused = job.folder / "refused.json"
    attempts = read_record(refused).get("attempts", 0)
    if attempts >= _ATTEMPTS:
        counts = {name: report[name] for name in ("seconds", *_COUNTS) if name in report}
        report = {**counts, "error_log": "The server refused this run's full report."}
    try:
        checkout.remote.update_run(run, finalised=True, **report if attempts <= _ATTEMPTS else {})
    except Exception:
        # This raises if the server is down, which is no fault of the report.
        checkout.remote.capacity()
        write_record(refused, attempts=attempts + 1)
        raise


def footprint_of(checkout: Checkout, job: Job) -> Footprint:
    notes, output = job.notes(), job.output(AGENT_STEP, _OUTPUT_LENGTH)
    status = job.outcome().get("results", {}).get(AGENT_STEP)
    try:
        agent = checkout.accounts.agents[notes["agent"]]
        return agent.footprint(Path(notes["worktree"]), notes["started"], output, status)
    except Exception as error:
        # Clients change their formats without notice, and the run must still end.
        log.warning("%s: its transcript could not be read: %r", notes["ticket"], error)
        return Footprint(transcript=output)
