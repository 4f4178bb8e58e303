"""Walk back along the live branch of a Claude Code transcript.

A rewind deletes nothing: the next record names an earlier one as its `parentUuid`. Parallel tool
calls fork the chain too, so what lies between a record and its parent is abandoned only from the
first prompt in it. All of this is decided on bytes, since parsing a line costs ten times as much.
"""

from __future__ import annotations

import re

from baker.transcripts.jsonl import Tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PROMPT, QUEUED, REPLY, RESULT = "prompt", "queued", "reply", "result"
# What tells records apart comes before their content.
HEAD = 1536
_ROLE = (
    rb'"role": ?"(?:(?P<reply>assistant)|user"'
    rb'(?:(?P<result>, ?"content": ?\[\{"(?:tool_use_id|type": ?"tool_result))|(?P<prompt>)))'
)
_CONVERSATION = (b"user", b"assi", b"atta", b"syst")
_SIDECHAIN = (b'"isSidechain":true', b'"isSidechain": true')


class Branch:
    def __init__(self, tail: Tail) -> None:
        self.reached_root = False
        self._tail = tail
        # Searches for a parent have their own budget: a broken link must not use up the walk's.
        self._scout = Tail(tail.path, tail.work)
        self._role = re.compile(_ROLE).search
        self._link = re.compile(rb'"parentUuid": ?(?:null|("[^"]+"))').search

    def lines(self) -> Iterator[tuple[str, bytes]]:
        """(kind, line), last first."""
        parent, child_kind = b"", ""
        abandoned_from: int | None = None
        for offset, line in self._tail.lines():
            if abandoned_from is not None and offset >= abandoned_from:
                continue
            if line.startswith(b'{"type":') and line[8:14].lstrip(b' "')[:4] not in _CONVERSATION:
                continue
            if parent and not _has_uuid(line, parent):
                end = offset + len(line)
                abandoned_from = self._branch_start(end, parent, child_kind)
                if not abandoned_from:
                    return
                if abandoned_from < end:
                    parent = b""
                    continue
            parent = b""
            role = self._role(line, 0, HEAD)
            kind = (role.lastgroup or "") if role else ""
            if kind in (REPLY, RESULT):
                yield kind, line
                continue
            link = self._link(line, 0, HEAD)
            if _is_sidechain(line):
                continue
            if kind or line.find(b'"queued_command"', 0, HEAD) >= 0:
                yield kind or QUEUED, line
            if link and link[1]:
                parent, child_kind = link[1], kind
            elif link and kind == PROMPT and b'"isCompactSummary"' not in line:
                self.reached_root = True
                return
        self.reached_root = self._tail.reached_start

    def _branch_start(self, end: int, parent: bytes, child_kind: str) -> int:
        """Where the abandoned lines before `end` begin: `end` for none, 0 when out of reach."""
        if self._scout.work <= 0:
            return end
        start = end
        for offset, line in self._scout.lines(end):
            if _has_uuid(line, parent):
                return start
            role = self._role(line, 0, HEAD)
            if role and role.lastgroup == PROMPT and _starts_turn(line):
                start = offset
        # Better to lose old messages than to pass on instructions that were taken back.
        return 0 if child_kind == PROMPT and not self._scout.reached_start else end


def _has_uuid(line: bytes, uuid: bytes) -> bool:
    found = line.rfind(uuid)
    while found > 0 and not line.endswith((b'"uuid":', b'"uuid": '), 0, found):
        found = line.rfind(uuid, 0, found)
    return found > 0


def _starts_turn(line: bytes) -> bool:
    return line.find(b'"parentUuid"', 0, HEAD) >= 0 and not _is_sidechain(line)


def _is_sidechain(line: bytes) -> bool:
    return line.find(_SIDECHAIN[0], 0, 128) >= 0 or line.find(_SIDECHAIN[1], 0, 128) >= 0
