"""Everything that reaches the terminal passes through here, and loses its control characters."""

import os
import re
import sys
from collections.abc import Iterable, Sequence

from baker.errors import BakerError

# Text, or text with a rich style.
Part = str | tuple[str, str]
# Also the marks that reorder text, which could make shown code read differently than it runs.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: match[0].encode("unicode_escape").decode(), text)


def say(*parts: Part, to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    if to_stderr:
        sys.stdout.flush()
    pieces = [(part, "") if isinstance(part, str) else part for part in parts]
    pieces = [(_encodable(printable(text), stream.encoding), style) for text, style in pieces]
    wants_colour = stream.isatty() and not os.environ.get("NO_COLOR")
    if wants_colour and any(style for _, style in pieces):
        from rich.console import Console
        from rich.text import Text

        Console(file=stream).print(Text.assemble(*pieces), soft_wrap=True)
    else:
        print("".join(text for text, _ in pieces), file=stream)


def error(problem: BakerError) -> None:
    say(("error: ", "bold red"), str(problem), to_stderr=True)


def warning(message: str) -> None:
    say(("warning: ", "yellow"), message, to_stderr=True)


def warn_of_skipped(messages: Sequence[str], shown: int = 5) -> None:
    for message in messages[:shown]:
        warning(f"skipped {message}")
    if len(messages) > shown:
        warning(f"skipped {len(messages) - shown} more; `--json` lists them.")


def print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [[printable(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        say((text.rstrip(), "bold" if line is lines[0] else ""))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def is_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def _encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, "backslashreplace").decode(encoding)
