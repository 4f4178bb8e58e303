"""`baker oven attach`: watch a ticket's agent."""

import signal
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import suppress

from baker.api import BakerError, say
from baker.api.settings import current_project
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.job_view import GLANCE_SECONDS, JobView
from baker_oven.conductor.jobs import Job

_BACKLOG_BYTES = 1024 * 1024


def attach(arguments: Namespace) -> int:
    return watch_agent(Checkout(current_project()), arguments.key)


def watch_agent(checkout: Checkout, key: str) -> int:
    if not (job := next(filter(Job.is_running, jobs_of(checkout, key)), None)):
        remedy = f"See `baker oven status`, or `baker ticket log {key}`."
        raise BakerError(f"no agent works on {key} in this checkout", remedy)
    if not (command := checkout.executor.attach(job.folder)):
        with suppress(KeyboardInterrupt):
            follow(JobView(job, _BACKLOG_BYTES))
        return 0
    # Ctrl-C ends the view alone, so that the board comes back.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return max(0, subprocess.call(command, cwd=job.folder))
    finally:
        signal.signal(signal.SIGINT, usual)


def jobs_of(checkout: Checkout, key: str) -> list[Job]:
    """Those that are not discarded yet, oldest first."""
    notes = ((job, job.notes()) for job in map(checkout.job, checkout.job_names()))
    started = {job: noted["started"] for job, noted in notes if noted.get("ticket") == key}
    return sorted(started, key=started.__getitem__)


def follow(view: JobView) -> None:
    """Show a job's steps until it ends."""
    is_running = True
    while is_running:
        is_running = view.job.is_running()
        if text := view.news(is_last=not is_running):
            say(text.removesuffix("\n"))
            sys.stdout.flush()
        time.sleep(GLANCE_SECONDS if is_running else 0)
