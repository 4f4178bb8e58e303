"""Fill a session from the end of a Claude Code transcript, last record first."""

from __future__ import annotations

import re

from baker.transcripts.claude_branch import HEAD, REPLY, RESULT, Branch
from baker.transcripts.claude_records import (
    INTERRUPTION,
    REFUSAL,
    command_outcome,
    content_of,
    is_limit,
    refusal_reason,
    reset_time,
    summary_text,
    texts,
    typed_text,
)
from baker.transcripts.claude_tasks import Todos
from baker.transcripts.jsonl import Tail, as_count, as_record, as_records, as_text
from baker.transcripts.session import AGENT, FINISHED, INTERRUPTED, LIMIT, USER, Session
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_SHELL_TOOLS = ("Bash", "PowerShell")
_USER_MESSAGES, _AGENT_MESSAGES, _COMMANDS = 20, 6, 20
# Replies before these are parsed only when they have something that is still wanted.
_RECENT_REPLIES = 40
# A result waits, unparsed, for the call that it answers.
_WAITING_RESULTS, _WAITING_BYTES = 48, 6 * 1024 * 1024
_REFUSAL = REFUSAL.encode()
_TOOL = rb'"name": ?"(\w+)"'
_CHANGE = (
    rb'"toolUseResult":\{(?:"oldTodos"|'
    rb'(?:"type":"(?:create|update)",)?("filePath":"[^"\\]*(?:\\.[^"\\]*)*"))'
)


def last_activity(path: str) -> float:
    """The time of the last conversation record, or 0.0 if none is near the end."""
    tail = Tail(path, 1_000_000, huge_bytes=512 * 1024)
    try:
        for kind, line in Branch(tail).lines():
            record = tail.parse(line)
            if kind in (REPLY, RESULT) or typed_text(record):
                return parse_time(record.get("timestamp"))
    except OSError:
        pass
    return 0.0


