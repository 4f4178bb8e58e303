"""Put back the exact bytes from before the last apply. Run it again to go further back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.review import Mode, recover_first, review_undo
from baker.project.root import candidate_roots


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
    return review_undo(candidate_roots(here), mode)
