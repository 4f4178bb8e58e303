"""Boil a conversation, told from oldest to newest, down to a `Session`."""

from __future__ import annotations

import re

from baker.transcripts.jsonl import lines_forward, parse
from baker.transcripts.session import (
    AGENT,
    COMPLETED,
    FINISHED,
    IN_PROGRESS,
    INTERRUPTED,
    LIMIT,
    PENDING,
    USER,
    Session,
)
from baker.transcripts.sources import THOROUGH, last_records, string
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from baker.transcripts.sources import Depth, Record

_MESSAGES_KEPT = {USER: 20, AGENT: 6}
_COMMANDS_KEPT = 20
# The second is for a session that opens with a long system prompt.
_HEAD_BUDGETS = (48 * 1024, 1024 * 1024)
_TODO_STATES = {"in_progress": IN_PROGRESS, "completed": COMPLETED, "done": COMPLETED}
_LIMIT_WORDS = (
    r"(?i)\b429\b|quota|(?:rate|usage)[ _-]?limit|too many requests|resource.exhausted"
    r"|exhausted your|credit balance|insufficient (?:balance|credits)|(?:usage|balance).exhausted"
)
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|d|h|m|s)[a-z]*"
_WAIT = rf"(?:retry|try again|resets?)[ -](?:in|after):? ~?((?:{_SPAN},? ?(?:and )?)+)"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


class Digest:
    def __init__(self, session: Session) -> None:
        self.session = session
        # Calls that await a result: a command's place in the list, or the file being edited.
        self._commands: dict[str, int] = {}
        self._edits: dict[str, str] = {}
        self._files: dict[str, None] = {}

    def at(self, time: object) -> None:
        self.session.updated = parse_time(time) or self.session.updated

    def user(self, text: str) -> None:
        if text := text.strip():
            self.session.first_request = self.session.first_request or text
            # A prompt sent again after a failure is still one instruction.
            if self.session.messages[-1:] != [(USER, text)]:
                self.session.messages.append((USER, text))
            self.working()

    def agent(self, text: str) -> None:
        if text := text.strip():
            self.session.messages.append((AGENT, text))

    def model(self, name: str) -> None:
        self.session.model = name or self.session.model

    def summary(self, text: str) -> None:
        self.session.summary = text.strip() or self.session.summary

    def todos(self, entries: Iterable[object], text_key: str) -> None:
        self.session.todos = [
            (_TODO_STATES.get(string(entry, "status"), PENDING), string(entry, text_key))
            for entry in entries
            if string(entry, text_key) and string(entry, "status") != "cancelled"
        ]

    def tokens(self, sent: int | None, received: int | None, cached: int | None) -> None:
        if sent or received or cached:
            totals = self.session.tokens
            for name, count in (("input", sent), ("output", received), ("cached", cached)):
                totals[name] = totals.get(name, 0) + (count or 0)

    def edited(self, path: str) -> None:
        if path:
            self._files[path] = None

    def edit_call(self, call: str, path: str) -> None:
        self._edits[call] = path

    def command_call(self, call: str, command: str) -> None:
        if command:
            self._commands[call] = len(self.session.commands)
            self.session.commands.append((command, None, ""))

    def result(self, call: str, failed: bool, code: int | None = None, output: str = "") -> None:
        path = self._edits.pop(call, "")
        if not failed:
            self.edited(path)
        if (place := self._commands.pop(call, None)) is not None:
            commands = self.session.commands
            commands[place] = (commands[place][0], code, output.rstrip() if failed or code else "")

    def working(self) -> None:
        self._end(INTERRUPTED)

    def finished(self) -> None:
        self._end(FINISHED)

    def failed(self, detail: str, limit: bool = False, wait: float | None = None) -> None:
        """The turn ended in an error. `wait` counts from the time last given to `at`."""
        limit = limit or bool(re.search(_LIMIT_WORDS, detail))
        self._end(LIMIT if limit else INTERRUPTED, detail.strip())
        if limit and self.session.updated and (wait := wait or _stated_wait(detail)):
            self.session.resets_at = self.session.updated + wait

    def _end(self, ending: str, detail: str = "") -> None:
        session = self.session
        session.ending, session.ending_detail, session.resets_at = ending, detail, None

    def close(self) -> Session:
        session, room, kept = self.session, dict(_MESSAGES_KEPT), []
        for role, text in reversed(session.messages):
            if room[role]:
                room[role] -= 1
                kept.append((role, text))
        session.messages = kept[::-1]
        session.commands = session.commands[-_COMMANDS_KEPT:]
        session.files = list(self._files)
        session.updated = session.updated or session.started
        return session


def digest_file(
    session: Session,
    depth: Depth,
    replay: Callable[[Digest, list[Record]], None],
    skim: Callable[[bytes], Record | None],
) -> Session:
    """Fill a session from the end of its JSON Lines file, and its first request from the start."""
    records, whole = last_records(session.path, depth, skim)
    digest = Digest(session)
    replay(digest, records)
    if depth == THOROUGH and not whole and not session.first_request:
        # The last instruction is worth a longer search, though not on a hook's path.
        session.messages, session.commands, session.tokens = [], [], {}
        return digest_file(session, (depth[0], depth[1] * 5), replay, skim)
    for budget in () if whole else _HEAD_BUDGETS:
        head = [parse(line) for line in lines_forward(session.path, budget)]
        if request := first_request(head, replay):
            session.first_request = request
            break
    return digest.close()


def first_request(head: list[Record], replay: Callable[[Digest, list[Record]], None]) -> str:
    digest = Digest(Session("", "", "", "", ""))
    replay(digest, head)
    return digest.session.first_request


def split_exit_code(output: str, last_line: str) -> tuple[int | None, str]:
    """Take off the line that a client adds to output; its pattern captures the exit code."""
    rest, _, line = output.rstrip().rpartition("\n")
    match = re.fullmatch(last_line, line)
    return (int(match[1]), rest) if match else (None, output)


def without_blocks(text: str, *tags: str) -> str:
    """Remove the tagged blocks that a client puts before or after what the user typed."""
    while True:
        before = text = text.strip()
        for tag in tags:
            opening, closing = (f"<{tag}>", f"<{tag} "), f"</{tag}>"
            if text.startswith(opening) and closing in text:
                text = text.partition(closing)[2]
            elif text.endswith(closing) and (start := max(map(text.rfind, opening))) >= 0:
                text = text[:start]
        if text == before:
            return text


def _stated_wait(detail: str) -> float:
    match = re.search(_WAIT, detail.lower())
    spans = re.findall(_SPAN, match[1]) if match else []
    return sum(float(count) * _SECONDS[unit] for count, unit in spans)
