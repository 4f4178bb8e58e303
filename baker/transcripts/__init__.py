"""Read what agents recorded about their sessions: one module per agent.

A reader module has two functions:

    find(account, root, skipped) -> Iterator[Session]
        The project's sessions in that account folder, most recently active first. Each is read
        only when it is asked for. A transcript that cannot be read adds "PATH: why" to `skipped`.
    read(account, root, session_id, path) -> Session | None
        The session that a hook named, quickly. `path` is "" or lies inside `account`.

Neither gives a subagent's session, or one recorded for a folder outside `root`.

Hooks import this package after every turn. It loads only `os`, `re` and `json`, which is why it
stands apart from `baker.agents` and does without `typing` and `pathlib`.
"""

from __future__ import annotations

import sys

from baker.transcripts.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

READERS = (
    "claude",
    "codex",
    "gemini",
    "opencode",
    "copilot",
    "pi",
    "kimi",
    "aider",
    "cursor",
    "grok",
)


def find_sessions(agent: str, account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    """Sessions in which the user said something, most recently active first."""
    name = f"{__name__}.{agent}"
    __import__(name)
    sessions: Iterator[Session] = sys.modules[name].find(account, root, skipped)
    return (session for session in sessions if session.first_request or session.messages)


def read_session(agent: str, account: str, root: str, session_id: str, path: str) -> Session | None:
    name = f"{__name__}.{agent}"
    __import__(name)
    session: Session | None = sys.modules[name].read(account, root, session_id, path)
    return session
