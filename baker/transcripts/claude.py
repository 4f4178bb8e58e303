"""Claude Code keeps a session in `projects/<slug of the launch folder>/<session id>.jsonl`."""

from __future__ import annotations

import os
import re

from baker.transcripts.claude_history import History, last_activity
from baker.transcripts.claude_records import typed_text
from baker.transcripts.jsonl import Tail, as_text, first_bytes, lines_forward, parse
from baker.transcripts.session import Session, belongs_to, is_inside
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Work spent on every kind of record, and then further back on the user's alone.
_HOOK_WORK, _HANDOFF_WORK = (5_000_000, 0), (10_000_000, 25_000_000)
_HEAD_BYTES = 2 * 1024 * 1024
# A longer slug is cut here and given a hash, which differs between builds of the client.
_SLUG_LIMIT = 200
_LOOK_AHEAD = 8
# Records that a session has before anyone has said anything in it.
_BOOKKEEPING = (
    *("mode", "permission-mode", "api-request-route", "file-history-snapshot", "summary"),
    *("queue-operation", "last-prompt", "cost-state", "atis-latch", "custom-title", "ai-title"),
)


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    for path in _by_activity(_project_files(account, root, skipped)):
        try:
            if session := _load(account, root, path, _HANDOFF_WORK):
                yield session
        except (OSError, ValueError) as error:
            skipped.append(f"{path}: {getattr(error, 'strerror', None) or error}")


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    try:
        if path:
            return _load(account, root, path, _HOOK_WORK)
        for folder in _slug_folders(account, root, []):
            path = os.path.join(folder, f"{os.path.basename(session_id)}.jsonl")
            if os.path.exists(path):
                return _load(account, root, path, _HOOK_WORK)
    except (OSError, ValueError):
        pass
    return None


def _slug_folders(account: str, root: str, skipped: list[str]) -> list[str]:
    """The folders for the root, for anything below it, and for paths that only look alike."""
    slug = "".join(
        letter if letter.isascii() and letter.isalnum() else "--" if letter > "\uffff" else "-"
        for letter in root.rstrip(os.sep)
    )
    prefix = f"{slug}-"[:_SLUG_LIMIT]
    projects = os.path.join(account, "projects")
    names = _names(account, projects, skipped)
    return [os.path.join(projects, name) for name in names if f"{name}-".startswith(prefix)]


def _names(account: str, folder: str, skipped: list[str]) -> list[str]:
    try:
        if os.path.islink(folder) and not _stays_inside(account, folder):
            skipped.append(f"{folder}: a link that leads out of the account folder")
            return []
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        skipped.append(f"{folder}: {error.strerror}")
        return []


def _stays_inside(account: str, path: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(account))


def _project_files(account: str, root: str, skipped: list[str]) -> Iterator[tuple[float, str]]:
    """(time of writing, path), newest first, without those that are plainly another project's."""
    files = []
    for folder in _slug_folders(account, root, skipped):
        for name in _names(account, folder, skipped):
            if name.endswith(".jsonl") and not name.startswith("agent-"):
                path = f"{folder}{os.sep}{name}"
                try:
                    status = os.lstat(path)
                except OSError as error:
                    skipped.append(f"{path}: {error.strerror}")
                else:
                    files.append((status.st_mtime, path, status.st_mode & 0o170000 == 0o120000))
    recorded_folder = re.compile(rb'"cwd": ?"[^"\\]*(?:\\.[^"\\]*)*"')
    ours: dict[bytes, bool] = {}
    for written, path, is_link in sorted(files, reverse=True):
        if is_link and not _stays_inside(account, path):
            skipped.append(f"{path}: a link that leads out of the account folder")
            continue
        try:
            match = recorded_folder.search(first_bytes(path, 4096))
        except OSError as error:
            skipped.append(f"{path}: {error.strerror}")
            continue
        if match and match[0] not in ours:
            cwd = as_text(parse(b"{%b}" % match[0]).get("cwd"))
            # Resolving links is slow, and a folder that is gone has none to follow.
            ours[match[0]] = (
                not cwd
                or "\0" in cwd
                or ((cwd.startswith(root) or os.access(cwd, os.F_OK)) and belongs_to(cwd, root))
            )
        if not match or ours[match[0]]:
            yield written, path


def _by_activity(files: Iterator[tuple[float, str]]) -> Iterator[str]:
    """Closing an idle session writes to it, so a file's time is only the latest it could be."""
    waiting: list[tuple[float, float, str]] = []
    for written, path in files:
        while waiting and (waiting[-1][0] >= written or len(waiting) >= _LOOK_AHEAD):
            yield waiting.pop()[2]
        waiting.append((min(last_activity(path) or written, written), written, path))
        waiting.sort()
    yield from (path for _, _, path in reversed(waiting))


def _load(account: str, root: str, path: str, work: tuple[int, int]) -> Session | None:
    """Raises ValueError, with the reason, for a file that is no transcript."""
    name = os.path.basename(path)
    if name.startswith("agent-") or not _stays_inside(account, path):
        return None
    session = Session("claude", account, name.removesuffix(".jsonl"), "", path)
    if not _read_head(session, root):
        return None
    History(session, Tail(path, work[0])).read(work[1])
    if not session.updated and not session.first_request:
        return None
    session.updated = session.updated or session.started
    return session


def _read_head(session: Session, root: str) -> bool:
    """Fill in how the session began, and say whether it is one of the project's own."""
    empty = True
    for line in lines_forward(session.path, _HEAD_BYTES):
        if session.folder and b'"user"' not in line and b'"queued_command"' not in line:
            continue
        record = parse(line)
        kind = record.get("type")
        if kind not in ("user", "assistant", "system", "attachment"):
            empty = empty and (kind in _BOOKKEEPING or line.isspace())
            continue
        empty = False
        if not session.folder and (folder := as_text(record.get("cwd"))):
            if record.get("isSidechain") is True or not belongs_to(folder, root):
                return False
            session.folder = folder
        session.started = session.started or parse_time(record.get("timestamp"))
        session.first_request = session.first_request or typed_text(record)
        if session.folder and session.first_request:
            break
    if not session.folder and (not empty or os.path.getsize(session.path) > _HEAD_BYTES):
        raise ValueError("damaged, or in a format that baker does not know")
    return bool(session.folder)
