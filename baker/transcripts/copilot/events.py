"""What Copilot's events say. Its command line and VS Code write the same kinds of event."""

from __future__ import annotations

from baker.json_fields import Record, field, integer, items, mappings, parse, string
from baker.transcripts.digest import Digest, split_exit_code, without_blocks

BULKY = (b'"tool.execution_complete"', b'"system.message"', b'{"type":"hook.')
_SKIMMED = (
    b'{"type":"user.message"',
    b'{"type":"session.compaction_complete"',
    b'{"type":"session.snapshot_rewind"',
)
EXIT_LINE = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>"
_SHELL_TOOLS = ("bash", "powershell", "run_in_terminal")
_EDIT_TOOLS = (
    *("create", "edit", "create_file", "replace_string_in_file", "insert_edit_into_file"),
    "edit_notebook_file",
)


def skim(line: bytes) -> Record | None:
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


def replay(digest: Digest, records: list[Record]) -> None:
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
    call, tool = string(data, "toolCallId"), string(data, "toolName")
    arguments = field(data, "arguments")
    digest.conversation.call(call, tool, arguments)
    if tool in _SHELL_TOOLS:
        digest.command_call(call, string(arguments, "command"))
    elif tool in _EDIT_TOOLS:
        digest.edit_call(call, string(arguments, "path") or string(arguments, "filePath"))
    elif tool == "multi_replace_string_in_file":
        for replacement in items(arguments, "replacements"):
            digest.edited(string(replacement, "filePath"))
    elif tool == "manage_todo_list" and (todos := mappings(arguments, "todoList")):
        statuses = (string(todo, "status").replace("-", "_") for todo in todos)
        digest.todos((todo | {"status": next(statuses)} for todo in todos), "title")
    elif tool == "task_complete":
        digest.finished()


def _tool_end(digest: Digest, data: object) -> None:
    output = string(data, "result", "content") or string(data, "error", "message")
    failed = field(data, "success") is False
    digest.conversation.result(string(data, "toolCallId"), output, failed=failed)
    stated, output = split_exit_code(output, EXIT_LINE)
    code = integer(data, "shellExecution", "exitCode")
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
