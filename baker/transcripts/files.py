"""Read a bounded part of an agent's file or database, whatever its size or state."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from baker.json_fields import Record, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import TypeVar

    Result = TypeVar("Result")

# A longer record is not parsed.
RECORD_LIMIT = 2 * 1024 * 1024
_USUAL_DOCUMENT_BYTES = 64 * 1024
_LOCK_WAIT_SECONDS = 0.1
_FILE_TYPE, _REGULAR_FILE = 0o170000, 0o100000
# Opening a named pipe would otherwise wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class UnreadableError(OSError):
    def __init__(self, why: str = "damaged, or in a format that baker does not know") -> None:
        super().__init__(why)


def open_regular(path: str) -> int:
    descriptor = os.open(path, _OPEN_FLAGS)
    if os.fstat(descriptor).st_mode & _FILE_TYPE != _REGULAR_FILE:
        os.close(descriptor)
        raise UnreadableError("not a regular file")
    return descriptor


def first_bytes(path: str, size: int) -> bytes:
    """Cheap enough for thousands of files. One that is missing or unreadable reads as empty."""
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
        try:
            return os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except (OSError, ValueError):
        return b""


def last_bytes(path: str, size: int) -> bytes:
    with open(open_regular(path), "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - size))
        return file.read(size)


def document(path: str) -> Record:
    """A file that holds one JSON object."""
    data = first_bytes(path, _USUAL_DOCUMENT_BYTES)
    if len(data) == _USUAL_DOCUMENT_BYTES:
        data = first_bytes(path, RECORD_LIMIT)
    return parse(data)


def modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0.0


def newest_first(paths: Iterable[str]) -> list[str]:
    """Those of the paths that exist."""
    dated = []
    for path in paths:
        try:
            dated.append((os.stat(path).st_mtime, path))
        except (OSError, ValueError):
            continue
    return [path for _, path in sorted(dated, reverse=True)]


def query(path: str, ask: Callable[[Connection], Result]) -> Result:
    """Opened in place, because a live database keeps its newest rows in the log beside it."""
    import sqlite3

    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    try:
        database = sqlite3.connect(f"file:{escaped}?mode=ro", timeout=_LOCK_WAIT_SECONDS, uri=True)
        try:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            return ask(database)
        finally:
            database.close()
    except (sqlite3.Error, UnicodeError) as error:
        raise UnreadableError(str(error)) from error
