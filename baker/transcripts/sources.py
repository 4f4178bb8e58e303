"""Take records from an agent's files and databases without trusting their place, size or shape."""

from __future__ import annotations

import json
import os

from baker.transcripts.jsonl import LINE_LIMIT, Tail, first_bytes, lines_forward, parse
from baker.transcripts.session import belongs_to, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from sqlite3 import Connection
    from typing import Any, TypeVar

    from baker.transcripts.session import Session

    Record = dict[str, Any]
    Depth = tuple[int, int]
    Result = TypeVar("Result")

# Bytes from the end that are read in full, and that are skimmed for what the user said: one turn
# can fill megabytes. Hooks read QUICK.
QUICK = (192 * 1024, 3 * 1024 * 1024)
THOROUGH = (640 * 1024, 7 * 1024 * 1024)
# One long record must not use up the part that is read in full.
LARGEST_SHARE = 64 * 1024
# Short lines are slower to read than their bytes suggest.
_LINE_COST = 200
# In the units of `Tail`.
_WORK_PER_BYTE = 3
_WORK_PER_RECORD = 16_000
_LOCK_WAIT_SECONDS = 0.1


class UnreadableError(OSError):
    def __init__(self, why: str = "damaged, or in an unknown format") -> None:
        super().__init__(why)


def field(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    value = field(value, *keys)
    return value if isinstance(value, str) else ""


def integer(value: object, *keys: str) -> int | None:
    value = field(value, *keys)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def items(value: object, *keys: str) -> list[object]:
    value = field(value, *keys)
    return value if isinstance(value, list) else []


def prose(content: object) -> str:
    """The text of content that is a string or a list of blocks, without the model's thoughts."""
    if isinstance(content, str):
        return content
    return "\n".join(
        text
        for block in items(content)
        if (text := string(block, "text"))
        and field(block, "type") in (None, "text")
        and not field(block, "thought")
    )


def children(folder: str) -> list[str]:
    try:
        prefix = os.path.join(folder, "")
        return [prefix + name for name in os.listdir(folder)]
    except (OSError, ValueError):
        return []


def modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0.0


def newest_first(paths: Iterable[str]) -> list[str]:
    """Those that exist."""
    dated = sorted(((modified(path), path) for path in paths), reverse=True)
    return [path for time, path in dated if time]


def is_name(text: str) -> bool:
    """Whether an id from a hook can stand as one part of a path."""
    return text not in ("", ".", "..") and not any(mark in text for mark in "/\\\0")


def project_test(root: str) -> Callable[[str], bool]:
    """`belongs_to`, made cheap for the thousands of sessions in one account."""
    known: dict[str, bool] = {}

    def is_ours(folder: str) -> bool:
        if folder not in known:
            possible = folder.startswith(root) or os.path.exists(folder)
            known[folder] = possible and belongs_to(folder, root)
        return known[folder]

    return is_ours


def require_file(path: str, account: str) -> None:
    if not is_inside(os.path.realpath(path), os.path.realpath(account)):
        raise UnreadableError(f"leads out of {account}")
    if not os.path.isfile(path):
        raise UnreadableError("not a file")


def load_each(
    paths: Iterable[str], account: str, load: Callable[[str], Session | None], skipped: list[str]
) -> Iterator[Session]:
    for path in paths:
        try:
            require_file(path, account)
            session = load(path)
        except OSError as error:
            skipped.append(complaint(path, error))
        else:
            if session:
                yield session


def load_first(
    paths: Iterable[str], account: str, load: Callable[[str], Session | None]
) -> Session | None:
    return next(load_each(paths, account, load, []), None)


def complaint(path: str, error: OSError) -> str:
    return f"{path}: {error.strerror or error}"


def glance(path: str, size: int) -> bytes:
    """The first bytes of a file, or none if it is missing or unreadable."""
    try:
        return first_bytes(path, size)
    except (OSError, ValueError):
        return b""


def document(path: str) -> Record:
    data = glance(path, LARGEST_SHARE)
    return parse(data if len(data) < LARGEST_SHARE else glance(path, LINE_LIMIT))


def first_record(path: str) -> Record:
    return parse(next(lines_forward(path, 1), b""))


def indented_records(data: bytes, indent: int) -> list[Record]:
    """The whole objects at one indentation in any slice of a pretty-printed document."""
    margin = "\n" + " " * indent
    records = []
    for piece in data.decode(errors="replace").split(margin + "{\n")[1:]:
        try:
            records.append(json.loads("{" + piece.partition(margin + "}")[0] + "}"))
        except (ValueError, RecursionError):
            continue
    return records


def last_bytes(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - size))
        return file.read(size)


def last_records(
    path: str, depth: Depth, skim: Callable[[bytes], Record | None]
) -> tuple[list[Record], bool]:
    """The records at the end, oldest first, and whether they reach back to the start."""
    in_full, skimmed = depth
    records, tail = [], Tail(path, skimmed * _WORK_PER_BYTE)
    for _, line in tail.lines():
        if record := parse(line) if in_full > 0 else skim(line):
            records.append(record)
            tail.work -= _WORK_PER_RECORD
        size = len(line)
        in_full -= _LINE_COST + (size if size < LARGEST_SHARE else LARGEST_SHARE)
        skimmed -= size
        if skimmed < 0:
            break
    return records[::-1], tail.reached_start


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
