"""The tick, and the waiting between ticks."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from baker.api import BakerError
from baker_oven.background import note_this_process
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.dispatch import dispatch
from baker_oven.conductor.finalise import attend
from baker_oven.conductor.reap import finished_tickets, reap

_GLANCE_SECONDS = 0.1
log = logging.getLogger(__name__)


def tick(checkout: Checkout) -> None:
    """Heartbeat, finalise, reap, then read the capacity and claim while there is any."""
    remote = checkout.remote
    withheld = checkout.accounts.withheld()
    remote.heartbeat(withheld)
    busy = settle_runs(checkout)
    for ticket in finished_tickets(checkout, busy):
        with _apart(ticket.key):
            reap(checkout, ticket)
    if checkout.accounts.withheld() != withheld:
        remote.heartbeat(checkout.accounts.withheld())
    for _ in range(remote.capacity()):
        if checkout.accounts.withheld() or not (claim := remote.claim()):
            break
        dispatch(checkout, claim)


def settle_runs(checkout: Checkout, *, runs_commands: bool = True) -> set[str]:
    """Returns the tickets whose runs are not finalised yet."""
    runs = checkout.remote.unfinished_runs()
    for name in checkout.job_names():
        owner = name.partition(".")[0]
        if not (owner in (run.id for run in runs) or checkout.ticket_folder(owner).exists()):
            checkout.job(name).discard()
    for run in runs:
        with _apart(run.ticket):
            attend(checkout, run, runs_commands=runs_commands)
    return {run.ticket for run in runs if checkout.job(run.id).notes()}


def serve(checkout: Checkout, should_stop: Callable[[], bool]) -> None:
    note_this_process(conductor_note(checkout.root))
    problem = ""
    while not should_stop():
        finished = _finished_jobs(checkout)
        try:
            tick(checkout)
            news = ""
        except Exception as error:
            news = str(error) if isinstance(error, BakerError) else repr(error)
        if news != problem:
            log.warning("%s", news or "The conductor works again.")
        problem = news
        deadline = time.monotonic() + checkout.settings.poll_seconds
        has_jobs = bool(checkout.job_names())
        # A job that ends makes the next tick due at once.
        while time.monotonic() < deadline and not should_stop():
            if has_jobs and _finished_jobs(checkout) - finished:
                break
            time.sleep(_GLANCE_SECONDS)


def _finished_jobs(checkout: Checkout) -> set[Path]:
    return set(checkout.folder.glob("jobs/*/outcome.json"))


@contextmanager
def _apart(ticket: str) -> Iterator[None]:
    """One ticket's trouble must not hold up the others."""
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", ticket, error)
