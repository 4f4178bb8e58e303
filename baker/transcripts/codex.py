"""Codex keeps every project's sessions together, as `sessions/YYYY/MM/DD/rollout-*.jsonl`."""

from __future__ import annotations

import os
import re

from baker.transcripts.codex_history import History
from baker.transcripts.codex_records import typed_text, unwrap
from baker.transcripts.jsonl import Tail, as_record, as_text, first_bytes, lines_forward, parse
from baker.transcripts.session import Session, belongs_to, is_inside
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_HOOK_WORK, _HANDOFF_WORK = 5_000_000, 34_000_000
_HEAD_BYTES = 2 * 1024 * 1024
_DATE_FOLDERS = 3
_HIDDEN_THREADS = ("subagent", "internal", "title", "guardian", "memory")
_LEADS_OUT = "a link that leads out of the account folder"
_UNKNOWN = "damaged, or in a format that baker does not know"


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    recorded_folder = re.compile(rb'"cwd": ?"([^"\\]*)"')
    ours: dict[bytes, bool] = {}
    for path in _newest_first(account, skipped):
        try:
            if path.endswith(".zst"):
                if not os.path.exists(path.removesuffix(".zst")):
                    skipped.append(f"{path}: compressed, which baker does not read")
                continue
            # The first line is 19 KB, and most files are other projects'.
            if match := recorded_folder.search(first_bytes(path, 1024)):
                if (folder := match[1]) not in ours:
                    ours[folder] = _may_belong(folder.decode(errors="replace"), root)
                if not ours[folder]:
                    continue
            if session := _load(account, root, path, _HANDOFF_WORK):
                yield session
        except (OSError, ValueError) as error:
            skipped.append(f"{path}: {getattr(error, 'strerror', None) or error}")


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    try:
        if not path and session_id:
            ending = f"-{session_id}.jsonl"
            path = next((e.path for e in _rollouts(account, []) if e.name.endswith(ending)), "")
        if path and _stays_inside(account, path):
            return _load(account, root, path, _HOOK_WORK)
    except (OSError, ValueError):
        pass
    return None


def _may_belong(folder: str, root: str) -> bool:
    # Resolving links is slow, and a folder that is gone has none to follow.
    return (folder.startswith(root) or os.access(folder, os.F_OK)) and belongs_to(folder, root)


def _stays_inside(account: str, path: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(account))


def _newest_first(account: str, skipped: list[str]) -> list[str]:
    """Resuming a session appends to its file, so the date in the name says little."""
    files = []
    for entry in _rollouts(account, skipped):
        try:
            files.append((entry.stat().st_mtime, entry.path))
        except OSError as error:
            skipped.append(f"{entry.path}: {error.strerror}")
    return [path for _, path in sorted(files, reverse=True)]


def _rollouts(account: str, skipped: list[str]) -> Iterator[os.DirEntry[str]]:
    """The latest dates come first, where a hook's session nearly always is."""
    folders = [(os.path.join(account, name), 0) for name in ("archived_sessions", "sessions")]
    while folders:
        folder, depth = folders.pop()
        below = []
        try:
            if not depth and not _stays_inside(account, folder):
                skipped.append(f"{folder}: {_LEADS_OUT}")
                continue
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink() and not _stays_inside(account, entry.path):
                        skipped.append(f"{entry.path}: {_LEADS_OUT}")
                    elif entry.name.endswith((".jsonl", ".jsonl.zst")):
                        yield entry
                    elif depth < _DATE_FOLDERS and entry.is_dir():
                        below.append((entry.path, depth + 1))
        except FileNotFoundError:
            continue
        except OSError as error:
            skipped.append(f"{folder}: {error.strerror}")
        folders += sorted(below)


def _load(account: str, root: str, path: str, work: int) -> Session | None:
    """Raises ValueError, with the reason, for a file that is no transcript."""
    lines = lines_forward(path, _HEAD_BYTES)
    record = parse(next(lines, b""))
    if not record and not os.path.getsize(path):
        return None
    meta = as_record(record.get("payload"))
    if record.get("type") != "session_meta" or not as_text(meta.get("cwd")):
        raise ValueError(_UNKNOWN)
    if _is_hidden(meta) or not belongs_to(meta["cwd"], root):
        return None
    session_id = as_text(meta.get("id")) or path.removesuffix(".jsonl")[-36:]
    session = Session("codex", account, session_id, meta["cwd"], path)
    session.started = parse_time(meta.get("timestamp")) or parse_time(record.get("timestamp"))
    model, understood = "", None
    for line in lines:
        understood = understood or b'"event_msg"' in line or b'"response_item"' in line
        if b'"UserMessage"' in line or b'"user_message"' in line or b'"turn_context"' in line:
            kind, body = unwrap(parse(line))
            if kind == "turn_context":
                model = as_text(body.get("model"))
            elif request := typed_text(kind, body):
                session.first_request = request
                break
    asked = bool(session.first_request)
    History(session, Tail(path, work)).read()
    # A model that ran with no message that can be read was recorded in some other way.
    if not (asked or session.messages) and (understood is False or session.tokens):
        raise ValueError(_UNKNOWN)
    session.model = session.model or model
    session.updated = session.updated or session.started
    return session


def _is_hidden(meta: dict[str, Any]) -> bool:
    """Subagents, and the threads that the client runs for itself, record the same folder."""
    source = " ".join([as_text(meta.get("thread_source")), *as_record(meta.get("source"))])
    return bool(meta.get("parent_thread_id")) or any(word in source for word in _HIDDEN_THREADS)
