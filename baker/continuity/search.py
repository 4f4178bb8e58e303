"""Find the session that worked on the project last, in transcripts and in checkpoints."""

from collections.abc import Sequence
from typing import NamedTuple

from baker.continuity.checkpoints import stored_checkpoints
from baker.continuity.repository import came_with_clone
from baker.continuity.stored_session import add_what_hooks_saw, load_session, scrub
from baker.errors import BakerError
from baker.private_files import CHECKPOINTS
from baker.transcripts import READERS, find_sessions
from baker.transcripts.accounts import all_accounts, configured_accounts
from baker.transcripts.aider import HISTORY as AIDER_HISTORY
from baker.transcripts.session import Session

TRANSCRIPT, CHECKPOINT = "transcript", "checkpoint"


class Found(NamedTuple):
    session: Session
    source: str


class Search:
    def __init__(self, root: str, only_agent: str | None = None, except_session: str = "") -> None:
        self._root = root
        self._except = except_session
        # A teammate's or a stranger's session must not pass for this user's words.
        self._foreign = came_with_clone(root, CHECKPOINTS, AIDER_HISTORY)
        self.skipped = [
            f"{path}: it came from git, not from here" for path in sorted(self._foreign)
        ]
        # Each agent with the folder that was searched for it.
        self.places = self._places([a for a in READERS if only_agent in (None, a)])
        stored = stored_checkpoints(root, self.skipped, self._foreign)
        self.checkpoints = [c for c in stored if only_agent in (None, c.get("agent"))]

    def sessions(self) -> list[Found]:
        """The last session of each account, newest first, not yet scrubbed."""
        found = {}
        for agent, account in self.places:
            if session := self._last_in(agent, account):
                found[agent, session.id] = Found(session, TRANSCRIPT)
        for checkpoint in self.checkpoints:
            saved = load_session(checkpoint.get("session"))
            if saved and self._counts(saved):
                found.setdefault((saved.agent, saved.id), Found(saved, CHECKPOINT))
        return sorted(found.values(), key=lambda each: each.session.updated, reverse=True)

    def completed(self, found: Found) -> Found:
        """Scrubbed, and with what the session's last checkpoint adds."""
        session = scrub(found.session, self._root)
        for checkpoint in self.checkpoints if found.source == TRANSCRIPT else ():
            saved = load_session(checkpoint.get("session"))
            if saved and (saved.agent, saved.id) == (session.agent, session.id):
                add_what_hooks_saw(session, scrub(saved, self._root))
                break
        return found

    def latest(self) -> Found | None:
        return next(map(self.completed, self.sessions()), None)

    def _counts(self, session: Session) -> bool:
        is_excepted = bool(self._except) and session.id == self._except
        return not is_excepted and bool(session.first_request or session.messages)

    def _last_in(self, agent: str, account: str) -> Session | None:
        if agent == "aider" and AIDER_HISTORY in self._foreign:
            return None
        try:
            sessions = find_sessions(agent, account, self._root, self.skipped)
            return next(filter(self._counts, sessions), None)
        except Exception as error:
            # Clients change their formats without notice, and the other layers must still work.
            self.skipped.append(f"{account}: {type(error).__name__}: {error}")
            return None

    def _places(self, agents: Sequence[str]) -> list[tuple[str, str]]:
        try:
            configured = configured_accounts()
        except BakerError as error:
            self.skipped.append(str(error))
            configured = {}
        return [
            (agent, account)
            for agent in agents
            # Aider keeps its history in the project.
            for account in (all_accounts(agent, configured) or [self._root])
        ]
