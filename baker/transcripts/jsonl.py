"""Read the ends of a JSON Lines file in bounded memory, however large it or one line is."""

from __future__ import annotations

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from io import FileIO
    from typing import Any

LINE_LIMIT = 2 * 1024 * 1024
_BLOCK = 256 * 1024
# Passing over huge lines is cheap, but a file may be nothing else.
_HUGE_BYTES = 128 * 1024 * 1024
_HUGE_LINE_END = 32 * 1024
_MARK_REACH = 4096
_FILE_TYPE, _REGULAR_FILE = 0o170000, 0o100000
# Opening a named pipe would otherwise wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def lines_forward(path: str, budget: int) -> Iterator[bytes]:
    """Lines from the start, until about `budget` bytes are given. Huge lines are passed over."""
    passed = 0
    with open(_open_regular(path), "rb", buffering=64 * 1024) as file:
        while budget > 0 and passed < _HUGE_BYTES and (line := file.readline(LINE_LIMIT)):
            if len(line) < LINE_LIMIT or line.endswith(b"\n"):
                budget -= len(line)
                yield line
                continue
            while passed < _HUGE_BYTES and (block := file.read(_BLOCK)):
                passed += len(block)
                if (end := block.find(b"\n")) >= 0:
                    file.seek(end + 1 - len(block), os.SEEK_CUR)
                    break
            passed += LINE_LIMIT


def lines_backward(path: str, budget: int) -> Iterator[bytes]:
    """Lines from the end, until about `budget` bytes are given. Huge lines are passed over."""
    with open(_open_regular(path), "rb", buffering=0) as file:
        for _, line, whole in _split_backward(file, file.seek(0, os.SEEK_END), _HUGE_BYTES):
            if budget <= 0:
                return
            if whole:
                budget -= len(line)
                yield line


def parse(line: bytes) -> dict[str, Any]:
    """A line's record, or an empty one for a line that is half-written or damaged."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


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
        with open(_open_regular(self.path), "rb", buffering=0) as file:
            end = offset = file.seek(0, os.SEEK_END) if before is None else before
            for offset, line, _ in _split_backward(file, end, self._huge_bytes):
                if self.work <= 0:
                    return
                self.work -= 4000 + len(line)
                yield offset, line
            self.reached_start = offset < _BLOCK

    def marked_lines(self, before: int, marks: tuple[bytes, ...]) -> Iterator[tuple[int, bytes]]:
        """Only the lines with a mark near their start. The others cost nothing but their bytes."""
        with open(_open_regular(self.path), "rb") as file:
            while before and self.work > 0:
                position = file.seek(max(0, before - _BLOCK))
                block = file.read(before - position)
                self.work -= len(block) * len(marks)
                # The line that the block begins inside is left for the next block.
                first = block.find(b"\n") + 1 if position else 0
                for start in _marked_starts(block, first, marks) if first or not position else ():
                    file.seek(position + start)
                    line = file.readline(LINE_LIMIT).rstrip()
                    self.work -= 8000 + len(line)
                    yield position + start, line
                before = position and position + min(first or _MARK_REACH, _MARK_REACH)
            self.reached_start = not before

    def parse(self, line: bytes) -> dict[str, Any]:
        self.work -= 50_000 + 4 * len(line)
        return parse(line)


def first_bytes(path: str, size: int) -> bytes:
    """A glance that is cheap enough for thousands of files. A named pipe reads as empty."""
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def as_record(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _open_regular(path: str) -> int:
    descriptor = os.open(path, _OPEN_FLAGS)
    if os.fstat(descriptor).st_mode & _FILE_TYPE != _REGULAR_FILE:
        os.close(descriptor)
        raise OSError(0, "not a regular file", path)
    return descriptor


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
            elif length < LINE_LIMIT:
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
    tail = file.read(_HUGE_LINE_END)
    opening = head.rfind(b'"')
    while opening > 0 and head[opening - 1] == ord("\\"):
        opening = head.rfind(b'"', 0, opening)
    closing = re.search(rb'[^\\](?:\\\\)*"', tail)
    return head[: opening + 1] + (tail[closing.end() - 1 :] if closing else b"")
