"""Walk back along the live branch of a Claude Code transcript.

A rewind deletes nothing: the next record names an earlier one as its `parentUuid`. Parallel tool
calls fork the chain too, so what lies between a record and its parent is abandoned only from the
first prompt in it. All of this is decided on bytes, since parsing a line costs ten times as much.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from baker.transcripts.jsonl import Tail

PROMPT, QUEUED, REPLY, RESULT = "prompt", "queued", "reply", "result"
# The fields that tell records apart lie within this many bytes of a line's start.
HEAD = 1536
_ROLE = (
    rb'"role": ?"(?:(?P<reply>assistant)|user"'
    rb'(?:(?P<result>, ?"content": ?\[\{"(?:tool_use_id|type": ?"tool_result))|(?P<prompt>)))'
)
# The first letters of the types user, assistant, attachment and system.
_CONVERSATION = (b"user", b"assi", b"atta", b"syst")
_LINK = rb'"parentUuid": ?(?:null|("[^"]+"))'
_SIDECHAIN = (b'"isSidechain":true', b'"isSidechain": true')
_SEARCH_WORK = 100_000
_QUEUED = b'"queued_command"'
_PROGRESS = b'"progress"'
_USER_MARKS = (b'"message":{"role":"user"', b'{"type":"queued_command"')


class Branch:
    def __init__(self, tail: Tail) -> None:
        self.reached_root = False
        self._tail = tail
        # Searches for a parent have their own budget: a broken link must not use up the walk's.
        self._scout = Tail(tail.path, tail.work)
        # Every line from this offset on has been given, or is abandoned.
        self._position: int | None = None
        self._link = re.compile(_LINK).search

    def lines(self) -> Iterator[tuple[str, bytes]]:
        """(kind, line), last first."""
        return self._live(self._tail.lines())

    def user_lines(self, work: int) -> Iterator[tuple[str, bytes]]:
        """Go on from where `lines` stopped, faster, with only prompts and tool results."""
        self._tail.work = work
        self._scout.work = work
        if self._position and not self.reached_root:
            yield from self._live(self._tail.marked_lines(self._position, _USER_MARKS))

    def _live(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[str, bytes]]:
        for offset, line in lines:
            if self._position is not None and offset >= self._position:
                continue
            self._position = offset
            if kind := kind_of(line):
                yield kind, line
            if kind == PROMPT:
                self._position = self._before_abandoned(offset, line)
                if not self._position:
                    return
        self.reached_root = self._tail.reached_start

    def _before_abandoned(self, offset: int, prompt: bytes) -> int:
        """Where the branch goes on before a prompt, or 0 if it ends there or is out of reach."""
        link = self._link(prompt, 0, HEAD)
        has_null_parent = link and not link[1]
        if not offset or (has_null_parent and b'"isCompactSummary"' not in prompt):
            self.reached_root = True
            return 0
        if not link or not link[1] or self._scout.work <= 0:
            return offset
        # `start` is the earliest prompt met on the way to the parent. From it on, all is abandoned.
        parent, start, work = link[1], offset, self._scout.work
        for earlier, line in self._scout.lines(offset):
            kind = kind_of(line)
            if _has_uuid(line, parent):
                link = self._link(line, 0, HEAD)
                # A notice or an attachment may come first after a rewind. Then go on to its parent.
                if kind or not link or not link[1] or start < offset:
                    self._tail.work -= _SEARCH_WORK + work - self._scout.work
                    self.reached_root = not start
                    return start
                parent = link[1]
            elif kind == PROMPT and self._link(line, 0, HEAD):
                start = earlier
        # Better to lose old messages than to pass on instructions that were taken back.
        return offset if self._scout.reached_start or start == offset else 0


def kind_of(line: bytes) -> str:
    """PROMPT, QUEUED, REPLY, RESULT, or "" for a record that is no part of the conversation."""
    if line.startswith(b'{"type":'):
        type_start = line[8:14].lstrip(b' "')[:4]
        if type_start not in _CONVERSATION:
            return ""
    if role := _role_pattern().search(line, 0, HEAD):
        # A subagent's progress report has one of its messages inside.
        if line.find(_PROGRESS, 0, role.start()) >= 0:
            return ""
        kind = role.lastgroup or ""
        return "" if kind == PROMPT and _is_sidechain(line) else kind
    return QUEUED if line.find(_QUEUED, 0, HEAD) >= 0 else ""


@cache
def _role_pattern() -> re.Pattern[bytes]:
    return re.compile(_ROLE)


def _has_uuid(line: bytes, uuid: bytes) -> bool:
    found = line.rfind(uuid)
    while found > 0 and not line.endswith((b'"uuid":', b'"uuid": '), 0, found):
        found = line.rfind(uuid, 0, found)
    return found > 0


def _is_sidechain(line: bytes) -> bool:
    return line.find(_SIDECHAIN[0], 0, 128) >= 0 or line.find(_SIDECHAIN[1], 0, 128) >= 0
