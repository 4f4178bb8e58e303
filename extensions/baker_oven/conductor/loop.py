"""The tick, and the waiting between ticks."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from baker.api import BakerError
from baker_oven.background import note_this_process
from baker_oven.client.api import RefusedError
from baker_oven.conductor import asked_merges
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.checks import advance_check
from baker_oven.conductor.dispatch import dispatch
from baker_oven.conductor.finalise import attend
from baker_oven.conductor.merged import notice_merges
from baker_oven.conductor.notify import notify, notify_if_stuck
from baker_oven.conductor.reap import finished_tickets, reap
from baker_oven.records import read_record, write_record

_GLANCE_SECONDS = 0.1
# How the server answers a conductor whose sign-in or project has been taken away.
_SHUT_OUT = (401, 403, 404)
log = logging.getLogger(__name__)


def tick(checkout: Checkout) -> None:
    """Heartbeat, finalise, check, reap, then read the capacity and claim while there is any."""
    remote = checkout.remote
    withheld = _withheld(checkout)
    remote.heartbeat(withheld)
    busy = settle_runs(checkout)
    _check_moved_tickets(checkout, busy)
    with checkout.worktrees_lock:
        for ticket in finished_tickets(checkout, busy):
            with _apart(ticket.key):
                reap(checkout, ticket)
    with _apart(checkout.settings.base):
        _follow_base(checkout)
        if checkout.reviewing_remote:
            asked_merges.merge_what_is_asked(checkout, checkout.reviewing_remote)
    if _withheld(checkout) != withheld:
        remote.heartbeat(_withheld(checkout))
    for _ in range(remote.capacity()):
        if _withheld(checkout) or not (claim := remote.claim()):
            break
        dispatch(checkout, claim)


def settle_runs(checkout: Checkout, *, runs_commands: bool = True) -> set[str]:
    """Returns the tickets whose runs are not finalised yet."""
    runs = checkout.remote.unfinished_runs()
    owners = {asked_merges.JOB, *(run.id for run in runs)}
    for name in checkout.job_names():
        owner = name.partition(".")[0]
        if not (owner in owners or checkout.ticket_folder(owner).exists()):
            checkout.job(name).discard()
    for run in runs:
        with _apart(run.ticket):
            attend(checkout, run, runs_commands=runs_commands)
    return {run.ticket for run in runs if checkout.job(run.id).notes()}


def serve(checkout: Checkout, should_stop: Callable[[], bool]) -> None:
    note_this_process(conductor_note(checkout.root))
    problem, has_worked, is_end_told = "", False, False
    while not should_stop():
        if not checkout.root.is_dir():
            log.warning("%s is gone. Start the conductor again where it is now.", checkout.root)
            return
        finished = _finished_jobs(checkout)
        try:
            tick(checkout)
            news = ""
        except Exception as error:
            news = str(error) if isinstance(error, BakerError) else repr(error)
            # Twice, since another process may have been renewing the sign-in just then.
            if isinstance(error, RefusedError) and error.status in _SHUT_OUT and news == problem:
                _stop_agents(checkout)
        if news != problem:
            log.warning("%s", news or "The conductor works again.")
        problem = news
        if has_jobs := bool(checkout.job_names()):
            if checkout.job_names() != [asked_merges.JOB]:
                has_worked, is_end_told = True, False
        elif why := checkout.night.why_over():
            _tell_of_end(checkout, why, is_told=is_end_told)
            checkout.night.end()
            return
        elif has_worked and not (
            is_end_told or problem or _withheld(checkout) or _is_full(checkout)
        ):
            _tell_of_end(checkout, "No ticket is left that can run.", is_told=False)
            is_end_told = True
        deadline = time.monotonic() + checkout.settings.poll_seconds
        # A job that ends makes the next tick due at once.
        while time.monotonic() < deadline and not should_stop():
            if has_jobs and _finished_jobs(checkout) - finished:
                break
            time.sleep(_GLANCE_SECONDS)


def _stop_agents(checkout: Checkout) -> None:
    """Nobody could cancel their runs any more. Their work stays in the worktrees."""
    for job in map(checkout.job, checkout.job_names()):
        if job.notes().get("agent") and job.is_running():
            job.stop()
            log.warning("%s: its agent is stopped", job.notes()["ticket"])


def _withheld(checkout: Checkout) -> str:
    return checkout.night.why_over() or checkout.accounts.withheld()


def _is_full(checkout: Checkout) -> bool:
    """Other checkouts' agents may take all the machine's places."""
    try:
        return checkout.remote.capacity() <= 0
    except BakerError:
        return True


def _tell_of_end(checkout: Checkout, why: str, *, is_told: bool) -> None:
    log.info("%s", why)
    if not is_told:
        notify(checkout, "night-end", why, tokens=checkout.night.spent())


def _check_moved_tickets(checkout: Checkout, busy: set[str]) -> None:
    """Those that a person moved. One that an agent moved is checked as its run is finalised."""
    if not (remote := checkout.reviewing_remote):
        return
    due = {ticket.key: ticket for ticket in remote.due_tickets()}
    for name in checkout.job_names():
        if name.endswith(".check") and name.removesuffix(".check") not in due:
            checkout.job(name).discard()
    for key in sorted(due.keys() - busy):
        with _apart(key):
            if advance_check(checkout, remote, due[key]):
                notify_if_stuck(checkout, key)


def _follow_base(checkout: Checkout) -> None:
    """Work can have been merged by hand only if the base has moved."""
    if not checkout.branches:
        return
    record, tip = checkout.folder / "base.json", checkout.branches.base.tip()
    if read_record(record).get("tip") != tip:
        notice_merges(checkout)
        write_record(record, tip=tip)


def _finished_jobs(checkout: Checkout) -> set[Path]:
    return set(checkout.folder.glob("jobs/*/outcome.json"))


@contextmanager
def _apart(subject: str) -> Iterator[None]:
    """One ticket's trouble must not hold up the others."""
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", subject, error)
