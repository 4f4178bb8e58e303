"""Put back the exact bytes from before the last apply. Run it again to go further back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.output import say
from baker.cli.review import Mode, recover_first, review
from baker.scaffold.apply.undo import plan_undo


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
    if not (undo := plan_undo(here)):
        say("Nothing to undo: this machine has no record of a change to this folder.")
        return 0
    if undo.plan.is_complete:
        say(f"Undoing {undo.description}:")
    return review(undo.plan, mode, undo.number if undo.plan.is_complete else None)
