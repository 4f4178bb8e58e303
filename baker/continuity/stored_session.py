"""A session as baker stores and shows it: redacted, short, and joined with what hooks saw."""

from __future__ import annotations

import os

from baker.continuity.brief_marks import unnest
from baker.continuity.excerpt import excerpt, one_line
from baker.transcripts.session import AGENT, FINISHED, INTERRUPTED, LIMIT, USER, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REQUEST_LENGTH = 6000
MESSAGE_LENGTH = 1500
_KEPT = {USER: 20, AGENT: 3}
_COMMANDS_KEPT = 10
_LIST_LENGTH = 40
_TEXT_FIELDS = ("model", "first_request", "summary", "ending", "ending_detail", "continues")


def scrub(session: Session, root: str) -> Session:
    """Every field that a person, an agent or a tool wrote passes through `excerpt` here."""
    unnest(session)
    first = (USER, session.first_request)
    session.first_request = excerpt(session.first_request, REQUEST_LENGTH)
    session.messages = [
        (USER, session.first_request)
        if pair == first
        else (pair[0], excerpt(pair[1], MESSAGE_LENGTH))
        for pair in _recent(session.messages)
    ]
    session.summary = excerpt(session.summary, 2500)
    session.todos = [(one_line(s, 20), one_line(t, 200)) for s, t in session.todos[:_LIST_LENGTH]]
    files = (_relative(path, session.folder, root) for path in session.files[-_LIST_LENGTH:])
    session.files = list(dict.fromkeys(one_line(path, 200) for path in files))
    failure = last_failure(session.commands)
    recent = session.commands[-_COMMANDS_KEPT:]
    session.commands = [
        (
            excerpt(c[0], 400),
            c[1],
            excerpt(c[2], MESSAGE_LENGTH, keep_end=True) if c is failure else "",
        )
        for c in ([failure] if failure and failure not in recent else []) + recent
    ]
    for field in ("agent", "account", "id", "folder", "path", "model", "ending_detail"):
        setattr(session, field, one_line(getattr(session, field), 300))
    return session


def last_failure(commands: list[tuple[str, int | None, str]]) -> tuple[str, int | None, str] | None:
    """The newest command that failed and has not succeeded since."""
    passed = set()
    for command in reversed(commands):
        line, exit_code, _ = command
        if exit_code == 0:
            passed.add(line)
        elif exit_code is not None and line not in passed:
            return command
    return None


def add_what_hooks_saw(session: Session, saved: Session) -> None:
    """A transcript can lag behind its hooks, and may never record a limit or a plan."""
    session.todos = session.todos or saved.todos
    if session.updated > saved.updated:
        return
    for role, text in saved.messages[-2:]:
        if (role, text) not in session.messages[-4:]:
            session.messages.append((role, text))
    session.first_request = session.first_request or saved.first_request
    if session.ending != LIMIT:
        session.ending, session.ending_detail = saved.ending, saved.ending_detail
    session.resets_at = session.resets_at or saved.resets_at


def dump_session(session: Session) -> dict[str, Any]:
    return {
        **vars(session),
        "messages": [{"role": role, "text": text} for role, text in session.messages],
        "todos": [{"status": status, "text": text} for status, text in session.todos],
        "commands": [
            {"command": line, "exit_code": code, "output": output}
            for line, code, output in session.commands
        ],
    }


def load_session(stored: Any) -> Session | None:
    """None unless it has the shape that dump_session gives: a clone can plant any JSON."""
    try:
        session = Session(*(str(stored[k]) for k in ("agent", "account", "id", "folder", "path")))
        for field in _TEXT_FIELDS:
            setattr(session, field, str(stored[field]))
        session.started, session.updated = _time(stored["started"]), _time(stored["updated"])
        session.resets_at = stored["resets_at"] and _time(stored["resets_at"])
        session.messages = [(str(m["role"]), str(m["text"])) for m in stored["messages"]]
        session.todos = [(str(todo["status"]), str(todo["text"])) for todo in stored["todos"]]
        session.files = list(map(str, stored["files"]))
        session.tokens = {str(kind): int(count) for kind, count in stored["tokens"].items()}
        session.commands = [
            (str(c["command"]), c["exit_code"] and int(c["exit_code"]), str(c["output"]))
            for c in stored["commands"]
        ]
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None
    is_valid = session.ending in (FINISHED, INTERRUPTED, LIMIT)
    return session if is_valid and (session.continues.isalnum() or not session.continues) else None


def _time(value: Any) -> float:
    if not 0 <= float(value) < 1e11:
        raise ValueError(value)
    return float(value)


def _recent(messages: list[tuple[str, str]]) -> list[tuple[str, str]]:
    room = dict(_KEPT)
    kept = []
    for role, text in reversed(messages):
        if room.get(role) and text.strip():
            room[role] -= 1
            kept.append((role, text))
    return kept[::-1]


def _relative(path: str, folder: str, root: str) -> str:
    return os.path.normpath(os.path.join(folder, path)).removeprefix(os.path.join(root, ""))
