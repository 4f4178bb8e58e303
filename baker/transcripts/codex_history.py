"""Fill a session from the end of a Codex rollout, last record first."""

from __future__ import annotations

import os
import re

from baker.transcripts.codex_ending import Ending
from baker.transcripts.codex_plan import listed_plan, scripted_plan
from baker.transcripts.codex_records import (
    PATCH_START,
    arguments_of,
    call_outcome,
    changed_files,
    command_line,
    message_text,
    patched_files,
    summary_text,
    token_totals,
    typed_text,
    unwrap,
)
from baker.transcripts.jsonl import Tail, as_count, as_text
from baker.transcripts.session import AGENT, USER, Session
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_USER_MESSAGES, _AGENT_MESSAGES, _COMMANDS = 20, 6, 20
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell_call")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
# A line's innermost type is near its start, and looking there is far cheaper than parsing it.
_KIND, _HEAD = rb'"type": ?"(?!event_msg"|response_item"|item_completed")(\w+)"', 512
_ALWAYS_WANTED = (b"UserMessage", b"user_message", b"thread_rolled_back", b"FileChange")
_OUTPUTS = (b"function_call_output", b"custom_tool_call_output")
# An output waits, unparsed, for the call that it answers.
_WAITING_OUTPUTS, _WAITING_BYTES = 48, 6 * 1024 * 1024