class History:
    def __init__(self, session: Session, tail: Tail) -> None:
        self._session = session
        self._tail = tail
        self._todos = Todos(session.account, session.id)
        self._room = {USER: _USER_MESSAGES, AGENT: _AGENT_MESSAGES}
        self._oldest_request = ""
        self._ended = False
        self._replies = 0
        self._counted: set[str] = set()
        self._files: dict[str, None] = {}
        self._results: list[bytes] = []
        self._result_bytes = 0

    def read(self, further_work: int) -> None:
        session, branch = self._session, Branch(self._tail)
        for kind, line in branch.lines():
            if kind == RESULT:
                self._hold_result(line)
            elif kind != REPLY or self._wants_reply(line):
                self._take(line)
        if further_work and not branch.reached_root:
            self._read_further(branch, further_work)
        if branch.reached_root and self._oldest_request:
            # The request at the top of the file may have been rewound.
            session.first_request = self._oldest_request
        session.messages.reverse()
        session.commands.reverse()
        session.files = list(reversed(self._files))
        session.todos = self._todos.current()

    def _read_further(self, branch: Branch, work: int) -> None:
        """Older messages, summaries, edits and todos, all of which `user` records show."""
        for line in self._results:
            self._take_change(line)
        for kind, line in branch.user_lines(work):
            if kind == RESULT and line.find(_REFUSAL, 0, HEAD) < 0:
                self._take_change(line)
            else:
                self._take(line)

    def _take_change(self, line: bytes) -> None:
        self._tail.work -= len(line)
        match = re.compile(_CHANGE).match(line, line.rfind(b'"toolUseResult":'))
        if match and match[1]:
            if path := as_text(self._tail.parse(b"{%b}" % match[1]).get("filePath")):
                self._files.setdefault(path)
        elif match and self._todos.wants("TodoWrite"):
            details = as_record(self._tail.parse(line).get("toolUseResult"))
            self._todos.add("TodoWrite", {"todos": details.get("newTodos")}, {})

    def _hold_result(self, line: bytes) -> None:
        self._results.append(line)
        self._result_bytes += len(line)
        while len(self._results) > _WAITING_RESULTS or self._result_bytes > _WAITING_BYTES:
            self._result_bytes -= len(self._results.pop(0))
        if not self._ended or line.find(_REFUSAL, 0, HEAD) >= 0:
            record = self._tail.parse(line)
            if record.get("type") == "user" and record.get("isSidechain") is not True:
                self._end(record, INTERRUPTED)
                self._say(USER, refusal_reason(record))

    def _wants_reply(self, line: bytes) -> bool:
        self._replies += 1
        if self._replies <= _RECENT_REPLIES:
            return True
        call = re.compile(_TOOL).search(line, 0, HEAD)
        if not call:
            return self._room[AGENT] > 0
        tool = call[1].decode()
        if tool in _EDIT_TOOLS:
            return True
        if tool in _SHELL_TOOLS:
            return len(self._session.commands) < _COMMANDS
        return tool in _TODO_TOOLS and self._todos.wants(tool)

    def _take(self, line: bytes) -> None:
        record = self._tail.parse(line)
        if record.get("isSidechain") is True:
            return
        if record.get("type") == "assistant":
            self._take_reply(record)
        elif record.get("isCompactSummary"):
            self._session.summary = self._session.summary or summary_text(record)
        elif request := typed_text(record):
            self._end(record, INTERRUPTED)
            self._say(USER, request)
            self._oldest_request = request
        elif record.get("type") == "user":
            if any(text.startswith(INTERRUPTION) for text in texts(content_of(record))):
                self._end(record, INTERRUPTED)
            elif any("tool_use_id" in block for block in as_records(content_of(record))):
                self._hold_result(line)

    def _take_reply(self, record: dict[str, Any]) -> None:
        session, message = self._session, as_record(record.get("message"))
        text = "\n".join(texts(message.get("content"))).strip()
        if record.get("isApiErrorMessage"):
            if not self._ended:
                self._end(record, LIMIT if is_limit(record, text) else INTERRUPTED)
                session.ending_detail = text
                session.resets_at = reset_time(record, text) if session.ending == LIMIT else None
            return
        blocks = as_records(message.get("content"))
        if message.get("model") == "<synthetic>" or not (blocks or text):
            return
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        stopped = message.get("stop_reason") in (None, "end_turn", "stop_sequence")
        self._end(record, FINISHED if text and stopped and not calls else INTERRUPTED)
        session.model = session.model or as_text(message.get("model"))
        self._count_tokens(message)
        self._say(AGENT, text)
        for call in reversed(calls):
            self._take_call(call)

    def _take_call(self, call: dict[str, Any]) -> None:
        tool, arguments = as_text(call.get("name")), as_record(call.get("input"))
        if tool in _SHELL_TOOLS:
            command = as_text(arguments.get("command"))
            if command and len(self._session.commands) < _COMMANDS:
                result, details = self._result_of(call)
                code, output = command_outcome(result)
                running = arguments.get("run_in_background") or details.get("backgroundTaskId")
                if code == 0 and (running or details.get("interrupted")):
                    code = None
                self._session.commands.append((command, code, output))
        elif tool in _EDIT_TOOLS:
            path = as_text(arguments.get("file_path") or arguments.get("notebook_path"))
            if path and path not in self._files:
                result, _ = self._result_of(call)
                if result and not result.get("is_error"):
                    self._files[path] = None
        elif tool in _TODO_TOOLS and self._todos.wants(tool):
            result, details = self._result_of(call)
            if not result.get("is_error"):
                self._todos.add(tool, arguments, details)

    def _result_of(self, call: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The call's result and the client's details about it; empty while it has none."""
        call_id = as_text(call.get("id"))
        mark = f'"{call_id}"'.encode(errors="replace")
        for line in reversed(self._results):
            if line.rfind(mark) < 0:
                self._tail.work -= len(line)
                continue
            record = self._tail.parse(line)
            if not record:
                # Cut short or too large to parse, but its ends still show how the call went.
                if line.endswith(b"}") and line.find(b'"is_error":true') < 0:
                    return {"tool_use_id": call_id}, {}
                break
            for block in as_records(content_of(record)):
                if block.get("tool_use_id") == call_id:
                    return block, as_record(record.get("toolUseResult"))
        return {}, {}

    def _count_tokens(self, message: dict[str, Any]) -> None:
        # Each block of a reply is a record of its own, and repeats the reply's usage.
        reply, usage = as_text(message.get("id")), as_record(message.get("usage"))
        if reply in self._counted or not usage:
            return
        self._counted.add(reply)
        tokens = self._session.tokens
        for name, key in (
            ("input", "input_tokens"),
            ("input", "cache_creation_input_tokens"),
            ("output", "output_tokens"),
            ("cached", "cache_read_input_tokens"),
        ):
            tokens[name] = tokens.get(name, 0) + as_count(usage.get(key))

    def _say(self, speaker: str, text: str) -> None:
        if text and self._room[speaker]:
            self._room[speaker] -= 1
            self._session.messages.append((speaker, text))

    def _end(self, record: dict[str, Any], ending: str) -> None:
        self._session.updated = self._session.updated or parse_time(record.get("timestamp"))
        if not self._ended:
            self._ended, self._session.ending = True, ending
