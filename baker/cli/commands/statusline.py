"""For an agent's status line: keep the usage that the agent gives it on standard input.

`baker global sync --status-line` sets it up.
"""

from __future__ import annotations

import os
import sys

from baker.json_fields import parse
from baker.limits.status_line import take_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pass-on",
        action="store_true",
        help="print the input unchanged, for your own status line, instead of the usage",
    )


def run(arguments: Namespace) -> int:
    return show_status(passes_on=arguments.pass_on)


def show_status(*, passes_on: bool) -> int:
    given = b"" if os.isatty(0) else sys.stdin.buffer.read()
    try:
        line = take_status(parse(given))
    except Exception:
        # Nothing that goes wrong here may cost the user their own status line.
        line = ""
    try:
        with open(1, "wb", closefd=False) as output:
            output.write(given if passes_on else line.encode(errors="replace"))
    except BrokenPipeError:
        # The user's command need not read its input.
        pass
    return 0
