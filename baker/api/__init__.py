"""All that the bundled extensions may import from baker. It is private, and may change.

This module holds what every command needs: errors, printing and shared arguments. Each module
beside it serves one kind of task, so that a command loads only what it uses.
"""

from baker import __version__
from baker.cli.options import add_dry_run, add_json, add_subcommands, add_yes
from baker.cli.output import is_terminal, print_json, printable, say, table, warning
from baker.errors import BakerError, UsageError, in_file, suggest

__all__ = [
    "BakerError",
    "UsageError",
    "__version__",
    "add_dry_run",
    "add_json",
    "add_subcommands",
    "add_yes",
    "confirm",
    "in_file",
    "is_terminal",
    "print_json",
    "printable",
    "say",
    "suggest",
    "table",
    "warning",
]


def confirm(question: str) -> bool:
    """Only at a terminal."""
    from baker.cli.prompts import ask_yes

    return ask_yes(question)