class History:
    def __init__(self, session: Session, tail: Tail) -> None:
        self._session = session
        self._tail = tail
        self._ending = Ending(session)
        self._room = {USER: _USER_MESSAGES, AGENT: _AGENT_MESSAGES}
        self._last_message = ("", "")
        self._oldest_request = ""
        self._rolled_back = 0
        self._ever_rolled_back = False
        self._plan: list[tuple[str, str]] | None = None
        self._compacted = False
        self._files: dict[str, None] = {}
        self._outputs: list[bytes] = []
        self._output_bytes = 0
        # A newer client records a direct call twice: as the call, then as an item.
        self._itemised: list[str] = []
        # How long-running processes ended, which the call that started them does not say.
        self._exits: dict[str, tuple[int, str]] = {}

    def read(self) -> None:
        session, kind_of = self._session, re.compile(_KIND).search
        unwanted = set()
        for _, line in self._tail.lines():
            match = kind_of(line, 0, _HEAD)
            if not match or (kind := match[1]) in unwanted:
                continue
            if kind in _OUTPUTS:
                self._hold_output(line)
            if not self._ending.settled or self._wants(kind, line):
                self._take(self._tail.parse(line))
            elif kind not in _OUTPUTS and not kind.endswith(b"_call"):
                unwanted.add(kind)
        if self._tail.reached_start and (self._oldest_request or self._ever_rolled_back):
            # The request at the top of the file may have been rolled back.
            session.first_request = self._oldest_request
        session.messages.reverse()
        session.commands.reverse()
        session.files = list(reversed(self._files))
        session.todos = self._plan or []

    def _wants(self, kind: bytes, line: bytes) -> bool:
        session = self._session
        if kind.endswith(b"_call"):
            if line.find(b'"name":"exec"', 0, _HEAD) >= 0:
                return self._plan is None and line.find(b"update_plan") >= 0
            return (
                len(session.commands) < _COMMANDS
                or line.find(b"apply_patch", 0, _HEAD) >= 0
                or (self._plan is None and line.find(b"update_plan") >= 0)
            )
        if kind in (b"AgentMessage", b"agent_message"):
            return self._room[AGENT] > 0
        return (
            kind in _ALWAYS_WANTED
            or (kind == b"CommandExecution" and len(session.commands) < _COMMANDS)
            or (kind == b"compacted" and not self._compacted)
            or (kind == b"token_count" and not session.tokens)
            or (kind == b"turn_context" and not session.model)
        )

    def _take(self, record: dict[str, Any]) -> None:
        session = self._session
        kind, body = unwrap(record)
        if kind == "token_count":
            session.tokens = session.tokens or token_totals(body)
        elif kind == "turn_context":
            session.model = session.model or as_text(body.get("model"))
        elif kind == "thread_rolled_back":
            self._rolled_back += as_count(body.get("num_turns"))
            self._ever_rolled_back = True
        request = typed_text(kind, body)
        if request and self._is_repeat(kind, request):
            return
        if self._rolled_back:
            self._rolled_back -= kind in ("UserMessage", "user_message")
            return
        if not self._ending.settled:
            self._ending.take(kind, body, parse_time(record.get("timestamp")))
        if request:
            self._say(USER, request)
            self._oldest_request = request
        elif kind in ("AgentMessage", "agent_message"):
            if not self._is_repeat(kind, text := message_text(body)):
                self._say(AGENT, text)
        elif kind == "compacted" and not self._compacted:
            # A compaction done by the server leaves no text; an earlier one is then the latest.
            session.summary = summary_text(body)
            self._compacted = bool(session.summary)
        elif kind == "CommandExecution":
            command, code = command_line(body.get("command")), body.get("exit_code")
            self._itemised.append(command)
            output = as_text(body.get("aggregated_output"))
            self._ran(command, code if type(code) is int else None, output)
        elif kind == "FileChange" and body.get("status", "completed") == "completed":
            self._edited(changed_files(body.get("changes")))
        elif kind in _CALLS:
            self._take_call(as_text(body.get("name")) or kind, body)

    def _take_call(self, tool: str, call: dict[str, Any]) -> None:
        script, arguments = as_text(call.get("input")), arguments_of(call)
        command = command_line(arguments.get("cmd") or arguments.get("command"))
        if tool == "exec" and self._plan is None and "update_plan" in script:
            self._plan = scripted_plan(script)
        elif tool == "update_plan" and self._plan is None:
            self._plan = listed_plan(arguments.get("plan"))
        elif tool == "apply_patch" or (PATCH_START in command and "apply_patch" in command[:200]):
            folder = os.path.join(self._session.folder, as_text(arguments.get("workdir")))
            paths = patched_files(script or command or as_text(arguments.get("input")), folder)
            if any(path not in self._files for path in paths) and self._outcome(call)[0] == 0:
                self._edited(paths)
        elif tool == "write_stdin":
            code, output, _ = self._outcome(call)
            if code is not None:
                self._exits[str(arguments.get("session_id"))] = (code, output)
        elif tool in _SHELL_TOOLS and command in self._itemised:
            self._itemised.remove(command)
        elif tool in _SHELL_TOOLS:
            code, output, process = self._outcome(call)
            if process in self._exits:
                code, rest = self._exits.pop(process)
                output += rest
            self._ran(command, code, output)

    def _hold_output(self, line: bytes) -> None:
        self._outputs.append(line)
        self._output_bytes += len(line)
        while len(self._outputs) > _WAITING_OUTPUTS or self._output_bytes > _WAITING_BYTES:
            self._output_bytes -= len(self._outputs.pop(0))

    def _outcome(self, call: dict[str, Any]) -> tuple[int | None, str, str]:
        mark = f'"{as_text(call.get("call_id"))}"'.encode(errors="replace")
        for line in reversed(self._outputs):
            if line.find(mark, 0, _HEAD) >= 0:
                return call_outcome(unwrap(self._tail.parse(line))[1].get("output"))
        return None, "", ""

    def _is_repeat(self, kind: str, text: str) -> bool:
        """Whether this is the message that was just taken, in the other format."""
        last_kind, last_text = self._last_message
        repeat = (
            text == last_text and kind != last_kind and kind[0].lower() == last_kind[:1].lower()
        )
        self._last_message = ("", "") if repeat else (kind, text)
        return repeat

    def _say(self, speaker: str, text: str) -> None:
        if text and self._room[speaker]:
            self._room[speaker] -= 1
            self._session.messages.append((speaker, text))

    def _ran(self, command: str, code: int | None, output: str) -> None:
        if command and len(self._session.commands) < _COMMANDS:
            self._session.commands.append((command, code, output if code else ""))

    def _edited(self, paths: list[str]) -> None:
        self._files.update(dict.fromkeys(reversed(paths)))
