"""What every reader returns. Its text is raw: whoever stores or prints it redacts it first."""

from __future__ import annotations

import os
from collections.abc import Iterable

from baker.json_fields import string

USER, AGENT = "user", "agent"
# How a session ended. INTERRUPTED is any stop in mid-turn: Esc, an error, a kill, or still running.
FINISHED, INTERRUPTED, LIMIT = "finished", "interrupted", "limit"
PENDING, IN_PROGRESS, COMPLETED = "pending", "in_progress", "completed"
# How much of a long session a reader returns.
MESSAGES_KEPT = {USER: 20, AGENT: 6}
COMMANDS_KEPT = 20

_TODO_STATES = {"in_progress": IN_PROGRESS, "completed": COMPLETED, "done": COMPLETED}
_DROPPED_TODO_STATES = ("cancelled", "deleted")


class Session:
    def __init__(self, agent: str, account: str, session_id: str, folder: str, path: str) -> None:
        self.agent = agent
        self.account = account
        self.id = session_id
        # Where the agent was started, and the transcript that was read.
        self.folder = folder
        self.path = path
        # Seconds since the epoch. `updated` is the time of the last conversation record.
        self.started = 0.0
        self.updated = 0.0
        self.model = ""
        self.first_request = ""
        # (USER or AGENT, text), oldest first. Only what the person typed and the agent said.
        self.messages: list[tuple[str, str]] = []
        # The latest compaction summary.
        self.summary = ""
        # (PENDING, IN_PROGRESS or COMPLETED, text).
        self.todos: list[tuple[str, str]] = []
        # Edited files, each once, oldest first; absolute, or relative to `folder`.
        self.files: list[str] = []
        # (command line, exit code or None when unknown, output), oldest first.
        self.commands: list[tuple[str, int | None, str]] = []
        # "input", "output" and "cached", over the records that were read.
        self.tokens: dict[str, int] = {}
        self.ending = FINISHED
        # The client's own words about a limit or an error.
        self.ending_detail = ""
        self.resets_at: float | None = None
        # Such a limit ends the session, but the account can go on with another model.
        self.limit_is_on_one_model = False
        # The id of the brief that this session was started with. Readers leave it empty.
        self.continues = ""

    @property
    def has_conversation(self) -> bool:
        return bool(self.first_request or self.messages)


def todo_list(entries: Iterable[object], text_key: str) -> list[tuple[str, str]]:
    """`Session.todos`, from a client's list of objects that each have a `status`."""
    return [
        (_TODO_STATES.get(string(entry, "status"), PENDING), text)
        for entry in entries
        if (text := string(entry, text_key)) and string(entry, "status") not in _DROPPED_TODO_STATES
    ]


def last_messages(messages: list[tuple[str, str]], counts: dict[str, int]) -> list[tuple[str, str]]:
    """The last few that each speaker said, oldest first."""
    room, kept = dict(counts), []
    for role, text in reversed(messages):
        if room.get(role) and text.strip():
            room[role] -= 1
            kept.append((role, text))
    return kept[::-1]


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
