"""Fill a session from the end of a Claude Code transcript, last record first."""

from __future__ import annotations

import re

from baker.json_fields import Record, count, mapping, mappings, string
from baker.transcripts.backward_digest import BackwardDigest
from baker.transcripts.claude.branch import HEAD, REPLY, RESULT, Branch
from baker.transcripts.claude.records import (
    INTERRUPTION,
    REFUSAL,
    command_outcome,
    content_of,
    read_error,
    refusal_reason,
    summary_text,
    texts,
    typed_text,
)
from baker.transcripts.claude.tasks import Todos
from baker.transcripts.jsonl import Tail
from baker.transcripts.session import AGENT, FINISHED, INTERRUPTED, USER, Session, command_run
from baker.transcripts.times import parse_time

_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_SHELL_TOOLS = ("Bash", "PowerShell")
# Replies before these are parsed only when they have something that is still wanted.
_RECENT_REPLIES = 40
_REFUSAL = REFUSAL.encode()
_TOOL = rb'"name": ?"(\w+)"'
# The result of a TodoWrite, or of an edit, whose path is then captured.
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


class History(BackwardDigest):
    def __init__(self, session: Session, tail: Tail) -> None:
        super().__init__(session, tail)
        self._todos = Todos(session.account, session.id)
        self._ended = False
        self._replies = 0
        self._counted_replies: set[str] = set()

    def read(self, further_work: int) -> None:
        session, branch = self.session, Branch(self.tail)
        for kind, line in branch.lines():
            if kind == RESULT:
                self._take_result(line)
            elif kind != REPLY or self._wants_reply(line):
                self._take(line)
        if further_work and not branch.reached_root:
            self._read_further(branch, further_work)
        if branch.reached_root and self.oldest_request:
            # The request at the top of the file may have been rewound.
            session.first_request = self.oldest_request
        self.close()
        session.todos = self._todos.current()

    def read_ending(self) -> None:
        for _, line in Branch(self.tail).lines():
            self._take(line)
            if self._ended:
                break
        self.close()

    def _read_further(self, branch: Branch, work: int) -> None:
        """Look further back, at `user` records alone. They show summaries, edits and todos too."""
        for line in self.held_results:
            self._take_change(line)
        for kind, line in branch.user_lines(work):
            if kind == RESULT and line.find(_REFUSAL, 0, HEAD) < 0:
                self._take_change(line)
            else:
                self._take(line)

    def _take_change(self, line: bytes) -> None:
        self.tail.work -= len(line)
        match = re.compile(_CHANGE).match(line, line.rfind(b'"toolUseResult":'))
        if match and match[1]:
            if path := string(self.tail.parse(b"{%b}" % match[1]), "filePath"):
                self.edited(path)
        elif match and self._todos.wants("TodoWrite"):
            details = mapping(self.tail.parse(line), "toolUseResult")
            self._todos.add("TodoWrite", {"todos": details.get("newTodos")}, {})

    def _take_result(self, line: bytes) -> None:
        self.hold_result(line)
        if not self._ended or line.find(_REFUSAL, 0, HEAD) >= 0:
            record = self.tail.parse(line)
            if record.get("type") == "user" and record.get("isSidechain") is not True:
                self._end(record, INTERRUPTED)
                self.say(USER, refusal_reason(record))

    def _wants_reply(self, line: bytes) -> bool:
        self._replies += 1
        if self._replies <= _RECENT_REPLIES:
            return True
        call = re.compile(_TOOL).search(line, 0, HEAD)
        if not call:
            return self.room[AGENT] > 0
        tool = call[1].decode()
        if tool in _EDIT_TOOLS:
            return True
        if tool in _SHELL_TOOLS:
            return self.wants_commands()
        return tool in _TODO_TOOLS and self._todos.wants(tool)

    def _take(self, line: bytes) -> None:
        record = self.tail.parse(line)
        if record.get("isSidechain") is True:
            return
        if record.get("type") == "assistant":
            self._take_reply(record)
        elif record.get("isCompactSummary"):
            self.session.summary = self.session.summary or summary_text(record)
        elif request := typed_text(record):
            self._end(record, INTERRUPTED)
            self.request(request)
        elif record.get("type") == "user":
            if any(text.startswith(INTERRUPTION) for text in texts(content_of(record))):
                self._end(record, INTERRUPTED)
            elif any("tool_use_id" in block for block in mappings(content_of(record))):
                self._take_result(line)

    def _take_reply(self, record: Record) -> None:
        session, message = self.session, mapping(record, "message")
        text = "\n".join(texts(message.get("content"))).strip()
        if record.get("isApiErrorMessage"):
            if not self._ended:
                self._end(record, INTERRUPTED)
                read_error(session, record, text)
            return
        blocks = mappings(message, "content")
        if message.get("model") == "<synthetic>" or not (blocks or text):
            return
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        stopped = message.get("stop_reason") in (None, "end_turn", "stop_sequence")
        self._end(record, FINISHED if text and stopped and not calls else INTERRUPTED)
        session.model = session.model or string(message, "model")
        self._count_tokens(message)
        self.say(AGENT, text)
        for call in reversed(calls):
            self._take_call(call)

    def _take_call(self, call: Record) -> None:
        tool, arguments = string(call, "name"), mapping(call, "input")
        if tool in _SHELL_TOOLS:
            command = string(arguments, "command")
            if command and self.wants_commands():
                result, details = self._result_of(call)
                code, output = command_outcome(result)
                running = arguments.get("run_in_background") or details.get("backgroundTaskId")
                if code == 0 and (running or details.get("interrupted")):
                    code, output = None, ""
                self.session.commands.append(command_run(command, code, output))
        elif tool in _EDIT_TOOLS:
            path = string(arguments.get("file_path") or arguments.get("notebook_path"))
            if path and path not in self.files:
                result, _ = self._result_of(call)
                if result and not result.get("is_error"):
                    self.edited(path)
        elif tool in _TODO_TOOLS and self._todos.wants(tool):
            result, details = self._result_of(call)
            if not result.get("is_error"):
                self._todos.add(tool, arguments, details)

    def _result_of(self, call: Record) -> tuple[Record, Record]:
        """The call's result and the client's details about it; empty while it has none."""
        call_id = string(call, "id")
        mark = f'"{call_id}"'.encode(errors="replace")
        for line in reversed(self.held_results):
            if line.rfind(mark) < 0:
                self.tail.work -= len(line)
                continue
            record = self.tail.parse(line)
            if not record:
                # Cut short or too large to parse, but its ends still show how the call went.
                if line.endswith(b"}") and line.find(b'"is_error":true') < 0:
                    return {"tool_use_id": call_id}, {}
                break
            for block in mappings(content_of(record)):
                if block.get("tool_use_id") == call_id:
                    return block, mapping(record, "toolUseResult")
        return {}, {}

    def _count_tokens(self, message: Record) -> None:
        # Each block of a reply is a record of its own, and repeats the reply's usage.
        reply, usage = string(message, "id"), mapping(message, "usage")
        if reply in self._counted_replies or not usage:
            return
        self._counted_replies.add(reply)
        tokens = self.session.tokens
        for name, key in (
            ("input", "input_tokens"),
            ("input", "cache_creation_input_tokens"),
            ("output", "output_tokens"),
            ("cached", "cache_read_input_tokens"),
        ):
            tokens[name] = tokens.get(name, 0) + count(usage, key)

    def _end(self, record: Record, ending: str) -> None:
        """The first record to get here is the last one written, so it decides."""
        self.session.updated = self.session.updated or parse_time(record.get("timestamp"))
        if not self._ended:
            self._ended, self.session.ending = True, ending
            self.session.last_folder = string(record, "cwd")
