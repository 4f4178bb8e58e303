"""MEMORY.md: one line for each note, under a heading for each type."""

import re
from collections.abc import Iterable, Iterator

from baker.formats.text import (
    line_end,
    line_start,
    newline_of,
    with_final_newline,
    with_newline,
)
from baker.memory.links import Link
from baker.memory.note import Heading, Note, kind_named
from baker.memory.vault import FOLDERS, INDEX

EMPTY = "# Memory index\n"
_SUMMARY_LENGTH = 80
_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[.\] )?[*_]*")


def line_for(note: Note, summary: str = "") -> str:
    title = re.sub(r"([\\\[\]])", r"\\\1", note.title)
    summary = " ".join(summary.split()) or _opening(note.body)
    return f"- [{title}]({address_of(note.path)}){f' — {summary}' if summary else ''}\n"


def address_of(path: str) -> str:
    return re.sub(r"[ %()<>#`]", lambda match: f"%{ord(match[0]):02X}", path)


def with_lines(text: str, kind: str, lines: str) -> str:
    """Add lines at the end of the kind's section, which is made if it is missing."""
    text = text if text.strip() else EMPTY
    newline = newline_of(text)
    for heading, end in sections(Note(INDEX, text, has_fields=False)):
        if kind_named(heading.text) == kind:
            head = text[: line_end(text, len(text[:end].rstrip()))]
            # Formatters want a blank line below a heading.
            gap = "" if text[heading.end : end].strip() else "\n"
            return with_final_newline(head) + with_newline(gap + lines, newline) + text[len(head) :]
    section = f"\n## {FOLDERS[kind].capitalize()}\n\n{lines}"
    return with_final_newline(text) + with_newline(section, newline)


def sections(index: Note) -> Iterator[tuple[Heading, int]]:
    """Each heading, with the offset at which the next one starts."""
    ends = [heading.start for heading in index.headings[1:]] + [len(index.text)]
    return zip(index.headings, ends, strict=False)


def entries(page: Note) -> Iterator[Link]:
    """The links that open a list item, which is then about that note."""
    for link in page.links:
        if _ITEM.fullmatch(page.text, line_start(page.text, link.start), link.start):
            yield link


def whole_line(text: str, link: Link) -> tuple[int, int]:
    return line_start(text, link.start), line_end(text, link.end)


def splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Replace spans. One that lies inside an earlier span goes with it."""
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join([*pieces, text[position:]])


def _opening(body: str) -> str:
    """The first sentence, if it is plain and short enough to stand in the index."""
    sentence = " ".join(re.split(r"(?<=[.!?])\s|\n\s*\n", body[:500], maxsplit=1)[0].split())
    is_plain = sentence[:1].isalnum() and not re.search(r"[\[<]|```|%%", sentence)
    return sentence.rstrip(".") if is_plain and len(sentence) <= _SUMMARY_LENGTH else ""
