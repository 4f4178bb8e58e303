"""The tick, and the waiting between ticks."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from baker.api import BakerError
from baker_oven.conductor.checkout import Checkout, folder_of
from baker_oven.conductor.dispatch import dispatch
from baker_oven.conductor.finalise import attend
from baker_oven.conductor.reap import finished_tickets, reap
from baker_oven.conductor.records import read_record, write_record

_GLANCE_SECONDS = 0.1
log = logging.getLogger(__name__)


def tick(checkout: Checkout) -> None:
    """Heartbeat, finalise, reap, then read the capacity and claim while there is any."""
    remote = checkout.remote
    remote.heartbeat(withheld := checkout.accounts.withheld())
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
    started, problem = psutil.Process().create_time(), ""
    write_record(checkout.folder / "conductor.json", pid=os.getpid(), started=started)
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


def running_conductor(root: Path) -> int | None:
    """Its process id. A number that another process has taken since does not count."""
    note = read_record(folder_of(root) / "conductor.json")
    with suppress(KeyError, psutil.Error):
        process = psutil.Process(note["pid"])
        if abs(process.create_time() - note["started"]) < 2 and process.status() != "zombie":
            return int(process.pid)
    return None


def _finished_jobs(checkout: Checkout) -> set[Path]:
    return set(checkout.folder.glob("jobs/*/outcome.json"))


@contextmanager
def _apart(ticket: str) -> Iterator[None]:
    """One ticket's trouble must not hold up the others."""
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", ticket, error)
