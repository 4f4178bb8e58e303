"""The agents that `baker run` goes through, and which of them is next."""

import os
import shlex
import time
from typing import NamedTuple

from baker.agents import AGENTS, agent_named
from baker.continuity.launch import Target, target_for
from baker.errors import UsageError
from baker.limits import pauses
from baker.transcripts.session import Session

FIRST, SECOND = list(AGENTS)[:2]
EXAMPLE_SETTING = f'fallback = ["{FIRST}", "{SECOND}"]'


class Entry(NamedTuple):
    target: Target
    arguments: tuple[str, ...] = ()


def parse_entry(text: str) -> Entry:
    """AGENT or AGENT=ACCOUNT, then any arguments for it, all in one text."""
    name, _, folder = text.strip().partition("=")
    if name.strip().isalnum() and os.path.isdir(os.path.expanduser(folder.strip())):
        # The shell has already taken the quotes from a folder with a space in its name.
        return Entry(target_for(agent_named(name.strip()).name, folder.strip()))
    try:
        first, *arguments = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError:
        remedy = "Write AGENT or AGENT=FOLDER, then any arguments, and close every quote."
        raise UsageError(f"cannot read the agent '{text}'", remedy) from None
    name, has_account, folder = first.partition("=")
    if has_account and not folder:
        raise UsageError(f"'{first}' names no account", f"Write {name}=FOLDER, or just {name}.")
    if arguments and arguments[0].strip(",") in AGENTS:
        remedy = f"Give each its own quotes, as in {EXAMPLE_SETTING}."
        raise UsageError(f"'{text}' names several agents", remedy)
    account = os.path.expandvars(folder) if has_account else None
    return Entry(target_for(agent_named(name).name, account), tuple(arguments))


class Lineup:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = list(dict.fromkeys(entries))
        self._next = 0
        # A limit on one model leaves the account open, but the same command would meet it again.
        self._model_limits: dict[Entry, float] = {}
        # Entries that cannot be left open for the user to choose another model in.
        self._exit_at_limit: set[Entry] = set()

    def note_limit(self, entry: Entry, session: Session, *, has_exited: bool) -> None:
        self._next = self.entries.index(entry) + 1
        until = pauses.end_of_limit(session)
        if session.limit_is_on_one_model:
            self._model_limits[entry] = until
            if has_exited:
                self._exit_at_limit.add(entry)
        elif until > time.time():
            pauses.pause(entry.target.key, pauses.AT_LIMIT, until)

    def choose(self) -> Entry | None:
        """The next that can work, going round the list. One with all its models comes first."""
        in_turn = self.entries[self._next :] + self.entries[: self._next]
        usable = [entry for entry in in_turn if self.free_at(entry) <= time.time()]
        return min(usable, key=self._lacks_a_model, default=None)

    def has_other_than(self, current: Entry) -> bool:
        others = (entry for entry in self.entries if entry != current)
        return any(not (each.target.pause() or self._lacks_a_model(each)) for each in others)

    def free_at(self, entry: Entry) -> float:
        pause = entry.target.pause()
        model_reset = self._model_limits[entry] if entry in self._exit_at_limit else 0
        return max(pause.until if pause else 0, model_reset)

    def _lacks_a_model(self, entry: Entry) -> bool:
        return self._model_limits.get(entry, 0) > time.time()
