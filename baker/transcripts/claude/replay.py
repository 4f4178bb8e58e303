"""Replay a Claude Code transcript from first record to last, for its conversation."""

from __future__ import annotations

from collections.abc import Iterable

from baker.json_fields import Record, field, mappings, parse, string
from baker.transcripts.claude.branch import HEAD, PROMPT, QUEUED, REPLY, RESULT, kind_of
from baker.transcripts.claude.records import (
    INTERRUPTION,
    command_in,
    content_of,
    own_words,
    queued_words,
    summary_text,
    texts,
    typed_text,
)
from baker.transcripts.conversation import Conversation
from baker.transcripts.session import (
    COMMAND_TEXT,
    ERROR,
    NOTICE,
    STAND_IN,
    STOP,
    SUMMARY,
    TOOL,
    USER,
    Entry,
    Session,
)

_DIALOGS = (b'"AskUserQuestion"', b'"ExitPlanMode"')
# Text that follows a result in its record. The user can add some while approving a call.
_REMARK = b'},{"type":"text"'
_CLIENT_REMARKS = ("Tool loaded.",)


def converse(session: Session, lines: Iterable[bytes], in_full: bool) -> list[Entry]:
    replay = _Replay(session, in_full)
    for line in lines:
        replay.take(line)
    return replay.close()


class _Replay:
    def __init__(self, session: Session, in_full: bool) -> None:
        self._log = Conversation(session)
        self._in_full = in_full
        # For each record that has a child: how many entries there were before the first one.
        self._forks: dict[bytes, int] = {}
        self._prompts: list[int] = []
        # The slash command in the last prompt, which the next record may spell out.
        self._command = ""
        # What was typed in mid-turn and has not reached the model yet, and what last did.
        self._queue: list[str] = []
        self._delivered: list[str] = []

    def take(self, line: bytes) -> None:
        kind = kind_of(line)
        if line.startswith(b'{"type":') and b'"queue-operation"' in line[:32]:
            self._take_queue_operation(parse(line))
        self._follow_link(kind, line)
        if kind == REPLY:
            self._command = ""
            if self._in_full or any(line.find(name, 0, HEAD) >= 0 for name in _DIALOGS):
                self._take_reply(parse(line))
        elif kind == RESULT:
            if self._log.awaiting_user or self._may_matter(line):
                self._take_results(parse(line))
        elif kind == PROMPT:
            self._take_prompt(parse(line))
        elif kind == QUEUED:
            text = typed_text(parse(line))
            if text not in self._delivered:
                self._take_queued(text)

    def close(self) -> list[Entry]:
        for text in self._queue:
            self._log.add(USER, queued_words(text))
        return self._log.entries

    def _follow_link(self, kind: str, line: bytes) -> None:
        """A prompt whose parent already has a child is a rewind. `branch.py` says more."""
        parent = _value_after(line, line.find(b'"parentUuid":', 0, HEAD))
        if not parent or (parent == b"null" and kind != PROMPT):
            return
        size = len(self._log.entries)
        is_root = parent == b"null" and b'"isCompactSummary"' not in line
        fork = 0 if is_root else self._forks.setdefault(parent, size)
        if fork >= size:
            return
        if kind == PROMPT and self._prompts and self._prompts[-1] >= fork:
            while self._prompts and self._prompts[-1] >= fork:
                size = self._prompts.pop()
            self._log.take_back(size)
            self._forks = {key: place for key, place in self._forks.items() if place <= size}
        elif not kind:
            # A notice may come first after a rewind, and the prompt is then its child.
            self._forks[_value_after(line, line.rfind(b'"uuid":'))] = fork

    def _may_matter(self, result: bytes) -> bool:
        """Most results are long and say nothing of the user, so they are never parsed."""
        if not self._in_full:
            return result.find(b"he user said:", 0, HEAD) >= 0
        flag = result.find(b'"is_error":')
        return (flag >= 0 and b"true" in result[flag : flag + 16]) or _REMARK in result

    def _take_reply(self, record: Record) -> None:
        if record.get("type") != "assistant" or record.get("isSidechain") is True:
            return
        content = content_of(record)
        text = "\n".join(texts(content))
        if record.get("isApiErrorMessage"):
            self._log.add(ERROR, text)
        elif field(record, "message", "model") == "<synthetic>":
            self._log.add(STAND_IN, text)
        elif text:
            self._log.agent(text)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                self._log.call(string(block, "id"), string(block, "name"), block.get("input"))

    def _take_results(self, record: Record) -> None:
        if record.get("type") != "user" or record.get("isSidechain") is True:
            return
        for block in mappings(content_of(record)):
            if call := string(block, "tool_use_id"):
                output, failed = "\n".join(texts(block.get("content"))), bool(block.get("is_error"))
                self._log.result(call, output, record.get("toolUseResult"), failed)
            elif (remark := own_words(string(block, "text"))) not in _CLIENT_REMARKS:
                self._log.add(USER, remark)

    def _take_prompt(self, record: Record) -> None:
        log, content = self._log, content_of(record)
        if record.get("type") != "user" or record.get("isSidechain") is True:
            return
        if any("tool_use_id" in block for block in mappings(content)):
            self._take_results(record)
            return
        self._prompts.append(len(log.entries))
        text, command = "\n".join(texts(content)).strip(), self._command
        self._command = command_in(text)
        if record.get("isCompactSummary"):
            log.add(SUMMARY, summary_text(record))
        elif typed := typed_text(record):
            self._queue = [queued for queued in self._queue if queued_words(queued) != typed]
            self._delivered = []
            log.user(typed)
        elif record.get("isMeta"):
            if command and not text.startswith(("<local-command-", "Caveat: ")):
                if log.entries[-1:] != [(USER, command, "")]:
                    log.add(USER, command)
                log.add(COMMAND_TEXT, text)
        elif text.startswith(INTERRUPTION):
            log.add(STOP, "The user interrupted the agent.")
        elif text.startswith("<bash-input>"):
            typed = text.removeprefix("<bash-input>").removesuffix("</bash-input>")
            log.add(TOOL, typed, "run by the user")
        elif not text.startswith("<"):
            log.add(NOTICE, text)

    def _take_queue_operation(self, record: Record) -> None:
        """Older clients keep nothing else of a message that was typed in mid-turn."""
        operation, text = record.get("operation"), "\n".join(texts(record.get("content")))
        if operation == "enqueue":
            self._queue.append(text)
        elif operation == "popAll":
            # The user took them back to edit them.
            self._queue.clear()
        elif self._queue:
            text = self._queue.pop(self._queue.index(text) if text in self._queue else 0)
            # After "dequeue" it follows as a prompt of its own.
            if operation == "remove" and queued_words(text) not in self._delivered:
                self._take_queued(queued_words(text))

    def _take_queued(self, text: str) -> None:
        self._queue = [queued for queued in self._queue if queued_words(queued) != text]
        self._delivered.append(text)
        self._log.add(USER, text)


def _value_after(line: bytes, key: int) -> bytes:
    """The short string or null that follows the key at this place."""
    if key < 0:
        return b""
    return line[key : key + 80].partition(b":")[2].partition(b",")[0].strip(b' "}\r\n')
