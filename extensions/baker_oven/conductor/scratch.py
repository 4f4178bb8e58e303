"""A worktree that belongs to no ticket, in which a command tries something out."""

import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from baker.api import BakerError
from baker_oven.branches.tickets import Branches
from baker_oven.branches.worktree import Worktree
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import NeedsPersonError
from baker_oven.conductor.jobs import Job, Step
from baker_oven.conductor.prepare import copy_files


def git_branches(checkout: Checkout) -> Branches:
    if not checkout.branches:
        raise BakerError(f"the workspace addon '{checkout.settings.workspace}' cannot do this")
    return checkout.branches


@contextmanager
def scratch_worktree(checkout: Checkout, purpose: str, commit: str | None = None) -> Iterator[Path]:
    """A new one each time, so that it has nothing but the commit and what `copy` names."""
    branches = git_branches(checkout)
    worktree = Worktree(checkout.root, checkout.folder / "scratch" / purpose)
    with only_one(checkout, purpose):
        # One that was killed leaves its worktree, and perhaps its commands.
        _clear(checkout, purpose, worktree)
        try:
            worktree.make("--detach", commit or branches.base.tip())
            copy_files(checkout, worktree.path)
            yield worktree.path
        except NeedsPersonError as error:
            raise BakerError(str(error)) from None
        finally:
            _clear(checkout, purpose, worktree)


@contextmanager
def only_one(checkout: Checkout, purpose: str) -> Iterator[None]:
    lock = FileLock(checkout.folder / f"{purpose}.lock", timeout=0, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise BakerError(f"another `baker oven {purpose}` is at work", "Wait for it.") from None
    try:
        yield
    finally:
        lock.release()


def run_and_wait(
    checkout: Checkout,
    purpose: str,
    worktree: Path,
    steps: Sequence[Step],
    variables: Mapping[str, str | None],
) -> Job:
    """The job can be read until the next one starts, or its worktree is removed."""
    job = _job(checkout, purpose)
    job.discard()
    job.start(checkout.executor, steps, worktree, variables)
    while job.is_running():
        time.sleep(0.05)
    job.stop()
    return job


def _job(checkout: Checkout, purpose: str) -> Job:
    return Job(checkout.folder / "scratch" / f"{purpose}.job")


def _clear(checkout: Checkout, purpose: str, worktree: Worktree) -> None:
    _job(checkout, purpose).discard()
    worktree.destroy()
    shutil.rmtree(worktree.path, ignore_errors=True)
