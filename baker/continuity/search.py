"""Find the session that worked on the project last, in transcripts and in checkpoints."""

from typing import NamedTuple

from baker.continuity.checkpoints import saved_sessions, stored_checkpoints
from baker.continuity.repository import came_with_clone
from baker.continuity.stored_session import add_what_hooks_saw, scrub
from baker.errors import BakerError
from baker.private_files import CHECKPOINTS
from baker.transcripts import READERS, find_sessions, reader_for
from baker.transcripts.accounts import all_accounts, configured_accounts
from baker.transcripts.session import Session

TRANSCRIPT, CHECKPOINT = "transcript", "checkpoint"


class Found(NamedTuple):
    session: Session
    # TRANSCRIPT or CHECKPOINT.
    source: str


class Search:
    def __init__(self, root: str, only_agent: str | None = None, except_session: str = "") -> None:
        self._root = root
        self._except_session = except_session
        # A teammate's or a stranger's session must not pass for this user's words.
        self._cloned = came_with_clone(
            root, CHECKPOINTS, *filter(None, map(_project_file, READERS))
        )
        self.skipped = [f"{path}: it came from git, not from here" for path in sorted(self._cloned)]
        # Each agent with a folder to search for its sessions.
        self.places = self._places([agent for agent in READERS if only_agent in (None, agent)])
        self.checkpoints = [
            checkpoint
            for checkpoint in stored_checkpoints(root, self.skipped, self._cloned)
            if only_agent in (None, checkpoint.get("agent"))
        ]

    def sessions(self) -> list[Found]:
        """Each place's last session and those in checkpoints, newest first. Not yet redacted."""
        found = {}
        for agent, account in self.places:
            if session := self._last_in(agent, account):
                found[agent, session.id] = Found(session, TRANSCRIPT)
        for saved in filter(self._is_candidate, saved_sessions(self.checkpoints)):
            found.setdefault((saved.agent, saved.id), Found(saved, CHECKPOINT))
        return sorted(found.values(), key=lambda each: each.session.updated, reverse=True)

    def completed(self, found: Found) -> Found:
        """Redact and shorten the session in place, and add what its last checkpoint knows."""
        session = scrub(found.session, self._root)
        if found.source == TRANSCRIPT:
            for saved in saved_sessions(self.checkpoints):
                if (saved.agent, saved.id) == (session.agent, session.id):
                    add_what_hooks_saw(session, scrub(saved, self._root))
                    break
        return found

    def latest(self) -> Found | None:
        sessions = self.sessions()
        return self.completed(sessions[0]) if sessions else None

    def _is_candidate(self, session: Session) -> bool:
        if self._except_session and session.id == self._except_session:
            return False
        return session.has_conversation

    def _last_in(self, agent: str, account: str) -> Session | None:
        if _project_file(agent) in self._cloned:
            return None
        try:
            sessions = find_sessions(agent, account, self._root, self.skipped)
            return next(filter(self._is_candidate, sessions), None)
        except Exception as error:
            # Clients change their formats without notice, and the other sources must still work.
            self.skipped.append(f"{account}: {type(error).__name__}: {error}")
            return None

    def _places(self, agents: list[str]) -> list[tuple[str, str]]:
        try:
            configured = configured_accounts()
        except BakerError as error:
            self.skipped.append(str(error))
            configured = {}
        places = []
        for agent in agents:
            folders = [self._root] if _project_file(agent) else all_accounts(agent, configured)
            places += [(agent, folder) for folder in folders]
        return places


def _project_file(agent: str) -> str:
    """Where in the project the agent keeps its sessions, or "" if they are in its account."""
    reader = reader_for(agent)
    return reader.project_file if reader else ""
