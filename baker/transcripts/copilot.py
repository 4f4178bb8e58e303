"""Copilot CLI: `session-state/<id>/events.jsonl`, with its folder and todos in files beside it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from baker.json_fields import Record, field, integer, items, parse, string
from baker.transcripts import AccountFolder, Reader, files
from baker.transcripts.digest import (
    Digest,
    digest_file,
    split_exit_code,
    without_blocks,
)
from baker.transcripts.event import UNKNOWN_AGENT, Event
from baker.transcripts.files import UnreadableError
from baker.transcripts.jsonl import first_record
from baker.transcripts.lookup import Lookup, is_name, require_file
from baker.transcripts.session import Session
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_EVENTS = "events.jsonl"
_SKIMMED = (
    b'{"type":"user.message"',
    b'{"type":"session.compaction_complete"',
    b'{"type":"session.snapshot_rewind"',
)
_EXIT_LINE = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>"


def _find(lookup: Lookup) -> Iterator[Session]:
    folders = lookup.children("session-state")
    paths = files.newest_first(folder + os.sep + _EVENTS for folder in folders)
    ours = (path for path in paths if not (folder := _workspace(path)) or lookup.is_ours(folder))
    return lookup.load_each(ours, _load)


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    if not path and is_name(session_id):
        path = os.path.join(lookup.account, "session-state", session_id, _EVENTS)
    return lookup.load_each([path] if path else [], _load)


def _workspace(path: str) -> str:
    """`cwd` from workspace.yaml, or "" unless it is written plainly on one line."""
    data = files.first_bytes(path.removesuffix(_EVENTS) + "workspace.yaml", 4096)
    value, _, rest = (b"\n" + data).partition(b"\ncwd: ")[2].partition(b"\n")
    folder = value.decode(errors="replace").strip()
    return folder if os.path.isabs(folder) and not rest.startswith(b" ") else ""


def _load(lookup: Lookup, path: str) -> Session | None:
    header = first_record(path)
    folder = _workspace(path) or string(header, "data", "context", "cwd")
    if folder and not lookup.is_ours(folder):
        return None
    if not folder or header.get("type") != "session.start":
        raise UnreadableError
    home = os.path.dirname(path)
    session = lookup.new_session(os.path.basename(home), folder, path)
    session.started = parse_time(field(header, "data", "startTime"))
    digest_file(session, lookup.depth, _replay, _skim)
    database = os.path.join(home, "session.db")
    if os.path.exists(database):
        try:
            require_file(database, lookup.account)
            Digest(session).todos(files.query(database, _todos), "title")
        except OSError as error:
            lookup.skip(database, error)
    return session


def _todos(database: Connection) -> list[Record]:
    if not database.execute("PRAGMA table_info(todos)").fetchall():
        return []
    rows = database.execute("SELECT title, status FROM todos ORDER BY rowid LIMIT 200")
    return [{"title": title, "status": status} for title, status in rows]


def _skim(line: bytes) -> Record | None:
    return parse(line) if line.startswith(_SKIMMED) else None


def _not_rewound(records: list[Record]) -> list[Record]:
    kept: list[Record] = []
    for record in records:
        if record.get("type") != "session.snapshot_rewind":
            kept.append(record)
        elif removed := {string(key) for key in items(record, "data", "eventIds")}:
            kept = [event for event in kept if string(event, "id") not in removed]
        elif target := string(record, "data", "upToEventId"):
            ids = [event.get("id") for event in kept]
            kept = kept[: ids.index(target)] if target in ids else kept
    return kept


def _replay(digest: Digest, records: list[Record]) -> None:
    for record in _not_rewound(records):
        kind, data = string(record, "type"), record.get("data")
        for edit in items(data, "fileEdits") if field(data, "success") else ():
            digest.edited(string(edit, "path"))
        if record.get("agentId") or field(data, "parentToolCallId"):
            # A subagent's edits are real, but its talk is not the session's.
            continue
        if kind == "session.usage_record":
            keys = ("inputTokens", "outputTokens", "cacheReadTokens")
            digest.tokens(*(integer(data, "usage", key) for key in keys))
        elif kind == "session.compaction_complete":
            digest.summary(string(data, "summaryContent"))
        elif kind in ("session.start", "session.resume", "session.model_change"):
            digest.model(string(data, "selectedModel") or string(data, "newModel"))
        elif add := _CONVERSATION.get(kind):
            digest.at(record.get("timestamp"))
            add(digest, data)


def _user(digest: Digest, data: object) -> None:
    if not field(data, "isAutopilotContinuation") and string(data, "source") in ("", "user"):
        text = string(data, "content")
        digest.user(without_blocks(text, "system_reminder", "system_notification"))


def _assistant(digest: Digest, data: object) -> None:
    digest.agent(string(data, "content"))
    digest.model(string(data, "model"))
    if items(data, "toolRequests"):
        digest.working()
    else:
        digest.finished()


def _tool_start(digest: Digest, data: object) -> None:
    call, tool = string(data, "toolCallId"), field(data, "toolName")
    if tool in ("bash", "powershell"):
        digest.command_call(call, string(data, "arguments", "command"))
    elif tool in ("create", "edit"):
        digest.edit_call(call, string(data, "arguments", "path"))
    elif tool == "task_complete":
        digest.finished()


def _tool_end(digest: Digest, data: object) -> None:
    output = string(data, "result", "content") or string(data, "error", "message")
    stated, output = split_exit_code(output, _EXIT_LINE)
    code = integer(data, "shellExecution", "exitCode")
    failed = field(data, "success") is False
    digest.result(string(data, "toolCallId"), failed, stated if code is None else code, output)


def _error(digest: Digest, data: object) -> None:
    digest.failed(string(data, "message"), string(data, "errorType"), integer(data, "statusCode"))


def _abort(digest: Digest, data: object) -> None:
    digest.cancelled()


_CONVERSATION = {
    "user.message": _user,
    "assistant.message": _assistant,
    "tool.execution_start": _tool_start,
    "tool.execution_complete": _tool_end,
    "session.error": _error,
    "abort": _abort,
}


def _has_sent(event: Event) -> bool:
    if "session-state" in event.transcript_parts:
        return True
    # It also runs Claude's hooks. Unlike Claude it sends a time and often no transcript, and unlike
    # Grok no workspace.
    keys = event.payload.keys() & {"timestamp", "transcript_path", "workspaceRoot"}
    return keys == {"timestamp"} and event.agent in ("copilot", "claude", UNKNOWN_AGENT)


def _interpret(event: Event) -> None:
    # Its own payloads do not name their event.
    if event.prompt and not event.name:
        event.start_turn()
    if event.text("stopReason", "stop_reason") == "end_turn":
        event.finish()


READER = Reader(
    _find,
    _find_named,
    AccountFolder("~/.copilot", "COPILOT_HOME"),
    has_sent=_has_sent,
    interpret=_interpret,
    start_output=lambda brief: json.dumps({"additionalContext": brief}) + "\n",
)
