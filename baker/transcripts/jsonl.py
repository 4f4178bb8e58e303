"""Read the ends of a JSON Lines file in bounded memory, however large it or one line is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from io import FileIO

from baker.json_fields import Record, parse
from baker.transcripts.files import RECORD_LIMIT, open_regular

_BLOCK = 256 * 1024
# Passing over huge lines is cheap, but a file may be nothing else.
_HUGE_BYTES = 128 * 1024 * 1024
# How much is kept of each end of a huge line.
_HUGE_LINE_END = 32 * 1024
# How far into its line a mark may be.
_MARK_REACH = 4096
# In the units of `Tail`: what it costs to find a line, and to parse it.
_LINE_WORK, _MARKED_LINE_WORK = 4000, 8000
_PARSE_WORK, _PARSE_WORK_PER_BYTE = 50_000, 4


def lines_forward(path: str, budget: int) -> Iterator[bytes]:
    """Lines from the start, until about `budget` bytes are given. Huge lines are passed over."""
    passed = 0
    with open(open_regular(path), "rb", buffering=64 * 1024) as file:
        while budget > 0 and passed < _HUGE_BYTES and (line := file.readline(RECORD_LIMIT)):
            if len(line) < RECORD_LIMIT or line.endswith(b"\n"):
                budget -= len(line)
                yield line
                continue
            while passed < _HUGE_BYTES and (block := file.read(_BLOCK)):
                passed += len(block)
                if (end := block.find(b"\n")) >= 0:
                    file.seek(end + 1 - len(block), os.SEEK_CUR)
                    break
            passed += RECORD_LIMIT


def lines_between(path: str, start: int, end: int) -> Iterator[bytes]:
    """The lines that start in this range of bytes. A huge one comes without its middle."""
    with open(open_regular(path), "rb", buffering=_BLOCK) as file:
        position = file.seek(max(0, start - 1))
        is_partial = start > 0
        while position < end and (line := file.readline(RECORD_LIMIT)):
            position += len(line)
            if len(line) == RECORD_LIMIT and not line.endswith(b"\n"):
                head = line[:_HUGE_LINE_END]
                while (
                    position < end and not line.endswith(b"\n") and (more := file.readline(_BLOCK))
                ):
                    position, line = position + len(more), line[-_HUGE_LINE_END:] + more
                line = _joined_ends(head, line[-_HUGE_LINE_END:])
            if not is_partial:
                yield line
            is_partial = False


def _joined_ends(head: bytes, tail: bytes) -> bytes:
    """If the long string is prose, its ends are kept. Otherwise it is emptied."""
    line = b"%b [...] %b" % (head.rpartition(b" ")[0], tail.partition(b" ")[2])
    return line if len(line) > _HUGE_LINE_END and parse(line) else _around_string(head, tail)


def lines_backward(path: str, budget: int) -> Iterator[bytes]:
    """Lines from the end, until about `budget` bytes are given. Huge lines are passed over."""
    with open(open_regular(path), "rb", buffering=0) as file:
        for _, line, whole in _split_backward(file, file.seek(0, os.SEEK_END), _HUGE_BYTES):
            if budget <= 0:
                return
            if whole:
                budget -= len(line)
                yield line


def first_record(path: str) -> Record:
    return parse(next(lines_forward(path, 1), b""))


class Tail:
    """A walk back through a file that stops after a set amount of work.

    Work is counted rather than timed, so the same file always gives the same result. Reading a
    byte is one unit; a million take about a third of a millisecond.
    """

    def __init__(self, path: str, work: int, huge_bytes: int = _HUGE_BYTES) -> None:
        self.path = path
        self.work = work
        self.reached_start = False
        self._huge_bytes = huge_bytes

    def lines(self, before: int | None = None) -> Iterator[tuple[int, bytes]]:
        """(offset, line), last first. A huge line comes with its long string emptied."""
        self.reached_start = False
        with open(open_regular(self.path), "rb", buffering=0) as file:
            end = offset = file.seek(0, os.SEEK_END) if before is None else before
            for offset, line, _ in _split_backward(file, end, self._huge_bytes):
                if self.work <= 0:
                    return
                self.work -= _LINE_WORK + len(line)
                yield offset, line
            self.reached_start = offset < _BLOCK

    def marked_lines(self, before: int, marks: tuple[bytes, ...]) -> Iterator[tuple[int, bytes]]:
        """Only the lines with a mark near their start. The others cost nothing but their bytes."""
        with open(open_regular(self.path), "rb") as file:
            while before and self.work > 0:
                position = file.seek(max(0, before - _BLOCK))
                block = file.read(before - position)
                self.work -= len(block) * len(marks)
                # A block begins inside a line, which is left for the next block.
                first = block.find(b"\n") + 1 if position else 0
                has_line_start = first > 0 or position == 0
                for start in _marked_starts(block, first, marks) if has_line_start else ():
                    file.seek(position + start)
                    line = file.readline(RECORD_LIMIT).rstrip()
                    self.work -= _MARKED_LINE_WORK + len(line)
                    yield position + start, line
                # Blocks overlap, so that a mark on the border between two is not missed.
                overlap = min(first or _MARK_REACH, _MARK_REACH)
                before = position + overlap if position else 0
            self.reached_start = not before

    def parse(self, line: bytes) -> Record:
        self.work -= _PARSE_WORK + _PARSE_WORK_PER_BYTE * len(line)
        return parse(line)


def _marked_starts(block: bytes, first: int, marks: tuple[bytes, ...]) -> list[int]:
    starts = set()
    for mark in marks:
        end = len(block)
        while (found := block.rfind(mark, first, end)) >= 0:
            end = block.rfind(b"\n", 0, found) + 1
            starts.add(end)
    return sorted(starts, reverse=True)


def _split_backward(
    file: FileIO, position: int, huge_bytes: int
) -> Iterator[tuple[int, bytes, bool]]:
    """(offset, line, whether it is whole) for each line before `position` that is not empty."""
    line_end, passed, size = position, 0, 8 * 1024
    while line_end > 0 and passed + line_end - position < huge_bytes:
        # Many walks stop after a few lines, so the blocks start small.
        size = min(2 * size, _BLOCK, position)
        position = file.seek(position - size)
        block = file.read(size)
        found = len(block)
        while (found := block.rfind(b"\n", 0, found)) >= 0 or not position:
            start = position + found + 1
            length = line_end - start
            if line_end <= position + size:
                if length:
                    yield start, block[found + 1 : found + 1 + length], True
            elif length < RECORD_LIMIT:
                file.seek(start)
                yield start, file.read(length), True
            else:
                passed += length
                yield start, _without_middle(file, start, line_end), False
            line_end = start - 1
            if found < 0:
                return


def _without_middle(file: FileIO, start: int, end: int) -> bytes:
    """A line is usually huge for one string, an image or a log, and valid without it."""
    file.seek(start)
    head = file.read(_HUGE_LINE_END)
    file.seek(end - _HUGE_LINE_END)
    return _around_string(head, file.read(_HUGE_LINE_END))


def _around_string(head: bytes, tail: bytes) -> bytes:
    opening = head.rfind(b'"')
    while opening > 0 and head[opening - 1] == ord("\\"):
        opening = head.rfind(b'"', 0, opening)
    closing = re.search(rb'[^\\](?:\\\\)*"', tail)
    return head[: opening + 1] + (tail[closing.end() - 1 :] if closing else b"")
