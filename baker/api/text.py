"""Read text that a person gives to a command."""

import re
import sys
from pathlib import Path

from baker.errors import BakerError, in_file
from baker.formats.text import SIZE_LIMIT, decode, read_bytes, to_lf

__all__ = ["matches_outside_code", "read_standard_input", "read_text", "to_lf"]


def read_text(file: str) -> str:
    """With LF line ends, and without a byte-order mark."""
    with in_file(file):
        if (content := read_bytes(Path(file))) is None:
            raise BakerError("there is no such file", "Check its name.")
        return to_lf(decode(content).body)


def read_standard_input() -> str:
    with in_file("standard input"):
        return to_lf(decode(sys.stdin.buffer.read(SIZE_LIMIT)).body)


def matches_outside_code(pattern: re.Pattern[str], markdown: str) -> list[re.Match[str]]:
    """The matches that do not start in a fenced code block."""
    # Imported here, since `baker ticket list` loads this module and reads no Markdown.
    from baker.formats.markdown import fence_at, find_fences

    fences = find_fences(markdown)
    return [match for match in pattern.finditer(markdown) if not fence_at(fences, match.start())]
