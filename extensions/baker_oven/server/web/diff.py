"""Read git's patch into files and numbered lines."""

import codecs
import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})(?:,\d+)? @@")
_KINDS = {"+": "added", "-": "removed", " ": "same", "": "same"}
_NOTES = {
    "new file": "new",
    "deleted file": "deleted",
    "Binary files": "binary",
    "new mode": "mode changed",
}


@dataclass
class Line:
    # One of _KINDS' values, or "heading".
    kind: str
    text: str
    old: int | None = None
    new: int | None = None
    # The text before, in and after the part that differs from the line that it replaces.
    pieces: tuple[str, str, str] | None = None

    @property
    def place(self) -> str:
        return f"line {self.new}" if self.new else f"old line {self.old}"


@dataclass
class File:
    path: str
    notes: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    is_open: bool = True

    @property
    def added(self) -> int:
        return sum(line.kind == "added" for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.kind == "removed" for line in self.lines)


def files_of(patch: str) -> list[File]:
    """The patch may be cut short at any line."""
    parts = re.split(r"(?:\A|(?<=\n))diff --git ", patch)[1:]
    return [_file(part.removesuffix("\n").split("\n")) for part in parts]


def _file(texts: list[str]) -> File:
    # Unless the file was renamed, its first line has the same name twice.
    file = File(_path(texts[0][len(texts[0]) // 2 + 1 :]).removeprefix("b/"))
    old = new = 0
    for text in texts[1:]:
        if hunk := _HUNK.match(text):
            old, new = int(hunk[1]), int(hunk[2])
            file.lines.append(Line("heading", text))
        elif not file.lines:
            _read_header(file, text)
        elif kind := _KINDS.get(text[:1]):
            is_old, is_new = kind != "added", kind != "removed"
            numbers = (old if is_old else None, new if is_new else None)
            file.lines.append(Line(kind, text[1:].removesuffix("\r"), *numbers))
            old, new = old + is_old, new + is_new
        else:
            file.lines.append(Line("heading", text))
    _mark_differences(file.lines)
    return file


def _read_header(file: File, text: str) -> None:
    if text.startswith("rename from "):
        file.notes.append(f"was {_path(text.removeprefix('rename from '))}")
    elif text.startswith("rename to "):
        file.path = _path(text.removeprefix("rename to "))
    file.notes += [note for start, note in _NOTES.items() if text.startswith(start)]


def _path(written: str) -> str:
    """git quotes a name with unusual characters, as C would."""
    if not written.startswith('"'):
        return written
    try:
        plain = codecs.decode(written[1:-1].encode(), "unicode_escape")
        return plain.encode("latin-1").decode()
    except UnicodeError:
        return written


def _mark_differences(lines: list[Line]) -> None:
    blocks = [list(block) for _, block in groupby(lines, lambda line: line.kind)]
    for before, after in pairwise(blocks):
        if (before[0].kind, after[0].kind, len(before)) != ("removed", "added", len(after)):
            continue
        for pair in zip(before, after, strict=True):
            start = _common_length(*(line.text for line in pair))
            end = _common_length(*(line.text[start:][::-1] for line in pair))
            # Where little is the same, marks would only be noise.
            if 2 * (start + end) < min(len(line.text) for line in pair):
                continue
            for line in pair:
                stop = len(line.text) - end
                line.pieces = (line.text[:start], line.text[start:stop], line.text[stop:])


def _common_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
