"""Fill a `Session` from a conversation that a reader replays, oldest record first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from baker.json_fields import Record, field, items, parse, string
from baker.transcripts import Converse
from baker.transcripts.conversation import Conversation
from baker.transcripts.jsonl import Tail, lines_forward
from baker.transcripts.limits import is_limit, reset_time
from baker.transcripts.lookup import THOROUGH, Depth
from baker.transcripts.session import (
    AGENT,
    COMMANDS_KEPT,
    ERROR,
    FINISHED,
    INTERRUPTED,
    LIMIT,
    MESSAGES_KEPT,
    STOP,
    SUMMARY,
    USER,
    Entry,
    Session,
    command_run,
    last_messages,
    todo_list,
)
from baker.transcripts.times import parse_time

# No record counts for more bytes than this, so that one cannot use up what is read in full.
LARGEST_SHARE = 64 * 1024
# Short lines are slower to read than their bytes suggest.
_LINE_COST = 200
# In the units of `Tail`.
_WORK_PER_BYTE = 3
_WORK_PER_RECORD = 16_000
# The second is for a session that opens with a long system prompt.
_HEAD_BUDGETS = (48 * 1024, 1024 * 1024)
_LONG_RECORD, _MARK_REACH = 4096, 300
# Found in the records of questions, answers, plans and refusals, whatever the client.
_DECISION_MARKS = (b"uestion", b"answer", b"ask_user", b"Plan", b"plan", b"User ", b"rejected")

# Tells a digest what happened in these records, which are in order.
Replay = Callable[["Digest", list[Record]], None]
# Parses a line only if it may matter far back in a session, as the user's words do.
Skim = Callable[[bytes], Record | None]


class Digest:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.conversation = Conversation(session)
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
                self.conversation.user(text)
            self.session.commands_since_user = 0
            self.working()

    def agent(self, text: str) -> None:
        if text := text.strip():
            self.session.messages.append((AGENT, text))
            self.conversation.agent(text)

    def model(self, name: str) -> None:
        self.session.model = name or self.session.model

    def summary(self, text: str) -> None:
        self.session.summary = text.strip() or self.session.summary
        self.conversation.add(SUMMARY, text)

    def todos(self, entries: Iterable[object], text_key: str) -> None:
        self.session.todos = todo_list(entries, text_key)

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
            if self.session.commands_since_user is not None:
                self.session.commands_since_user += 1

    def result(self, call: str, failed: bool, code: int | None = None, output: str = "") -> None:
        path = self._edits.pop(call, "")
        if not failed:
            self.edited(path)
        if (place := self._commands.pop(call, None)) is not None:
            commands = self.session.commands
            output = output.rstrip() if failed or code is not None else ""
            commands[place] = command_run(commands[place][0], code, output)

    def working(self) -> None:
        self._end(INTERRUPTED)

    def finished(self) -> None:
        self._end(FINISHED)

    def failed(
        self, message: str, kind: str = "", status: int | None = None, wait: float | None = None
    ) -> None:
        """The turn ended in an error. `wait` counts from the time last given to `at`."""
        at_limit = is_limit(message, kind, status)
        self._end(LIMIT if at_limit else INTERRUPTED, message.strip())
        self.conversation.add(ERROR, message)
        if at_limit and (now := self.session.updated):
            self.session.resets_at = now + wait if wait else reset_time(message, now)

    def cancelled(self) -> None:
        """People cancel a turn that is stuck at a limit, and it is still at that limit."""
        self.conversation.add(STOP, "The user interrupted the agent.")
        if self.session.ending != LIMIT:
            self.working()

    def _end(self, ending: str, detail: str = "") -> None:
        session = self.session
        session.ending, session.ending_detail, session.resets_at = ending, detail, None

    def close(self) -> Session:
        session = self.session
        session.messages = last_messages(session.messages, MESSAGES_KEPT)
        session.commands = session.commands[-COMMANDS_KEPT:]
        session.files = list(self._files)
        session.conversation = self.conversation.entries
        session.updated = session.updated or session.started
        return session


def digest_file(session: Session, depth: Depth, replay: Replay, skim: Skim) -> Session:
    """Fill a session from the end of its JSON Lines file, and its first request from the start."""
    records, whole = _last_records(session.path, depth, skim)
    digest = Digest(session)
    replay(digest, records)
    if depth is THOROUGH and not whole and not session.first_request:
        # The last instruction is worth a longer search, though not on a hook's path.
        session.messages, session.commands, session.tokens = [], [], {}
        return digest_file(session, Depth(depth.in_full, depth.skimmed * 5), replay, skim)
    for budget in () if whole else _HEAD_BUDGETS:
        head = [parse(line) for line in lines_forward(session.path, budget)]
        if request := first_request(head, replay):
            session.first_request = request
            break
    return digest.close()


def converser(replay: Replay, skim: Skim, bulky: tuple[bytes, ...]) -> Converse:
    """`bulky` are marks near the start of records that hold no words, such as tools' output."""

    def parse_if_needed(line: bytes, in_full: bool) -> Record | None:
        is_bulky = len(line) > _LONG_RECORD and any(mark in line[:_MARK_REACH] for mark in bulky)
        opening = line[:_LONG_RECORD]
        if (in_full and not is_bulky) or any(mark in opening for mark in _DECISION_MARKS):
            return parse(line)
        return skim(line)

    def converse(session: Session, lines: Iterable[bytes], in_full: bool) -> list[Entry]:
        digest = Digest(Session("", session.account, "", session.folder, session.path))
        replay(digest, [record for line in lines if (record := parse_if_needed(line, in_full))])
        return digest.conversation.entries

    return converse


def first_request(head: list[Record], replay: Replay) -> str:
    digest = Digest(Session("", "", "", "", ""))
    replay(digest, head)
    return digest.session.first_request


def prose(content: object) -> str:
    """The text of content that is a string or a list of blocks, without the model's thoughts."""
    if isinstance(content, str):
        return content
    return "\n".join(
        text
        for block in items(content)
        if (text := string(block, "text"))
        and field(block, "type") in (None, "text")
        and not field(block, "thought")
    )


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


def _last_records(path: str, depth: Depth, skim: Skim) -> tuple[list[Record], bool]:
    """The records at the end, oldest first, and whether they reach back to the start."""
    in_full, skimmed = depth.in_full, depth.skimmed
    records, tail = [], Tail(path, skimmed * _WORK_PER_BYTE)
    for _, line in tail.lines():
        record = parse(line) if in_full > 0 else skim(line)
        if record:
            records.append(record)
            tail.work -= _WORK_PER_RECORD
        if in_full > 0:
            in_full -= _LINE_COST + min(len(line), LARGEST_SHARE)
        skimmed -= len(line)
        if skimmed < 0:
            break
    return records[::-1], tail.reached_start
