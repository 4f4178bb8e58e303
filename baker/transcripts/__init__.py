"""Read what agents record about their sessions, and what they tell their hooks.

Each name in `READERS` is a module or folder here that defines `READER`. An agent that is not
listed still gets checkpoints, made from its hooks' payloads alone.

Hooks import this package after every turn. It loads little but `os`, `re` and `json`, which is why
it stands apart from `baker.agents` and does without `typing` and `pathlib`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator

from baker.json_fields import Record
from baker.transcripts.event import Event, usual_start_output
from baker.transcripts.session import Entry, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from baker.transcripts.lookup import Depth, Lookup

# Gives the conversation in these lines of a session's transcript. Unless the last argument asks
# for all of it, it may leave out whatever is not the user's.
Converse = Callable[[Session, Iterable[bytes], bool], list[Entry]]


class AccountFolder:
    """How an agent chooses the folder in which it keeps its sign-in and its sessions."""

    def __init__(self, usual: str, variable: str = "", subfolder: str = "") -> None:
        self.usual = usual
        # The environment variable that selects another account, if the agent has one.
        self.variable = variable
        # What the agent adds to the variable's value.
        self.subfolder = subfolder


# Each with where its sessions are, which is then known without loading the reader.
# None is for an agent that keeps them in the project.
READERS = {
    "claude": AccountFolder("~/.claude", "CLAUDE_CONFIG_DIR"),
    "codex": AccountFolder("~/.codex", "CODEX_HOME"),
    "gemini": AccountFolder("~/.gemini", "GEMINI_CLI_HOME", ".gemini"),
    "opencode": AccountFolder("~/.local/share/opencode", "XDG_DATA_HOME", "opencode"),
    "copilot": AccountFolder("~/.copilot", "COPILOT_HOME"),
    "pi": AccountFolder("~/.pi/agent", "PI_CODING_AGENT_DIR"),
    "kimi": AccountFolder("~/.kimi-code", "KIMI_CODE_HOME"),
    "aider": None,
    "cursor": AccountFolder("~/.cursor"),
    "grok": AccountFolder("~/.grok", "GROK_HOME"),
}
# Those whose `effort.py` defines `read`, and those where it also defines `read_printed`.
COUNTED = ("claude", "codex", "gemini", "opencode", "copilot", "pi", "kimi", "grok")
PRINTING_JSON = ("gemini", "claude")


class Reader:
    """All that baker needs of one agent to read its sessions and answer its hooks."""

    def __init__(
        self,
        find: Callable[[Lookup], Iterator[Session]],
        find_named: Callable[[Lookup, str, str], Iterator[Session]],
        project_file: str = "",
        has_sent: Callable[[Event], bool] = lambda event: False,
        interpret: Callable[[Event], None] = lambda event: None,
        start_output: Callable[[str], str] = usual_start_output,
        converse: Converse | None = None,
        keeps_elsewhere: Callable[[str], bool] = lambda path: False,
    ) -> None:
        # The project's sessions, most recently active first, each read only when it is asked for.
        # Neither function gives a subagent's session or another project's.
        self.find = find
        # The session that a hook named, given its id and its transcript. Either may be empty.
        self.find_named = find_named
        # For an agent with no account: the file at the project's top that holds its sessions.
        self.project_file = project_file
        # Whether a payload is this agent's. No two readers may say yes to the same one.
        self.has_sent = has_sent
        # Adds to an event what only this agent's payloads say.
        self.interpret = interpret
        # What the start hook prints so that the agent takes in a brief.
        self.start_output = start_output
        # For transcripts in JSON Lines. Other readers fill in `Session.conversation` themselves.
        self.converse = converse
        # Whether a path outside any account is nevertheless one of this agent's transcripts.
        self.keeps_elsewhere = keeps_elsewhere


def reader_for(agent: str) -> Reader | None:
    if agent not in READERS:
        return None
    module = f"{__name__}.{agent}"
    __import__(module)
    reader: Reader = sys.modules[module].READER
    return reader


def find_sessions(agent: str, account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    """Sessions in which something was said, most recently active first.

    Each transcript that cannot be read adds "PATH: why" to `skipped`.
    """
    from baker.transcripts.lookup import THOROUGH, Lookup

    return sessions_in(Lookup(agent, account, root, THOROUGH, skipped))


def sessions_in(lookup: Lookup) -> Iterator[Session]:
    if reader := reader_for(lookup.agent):
        yield from (session for session in reader.find(lookup) if session.has_conversation)


def read_session(
    agent: str, account: str, root: str, session_id: str, path: str, depth: Depth | None = None
) -> Session | None:
    """The session that a hook named, read quickly unless a depth is given."""
    from baker.transcripts.lookup import QUICK, Lookup

    if not (reader := reader_for(agent)):
        return None
    lookup = Lookup(agent, account, root, depth or QUICK, [])
    return next(reader.find_named(lookup, session_id, path), None)


def read_event(payload: Record, named_agent: str = "") -> Event:
    """Some agents run the hooks that were written for another, so the payload decides who sent it.

    The agent that the command line names is asked first, which spares loading the other readers.
    """
    event = Event(payload, named_agent)
    if not payload:
        return event
    for agent in (named_agent, *READERS):
        if (reader := reader_for(agent)) and reader.has_sent(event):
            event.agent = agent
            break
    if reader := reader_for(event.agent):
        reader.interpret(event)
    return event
