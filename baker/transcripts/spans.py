"""Read a session's conversation: all of it, what is new in it, or the parts that hold a word."""

from __future__ import annotations

import os
from collections.abc import Iterator

from baker.transcripts import Converse, reader_for
from baker.transcripts.files import open_regular
from baker.transcripts.jsonl import lines_between
from baker.transcripts.lookup import WHOLE, Lookup
from baker.transcripts.session import EARLIER, GAP, Entry, Session

_MEGABYTE = 1024 * 1024
# Of a transcript too long to read whole: its two ends, and how much of the part between them is
# searched for what the user said and decided.
_START, _END, _SEARCHED = 2 * _MEGABYTE, 5 * _MEGABYTE, 48 * _MEGABYTE
# A hook reads a transcript this small from its start, and of a longer one at most this much.
_SMALL, _MOST_NEW = _MEGABYTE, 8 * _MEGABYTE
# A hook may have run between a question and its answer, so the next one starts a little earlier.
_OVERLAP = 128 * 1024
_SEARCH_BLOCK = 256 * 1024


def whole_conversation(session: Session, root: str) -> list[Entry]:
    if not (converse := _line_reader(session)):
        return _read_again(session, root)
    path, size = session.path, os.path.getsize(session.path)
    if size <= WHOLE.in_full:
        return _with_earlier(session, converse, path, WHOLE.in_full)
    end = size - _END
    middle = max(_START, end - _SEARCHED)
    found = "all of" if middle == _START else f"the last {_SEARCHED // _MEGABYTE} MB of"
    gap = (
        f"{(end - _START) // _MEGABYTE} MB in the middle of {path} are left out, except for what "
        f"the user said and decided in {found} that."
    )
    return [
        *converse(session, lines_between(path, 0, _START), True),
        (GAP, gap, ""),
        *converse(session, lines_between(path, middle, end), False),
        (GAP, "From here on the conversation is whole again.", ""),
        *converse(session, lines_between(path, end, size), True),
    ]


def _with_earlier(session: Session, converse: Converse, path: str, room: int) -> list[Entry]:
    """One transcript, after those that led to it through a plan. They share `room` bytes."""
    size = os.path.getsize(path)
    entries = converse(session, lines_between(path, 0, size), True)
    if not entries or entries[0][0] != EARLIER:
        return entries
    earlier = os.path.join(os.path.dirname(path), entries[0][1])
    if earlier == path or os.path.islink(earlier) or not os.path.isfile(earlier):
        return entries
    # Each costs at least a megabyte, so that a circle of them ends.
    room -= max(size, _MEGABYTE)
    if os.path.getsize(earlier) > room:
        return [(GAP, f"The conversation that led to the plan is in {earlier}.", ""), *entries]
    return _with_earlier(session, converse, earlier, room) + entries


def opening_of(session: Session) -> list[Entry]:
    """The start of the conversation, or as much of it as has been read."""
    converse = _line_reader(session)
    try:
        lines = lines_between(session.path, 0, _SEARCH_BLOCK)
        return converse(session, lines, True) if converse else session.conversation
    except OSError:
        return []


def new_in(session: Session, read_before: int) -> tuple[list[Entry], bool]:
    """At least what the user said and decided past that size, and whether that is from the start.

    The session's `size` becomes the place from which the next call should go on.
    """
    if not (converse := _line_reader(session)):
        return session.conversation, False
    session.size = size = os.path.getsize(session.path)
    if size == read_before:
        return [], False
    start = max(0, read_before - _OVERLAP) if _SMALL < size > read_before else 0
    if size - start > _MOST_NEW:
        start = size - _SMALL
    return converse(session, lines_between(session.path, start, size), False), start == 0


def parts_holding(session: Session, root: str, marks: set[bytes]) -> Iterator[list[Entry]]:
    """At least the entries whose records hold one of these lower-case marks, a few at a time.

    The caller may remove from `marks` those that it no longer looks for.
    """
    if not (converse := _line_reader(session)):
        yield _read_again(session, root)
        return
    with open(open_regular(session.path), "rb") as file:
        while block := file.read(_SEARCH_BLOCK) + file.readline(WHOLE.in_full // 4):
            lowered = block.lower()
            if starts := _starts_near(lowered, marks):
                lines = (block[start : block.find(b"\n", start) + 1 or None] for start in starts)
                yield converse(session, lines, True)


def _starts_near(block: bytes, marks: set[bytes]) -> list[int]:
    """Where the lines with a mark start. An answer also needs the question, some lines earlier."""
    starts = set()
    for mark in marks:
        end = 0
        while (found := block.find(mark, end)) >= 0:
            start = block.rfind(b"\n", 0, found) + 1
            end = block.find(b"\n", found) + 1 or len(block)
            starts.add(start)
            for _ in range(4):
                start = block.rfind(b"\n", 0, max(start - 1, 0)) + 1
                if start in starts:
                    break
                starts.add(start)
    return sorted(starts)


def _line_reader(session: Session) -> Converse | None:
    reader = reader_for(session.agent)
    return reader.converse if reader and session.path.endswith(".jsonl") else None


def _read_again(session: Session, root: str) -> list[Entry]:
    """For a database or a document, which has no lines to choose among."""
    if reader := reader_for(session.agent):
        lookup = Lookup(session.agent, session.account, root, WHOLE, [])
        session = next(reader.find_named(lookup, session.id, ""), session)
    return session.conversation
