"""Put back the exact bytes from before the last apply. Run it again to go further back."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from baker.changes.draft import Draft
from baker.changes.journal import find_journal
from baker.cli import options
from baker.cli.applying import Mode, recover_first, run_undo
from baker.errors import BakerError
from baker.project.worktree import Worktree
from baker.sync.lock.locks import read_locks
from baker.sync.units import Kind


def add_arguments(parser: ArgumentParser) -> None:
    options.add_yes(parser)
    options.add_dry_run(parser)
    options.add_diff(parser)


def run(arguments: Namespace) -> int:
    mode = Mode.of("undo", arguments)
    here = Path.cwd().resolve()
    if recover_first(here, mode):
        # The last thing that baker did here is already taken back.
        return 0
    root = find_journal(here)
    draft, seeds = Draft(root), []
    # Undo needs neither git nor the lock, and must work when they are broken.
    with suppress(BakerError):
        seeds = [a.path for a in read_locks(draft).addresses() if a.kind is Kind.SEED]
    with suppress(BakerError):
        worktree = Worktree(root)
        worktree.require_listing()
        draft = Draft(root, worktree)
    return run_undo(draft, seeds, mode)
