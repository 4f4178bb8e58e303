"""Remove baker's blocks, entries and unedited files. Your notes, edits and memory stay."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.applying import Mode, recover_first, run_plan
from baker.project.root import require_root
from baker.project.worktree import Worktree
from baker.sync.eject import plan_eject


def add_arguments(parser: ArgumentParser) -> None:
    options.add_yes(parser)
    options.add_dry_run(parser)
    options.add_diff(parser)


def run(arguments: Namespace) -> int:
    mode = Mode.of("eject", arguments)
    here = Path.cwd().resolve()
    recover_first(here, mode)
    return run_plan(plan_eject(Worktree(require_root(here))), mode)
