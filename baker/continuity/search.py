"""Find the session that worked on the project last, in transcripts and in checkpoints."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from baker.continuity.checkpoints import saved_sessions, stored_checkpoints
from baker.continuity.choice import choose, is_aside
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.repository import came_with_clone
from baker.continuity.stored_session import add_ending_that_hooks_saw, add_what_hooks_saw, scrub
from baker.errors import BakerError
from baker.private_files import CHECKPOINTS
from baker.transcripts import READERS, reader_for, sessions_in
from baker.transcripts.accounts import configured_accounts, places_of
from baker.transcripts.lookup import THOROUGH, Depth, Lookup
from baker.transcripts.session import FINISHED, Session

TRANSCRIPT, CHECKPOINT = "transcript", "checkpoint"
# How many asides in one account are looked past.
_MOST_PER_PLACE = 20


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
        # The other candidates: asides after the chosen session, and earlier ones that were cut off.
        self.later: list[Session] = []
        self.also_cut_off: list[Session] = []

    def sessions(self) -> list[Found]:
        """Each place's last session and those in checkpoints, newest first. Not yet redacted."""
        return self._recent(lambda session: False)

    def completed(self, found: Found) -> Found:
        """Redact and shorten the session in place, and add what its last checkpoint knows."""
        session = scrub(found.session, self._root)
        if found.source == TRANSCRIPT and (saved := self.last_saved(session)):
            add_what_hooks_saw(session, scrub(saved, self._root))
        return found

    def last_saved(self, session: Session) -> Session | None:
        same = (s for s in saved_sessions(self.checkpoints) if s.id == session.id)
        return next((saved for saved in same if saved.agent == session.agent), None)

    def latest(self) -> Found | None:
        sessions = self.sessions()
        return self.completed(sessions[0]) if sessions else None

    def chosen(self) -> Found | None:
        """The session to hand over, completed. This also sets `later` and `also_cut_off`."""
        log = HandoffLog(self._root)
        if not (recent := self._recent(lambda session: is_aside(session, log))):
            return None
        for found in recent:
            # A hook may know better how a session ended.
            if (saved := self.last_saved(found.session)) and found.source == TRANSCRIPT:
                add_ending_that_hooks_saw(found.session, saved)
        sessions = [found.session for found in recent]
        place = choose(sessions, log)
        self.later = sessions[:place]
        chosen = self.completed(recent[place])
        # The sessions before one that took a task over are that same task.
        if not log.brief_given_to(chosen.session):
            self.also_cut_off = [each for each in sessions[place + 1 :] if each.ending != FINISHED]
        return chosen

    def every_session(self, depth: Depth) -> Iterator[Session]:
        """All those in transcripts that began in this checkout."""
        for agent, account in self.places:
            lookup = Lookup(agent, account, self._root, depth, self.skipped)
            lookup.takes_newcomers = False
            yield from self._sessions_in(lookup)

    def _recent(self, looks_past: Callable[[Session], bool]) -> list[Found]:
        found: dict[tuple[str, str], Found] = {}
        for agent, account in self.places:
            lookup = Lookup(agent, account, self._root, THOROUGH, self.skipped)
            for session in islice(self._sessions_in(lookup), _MOST_PER_PLACE):
                found.setdefault((agent, session.id), Found(session, TRANSCRIPT))
                if not looks_past(session):
                    break
        for saved in filter(self._is_candidate, saved_sessions(self.checkpoints)):
            found.setdefault((saved.agent, saved.id), Found(saved, CHECKPOINT))
        return sorted(found.values(), key=lambda each: each.session.updated, reverse=True)

    def _is_candidate(self, session: Session) -> bool:
        if self._except_session and session.id == self._except_session:
            return False
        return session.has_conversation

    def _sessions_in(self, lookup: Lookup) -> Iterator[Session]:
        if _project_file(lookup.agent) in self._cloned:
            return
        try:
            yield from filter(self._is_candidate, sessions_in(lookup))
        except Exception as error:
            # Clients change their formats without notice, and the other sources must still work.
            self.skipped.append(f"{lookup.account}: {type(error).__name__}: {error}")

    def _places(self, agents: list[str]) -> list[tuple[str, str]]:
        try:
            configured = configured_accounts()
        except BakerError as error:
            self.skipped.append(str(error))
            configured = {}
        return places_of(agents, self._root, configured)


def _project_file(agent: str) -> str:
    """Where in the project the agent keeps its sessions, or "" if they are in its account."""
    reader = reader_for(agent)
    return reader.project_file if reader else ""
