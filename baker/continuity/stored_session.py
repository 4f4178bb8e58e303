"""A session as baker stores and shows it: redacted, short, and joined with what hooks saw."""

from __future__ import annotations

import os

from baker.continuity.brief_marks import unnest
from baker.continuity.excerpt import excerpt, one_line
from baker.transcripts.session import (
    AGENT,
    FINISHED,
    INTERRUPTED,
    LIMIT,
    USER,
    Session,
    last_messages,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Command = tuple[str, int | None, str]

# Characters of each kind of text.
REQUEST_LENGTH = 6000
MESSAGE_LENGTH = 1500
COMMAND_LENGTH = 400
_SUMMARY_LENGTH = 2500
_LINE_LENGTH = 200
# Entries of each list.
LIST_LENGTH = 40
_MESSAGES_STORED = {USER: 20, AGENT: 3}
_COMMANDS_STORED = 10
_TEXT_FIELDS = ("model", "first_request", "summary", "ending", "ending_detail", "continues")


def scrub(session: Session, root: str) -> Session:
    """Redact and shorten, in place, every field that a person, an agent or a tool wrote."""
    unnest(session)
    raw_request = (USER, session.first_request)
    session.first_request = excerpt(session.first_request, REQUEST_LENGTH)
    session.messages = [
        # Among the messages too the request keeps its greater length, so the two stay equal.
        (USER, session.first_request)
        if (role, text) == raw_request
        else (role, excerpt(text, MESSAGE_LENGTH))
        for role, text in last_messages(session.messages, _MESSAGES_STORED)
    ]
    session.summary = excerpt(session.summary, _SUMMARY_LENGTH)
    session.todos = scrub_todos(session.todos[:LIST_LENGTH])
    files = [_relative(path, session.folder, root) for path in session.files[-LIST_LENGTH:]]
    session.files = list(dict.fromkeys(scrub_paths(files)))
    session.commands = _scrub_commands(session.commands)
    for field in ("agent", "account", "id", "folder", "path", "model", "ending_detail"):
        setattr(session, field, one_line(getattr(session, field), 300))
    return session


def scrub_todos(todos: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(one_line(status, 20), one_line(text, _LINE_LENGTH)) for status, text in todos]


def scrub_paths(paths: list[str]) -> list[str]:
    return [one_line(path, _LINE_LENGTH) for path in paths]


def _scrub_commands(commands: list[Command]) -> list[Command]:
    """The last few, and the last failure however old it is. Only that one keeps its output."""
    failure, kept = last_failure(commands), commands[-_COMMANDS_STORED:]
    if failure and failure not in kept:
        kept.insert(0, failure)
    scrubbed = []
    for command in kept:
        line, exit_code, output = command
        output = excerpt(output, MESSAGE_LENGTH, keep_end=True) if command is failure else ""
        scrubbed.append((excerpt(line, COMMAND_LENGTH), exit_code, output))
    return scrubbed


def last_failure(commands: list[Command]) -> Command | None:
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
        "todos": dump_todos(session.todos),
        "commands": [
            {"command": line, "exit_code": code, "output": output}
            for line, code, output in session.commands
        ],
    }


def dump_todos(todos: list[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"status": status, "text": text} for status, text in todos]


def load_session(stored: Any) -> Session | None:
    """None unless it has the shape that dump_session gives: a clone can plant any JSON."""
    try:
        session = Session(*(str(stored[k]) for k in ("agent", "account", "id", "folder", "path")))
        for field in _TEXT_FIELDS:
            setattr(session, field, str(stored[field]))
        session.started, session.updated = _time(stored["started"]), _time(stored["updated"])
        session.resets_at = _time(stored["resets_at"]) if stored["resets_at"] else None
        session.limit_is_on_one_model = stored.get("limit_is_on_one_model") is True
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
    # A brief's id becomes part of a file's name.
    if session.continues and not session.continues.isalnum():
        return None
    return session if session.ending in (FINISHED, INTERRUPTED, LIMIT) else None


def _time(value: Any) -> float:
    if not 0 <= float(value) < 1e11:
        raise ValueError(value)
    return float(value)


def _relative(path: str, folder: str, root: str) -> str:
    return os.path.normpath(os.path.join(folder, path)).removeprefix(os.path.join(root, ""))
