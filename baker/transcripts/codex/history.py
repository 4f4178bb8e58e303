"""Fill a session from the end of a Codex rollout, last record first."""

from __future__ import annotations

import os
import re

from baker.json_fields import Record, count, integer, string
from baker.transcripts.backward_digest import BackwardDigest
from baker.transcripts.codex.ending import Ending
from baker.transcripts.codex.plan import listed_plan, scripted_plan
from baker.transcripts.codex.records import (
    AGENT_KINDS,
    CALLS,
    KIND,
    KIND_REACH,
    PATCH_START,
    USER_KINDS,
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
from baker.transcripts.jsonl import Tail
from baker.transcripts.session import AGENT, Session, command_run
from baker.transcripts.times import parse_time

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell_call")
_ALWAYS_WANTED = (b"UserMessage", b"user_message", b"thread_rolled_back", b"FileChange")
_OUTPUTS = (b"function_call_output", b"custom_tool_call_output")


class History(BackwardDigest):
    def __init__(self, session: Session, tail: Tail) -> None:
        super().__init__(session, tail)
        self._ending = Ending(session)
        self._last_message = ("", "")
        self._turns_to_skip = 0
        self._ever_rolled_back = False
        self._plan: list[tuple[str, str]] | None = None
        self._compacted = False
        # A newer client records a direct call twice: as the call, then as an item.
        self._itemised: list[str] = []
        # How long-running processes ended, which the call that started them does not say.
        self._exits: dict[str, tuple[int, str]] = {}

    def read(self, *, only_ending: bool = False) -> None:
        session, kind_of = self.session, re.compile(KIND).search
        # Kinds of record that have nothing more to give.
        unwanted = set()
        for _, line in self.tail.lines():
            if only_ending and self._ending.settled:
                break
            match = kind_of(line, 0, KIND_REACH)
            if not match or (kind := match[1]) in unwanted:
                continue
            if kind in _OUTPUTS:
                self.hold_result(line)
            if not self._ending.settled or self._wants(kind, line):
                self._take(self.tail.parse(line))
            elif kind not in _OUTPUTS and not kind.endswith(b"_call"):
                unwanted.add(kind)
        if self.tail.reached_start and (self.oldest_request or self._ever_rolled_back):
            # The request at the top of the file may have been rolled back.
            session.first_request = self.oldest_request
        self.close()
        session.todos = self._plan or []

    def _wants(self, kind: bytes, line: bytes) -> bool:
        """Whether the line may hold something that is still missing."""
        session = self.session
        if kind.endswith(b"_call"):
            if line.find(b'"name":"exec"', 0, KIND_REACH) >= 0:
                return self._plan is None and line.find(b"update_plan") >= 0
            return (
                self.wants_commands()
                or line.find(b"apply_patch", 0, KIND_REACH) >= 0
                or (self._plan is None and line.find(b"update_plan") >= 0)
            )
        if kind in (b"AgentMessage", b"agent_message"):
            return self.room[AGENT] > 0
        return (
            kind in _ALWAYS_WANTED
            or (kind == b"CommandExecution" and self.wants_commands())
            or (kind == b"compacted" and not self._compacted)
            or (kind == b"token_count" and not session.tokens)
            or (kind == b"turn_context" and not session.model)
        )

    def _take(self, record: Record) -> None:
        session = self.session
        kind, body = unwrap(record)
        if kind == "token_count":
            session.tokens = session.tokens or token_totals(body)
        elif kind == "turn_context":
            session.model = session.model or string(body, "model")
            session.last_folder = session.last_folder or string(body, "cwd")
        elif kind == "thread_rolled_back":
            self._turns_to_skip += count(body, "num_turns")
            self._ever_rolled_back = True
        request = typed_text(kind, body)
        if request and self._is_repeat(kind, request):
            return
        if self._turns_to_skip:
            if kind in USER_KINDS:
                self._turns_to_skip -= 1
            return
        if not self._ending.settled:
            self._ending.take(kind, body, parse_time(record.get("timestamp")))
        if request:
            self.request(request)
        elif kind in AGENT_KINDS:
            if not self._is_repeat(kind, text := message_text(body)):
                self.say(AGENT, text)
        elif kind == "compacted" and not self._compacted:
            # A compaction done by the server leaves no text; an earlier one is then the latest.
            session.summary = summary_text(body)
            self._compacted = bool(session.summary)
        elif kind == "CommandExecution":
            command = command_line(body.get("command"))
            self._itemised.append(command)
            self._ran(command, integer(body, "exit_code"), string(body, "aggregated_output"))
        elif kind == "FileChange" and body.get("status", "completed") == "completed":
            self._edited_all(changed_files(body.get("changes")))
        elif kind in CALLS:
            self._take_call(string(body, "name") or kind, body)

    def _take_call(self, tool: str, call: Record) -> None:
        script, arguments = string(call, "input"), arguments_of(call)
        command = command_line(arguments.get("cmd") or arguments.get("command"))
        if tool == "exec" and self._plan is None and "update_plan" in script:
            self._plan = scripted_plan(script)
        elif tool == "update_plan" and self._plan is None:
            self._plan = listed_plan(arguments.get("plan"))
        elif tool == "apply_patch" or (PATCH_START in command and "apply_patch" in command[:200]):
            folder = os.path.join(self.session.folder, string(arguments, "workdir"))
            paths = patched_files(script or command or string(arguments, "input"), folder)
            if any(path not in self.files for path in paths) and self._outcome(call)[0] == 0:
                self._edited_all(paths)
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

    def _outcome(self, call: Record) -> tuple[int | None, str, str]:
        mark = f'"{string(call, "call_id")}"'.encode(errors="replace")
        for line in reversed(self.held_results):
            if line.find(mark, 0, KIND_REACH) >= 0:
                return call_outcome(unwrap(self.tail.parse(line))[1].get("output"))
        return None, "", ""

    def _is_repeat(self, kind: str, text: str) -> bool:
        """Whether this is the message that was just taken, in the other format."""
        last_kind, last_text = self._last_message
        repeat = text == last_text and {kind, last_kind} in (set(USER_KINDS), set(AGENT_KINDS))
        self._last_message = ("", "") if repeat else (kind, text)
        return repeat

    def _ran(self, command: str, code: int | None, output: str) -> None:
        if command and self.wants_commands():
            self.session.commands.append(command_run(command, code, "" if code is None else output))

    def _edited_all(self, paths: list[str]) -> None:
        for path in reversed(paths):
            self.edited(path)
