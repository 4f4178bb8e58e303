"""Remove baker's blocks, entries and unedited files. Your notes, edits and memory stay."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.review import Mode, recover_first, review
from baker.project.root import require_root
from baker.scaffold.eject import plan_eject


def add_arguments(parser: ArgumentParser) -> None:
    options.add_yes(parser)
    options.add_dry_run(parser)
    options.add_diff(parser)


def run(arguments: Namespace) -> int:
    mode = Mode.of("eject", arguments)
    here = Path.cwd().resolve()
    recover_first(here, mode)
    return review(plan_eject(require_root(here)), mode)
