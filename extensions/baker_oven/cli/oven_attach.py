"""`baker oven attach`: watch a ticket's agent."""

import signal
import subprocess
from argparse import Namespace

from baker.api import BakerError
from baker.api.settings import current_project
from baker_oven.conductor.checkout import Checkout


def attach(arguments: Namespace) -> int:
    return watch_agent(Checkout(current_project()), arguments.key)


def watch_agent(checkout: Checkout, key: str) -> int:
    for job in map(checkout.job, checkout.job_names()):
        if job.notes().get("ticket") == key and job.is_running():
            # Ctrl-C ends the view alone, so that the board comes back.
            usual = signal.signal(signal.SIGINT, lambda *_: None)
            try:
                return max(0, subprocess.call(checkout.executor.attach(job.folder), cwd=job.folder))
            finally:
                signal.signal(signal.SIGINT, usual)
    raise BakerError(f"no agent works on {key} in this checkout", "See `baker oven status`.")
