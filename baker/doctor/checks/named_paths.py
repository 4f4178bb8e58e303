"""Paths of the repository that a note names and that are gone."""

import os
import re
from collections.abc import Iterator
from functools import cache

from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.subject import Subject
from baker.formats import markdown
from baker.formats.text import line_at
from baker.memory.note import Note

_PATH = r"(?:\./)?((?:[\w.@+-]+/)+(?:[\w.@+-]*[\w+-])?)"
# A line number, an anchor or a test's name may follow.
_IN_CODE = rf"{_PATH}(?:(?::\d|::|#)\S*)?"
_IN_PROSE = rf"(?<![^\s]){_PATH}(?=[.,;:]?(?:\s|$))"
_SOURCE_ENDINGS = """c cc cpp cs css ex exs go h html java js json jsx kt md mjs php py rb rs scss
sh sql svelte swift tf toml ts tsx vue xml yaml yml"""
# What a note says of a path that it knows to be absent.
_ABSENT = r"(?i)\b(?:removed|deleted|renamed|moved|replaced|former(?:ly)?|no longer|used to)\b"


def check(subject: Subject) -> Iterator[Finding]:
    if not (memory := subject.memory):
        return
    is_gone = cache(lambda path, is_code: _is_gone(subject, path, is_code))
    gone = [
        (note, path, offset)
        for note in memory.notes.values()
        for path, offset, is_code in _paths_in(note)
        if is_gone(path, is_code) and not re.search(_ABSENT, _sentence_at(note, offset))
    ]
    # Build output and local settings are absent from a clone, and rightly so.
    ignored = subject.worktree.ignored(form for _, path, _ in gone for form in (path, f"{path}/x"))
    for note, path, offset in gone:
        if not {path, f"{path}/x"} & ignored:
            fix = "Check whether the note still holds, and correct the path."
            place = memory.vault.label(note.path), line_at(note.text, offset)
            yield rules.NOTE_MISSING_PATH.at(*place, f"{path} is not in the repository", fix)


def _paths_in(note: Note) -> Iterator[tuple[str, int, bool]]:
    if "/" not in note.text[note.body_start :]:
        return
    for span in markdown.code_spans(note.text):
        if span.start() >= note.body_start and (found := re.fullmatch(_IN_CODE, span[1][:300])):
            yield found[1].rstrip("/"), span.start(), True
    if "/" in note.prose[note.body_start :]:
        for found in re.compile(_IN_PROSE).finditer(note.prose, note.body_start):
            yield found[1].rstrip("/"), found.start(), False


def _is_gone(subject: Subject, path: str, is_code: bool) -> bool:
    """Many things have a slash: packages, branches, media types, addresses."""
    parts = path.split("/")
    if ".." in parts or "..." in parts or parts[0] in (".git", "path") or len(path) > 250:
        return False
    is_source = "." in parts[-1] and parts[-1].rpartition(".")[2] in _SOURCE_ENDINGS.split()
    starts_here = os.path.isdir(subject.root / parts[0])
    is_foreign = "." in parts[0][1:] or parts[0][0] == "@"
    is_path = (starts_here and (is_code or is_source)) or (is_code and is_source and not is_foreign)
    # An import leaves the ending off, and a note about one package leaves its folder off.
    if not is_path or os.path.lexists(subject.root / path):
        return False
    endings = [""] if is_source else ["", *(f".{ending}" for ending in _SOURCE_ENDINGS.split())]
    return not any(subject.worktree.has_path_ending(path + ending) for ending in endings)


def _sentence_at(note: Note, offset: int) -> str:
    before = re.split(r"[.!?]\s|\n\s*[\n*-]", note.prose[max(offset - 200, 0) : offset])[-1]
    after = re.split(r"[.!?]\s|\n\s*[\n*-]", note.prose[offset : offset + 300])[0]
    return re.sub(r"\S*/\S*", "", before + after)
