"""Replay a Codex rollout from first record to last, for its conversation."""

from __future__ import annotations

import re
from collections.abc import Iterable

from baker.json_fields import Record, count, integer, mapping, parse, string
from baker.transcripts.codex.records import (
    AGENT_KINDS,
    CALLS,
    KIND,
    KIND_REACH,
    USER_KINDS,
    arguments_of,
    call_outcome,
    changed_files,
    command_line,
    joined_text,
    message_text,
    patched_files,
    question_replies,
    summary_text,
    typed_text,
    unwrap,
)
from baker.transcripts.conversation import Conversation
from baker.transcripts.session import COMMAND_TEXT, ERROR, STOP, SUMMARY, TOOL, USER, Entry, Session

_QUESTION_TOOL = "request_user_input"
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_FROM_THE_USER = (*USER_KINDS, "Plan", "thread_rolled_back", "turn_aborted")
_OTHER_TOOLS = ("McpToolCall", "WebSearch", "web_search_call", "DynamicToolCall", "ImageView")
_FROM_THE_AGENT = (*AGENT_KINDS, *CALLS, *_OTHER_TOOLS, "CommandExecution", "FileChange")
_FROM_THE_CLIENT = ("compacted", "task_complete")
# A command's output is most of its record, and is not needed.
_OUTPUT_FIELDS = (b',"stdout":"', b',"aggregated_output":"')
_LONG_RECORD = 4096


def converse(session: Session, lines: Iterable[bytes], in_full: bool) -> list[Entry]:
    replay, kind_of = _Replay(session), re.compile(KIND).search
    wanted = {*_FROM_THE_USER, *((*_FROM_THE_AGENT, *_FROM_THE_CLIENT) if in_full else ())}
    for line in lines:
        match = kind_of(line, 0, KIND_REACH)
        kind = match[1].decode() if match else ""
        if kind in _OUTPUTS:
            is_wanted = bool(replay.log.awaiting_user) or (in_full and len(line) < _LONG_RECORD)
        elif kind == "message":
            is_wanted = line.find(b'"<skill>', 0, KIND_REACH) >= 0
        else:
            is_wanted = kind in wanted or (kind in CALLS and _QUESTION_TOOL.encode() in line)
        if is_wanted:
            replay.take(*unwrap(_parse_item(line) if kind == "CommandExecution" else parse(line)))
    return replay.log.entries


def _parse_item(line: bytes) -> Record:
    if len(line) > _LONG_RECORD:
        for name in _OUTPUT_FIELDS:
            start = line[: max(line.find(name, 0, _LONG_RECORD), 0)]
            if b'"command":' in start and (record := parse(start + b"}}}")):
                return record
    return parse(line)


class _Replay:
    def __init__(self, session: Session) -> None:
        self.log = Conversation(session)
        self._turns: list[int] = []
        # The last message with its kind, since some clients write each in both formats.
        self._last_message = ("", "")
        # A newer client follows a call with an item that says better what was done.
        self._call_to_replace: int | None = None

    def take(self, kind: str, body: Record) -> None:
        log = self.log
        if kind in (*USER_KINDS, *AGENT_KINDS):
            self._take_message(kind, body)
        elif kind in CALLS:
            self._take_call(string(body, "name") or kind, body)
        elif kind in _OUTPUTS:
            self._take_output(string(body, "call_id"), body.get("output"))
        elif kind == "CommandExecution":
            failed = integer(body, "exit_code") or body.get("status") == "failed"
            self._take_item(f"shell {command_line(body.get('command'))}", bool(failed))
        elif kind == "FileChange":
            files = " ".join(changed_files(body.get("changes")))
            self._take_item(f"apply_patch {files}", body.get("status", "completed") != "completed")
        elif kind in _OTHER_TOOLS:
            log.call("", string(body, "tool") or kind, body.get("arguments") or body.get("query"))
        elif kind == "Plan":
            log.propose(string(body, "text"))
        elif kind == "message":
            skill = message_text(body).removeprefix("<skill>").removesuffix("</skill>")
            log.add(COMMAND_TEXT, skill)
        elif kind == "compacted":
            log.add(SUMMARY, summary_text(body))
        elif kind == "turn_aborted":
            log.add(STOP, "The user interrupted the agent.")
        elif kind == "task_complete":
            log.add(ERROR, string(body, "error", "message"))
        elif kind == "thread_rolled_back" and (turns := count(body, "num_turns")):
            log.take_back(self._turns[-turns] if turns <= len(self._turns) else 0)
            del self._turns[-turns:]
            self._call_to_replace = None

    def _take_message(self, kind: str, body: Record) -> None:
        text = message_text(body)
        last_kind, last_text = self._last_message
        self._last_message = (kind, text)
        if text == last_text and {kind, last_kind} in (set(USER_KINDS), set(AGENT_KINDS)):
            self._last_message = ("", "")
        elif kind in AGENT_KINDS:
            self.log.agent(text)
        else:
            self._turns.append(len(self.log.entries))
            self._call_to_replace = None
            if replies := question_replies(text):
                self.log.entries += replies
            elif typed := typed_text(kind, body):
                self.log.user(typed)

    def _take_call(self, tool: str, body: Record) -> None:
        script, arguments = string(body, "input"), arguments_of(body)
        is_itemised = any(name in f"{tool} {script}" for name in ("exec_command", "apply_patch"))
        self._call_to_replace = len(self.log.entries) if is_itemised else None
        if tool == "exec" and f"tools.{_QUESTION_TOOL}(" in script:
            tool, self._call_to_replace = _QUESTION_TOOL, None
        elif tool == "apply_patch":
            script = " ".join(patched_files(script or string(arguments, "input"), "")) or script
        self.log.call(string(body, "call_id"), tool, script or arguments)

    def _take_output(self, call: str, output: object) -> None:
        text = joined_text(mapping(output).get("content", output))
        if call in self.log.awaiting_user:
            # A script prints the answers after a header of the client's.
            self.log.result(call, text[max(text.find('{"answers"'), 0) :])
        else:
            self.log.result(call, "", failed=bool(call_outcome(output)[0]))

    def _take_item(self, line: str, failed: bool) -> None:
        entries, place = self.log.entries, self._call_to_replace
        entry = (TOOL, line, "failed" if failed else "")
        if place is not None and place < len(entries) and entries[place][0] != USER:
            entries[place] = entry
        else:
            entries.append(entry)
        self._call_to_replace = None
