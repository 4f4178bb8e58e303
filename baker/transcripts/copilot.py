"""Copilot CLI: `session-state/<id>/events.jsonl`, with its folder and todos in files beside it."""

from __future__ import annotations

import os

from baker.transcripts import sources
from baker.transcripts.digest import Digest, digest_file, split_exit_code, without_blocks
from baker.transcripts.jsonl import parse
from baker.transcripts.session import LIMIT, Session, belongs_to
from baker.transcripts.sources import field, integer, items, string
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from sqlite3 import Connection

    from baker.transcripts.sources import Depth, Record

_EVENTS = "events.jsonl"
_SKIMMED = (
    b'{"type":"user.message"',
    b'{"type":"session.compaction_complete"',
    b'{"type":"session.snapshot_rewind"',
)
_EXIT_LINE = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>"


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    is_ours = sources.project_test(root)
    folders = sources.children(os.path.join(account, "session-state"))
    paths = sources.newest_first(folder + os.sep + _EVENTS for folder in folders)
    return sources.load_each(
        (path for path in paths if not (folder := _workspace(path)) or is_ours(folder)),
        account,
        lambda path: _load(account, root, path, sources.THOROUGH, skipped),
        skipped,
    )


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    if not path and not sources.is_name(session_id):
        return None
    path = path or os.path.join(account, "session-state", session_id, _EVENTS)
    return sources.load_first(
        [path], account, lambda path: _load(account, root, path, sources.QUICK, [])
    )


def _workspace(path: str) -> str:
    """`cwd` from workspace.yaml, or "" unless it is written plainly on one line."""
    data = sources.glance(path.removesuffix(_EVENTS) + "workspace.yaml", 4096)
    value, _, rest = (b"\n" + data).partition(b"\ncwd: ")[2].partition(b"\n")
    folder = value.decode(errors="replace").strip()
    return folder if os.path.isabs(folder) and not rest.startswith(b" ") else ""


def _load(account: str, root: str, path: str, depth: Depth, skipped: list[str]) -> Session | None:
    header = sources.first_record(path)
    folder = _workspace(path) or string(header, "data", "context", "cwd")
    if folder and not belongs_to(folder, root):
        return None
    if not folder or header.get("type") != "session.start":
        raise sources.UnreadableError
    home = os.path.dirname(path)
    session = Session("copilot", account, os.path.basename(home), folder, path)
    session.started = parse_time(field(header, "data", "startTime"))
    digest_file(session, depth, _replay, _skim)
    database = os.path.join(home, "session.db")
    if os.path.exists(database):
        try:
            sources.require_file(database, account)
            Digest(session).todos(sources.query(database, _todos), "title")
        except OSError as error:
            skipped.append(sources.complaint(database, error))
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
    limit = field(data, "errorType") in ("rate_limit", "quota") or field(data, "statusCode") == 429
    digest.failed(string(data, "message"), limit)


def _abort(digest: Digest, data: object) -> None:
    if digest.session.ending != LIMIT:
        digest.working()


_CONVERSATION = {
    "user.message": _user,
    "assistant.message": _assistant,
    "tool.execution_start": _tool_start,
    "tool.execution_complete": _tool_end,
    "session.error": _error,
    "abort": _abort,
}
