"""Notice when the session of the client that baker started reaches a usage limit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from baker.continuity.checkpoints import saved_sessions, stored_checkpoints
from baker.continuity.stored_session import add_what_hooks_saw
from baker.limits.latest import session_in
from baker.places import project_folder
from baker.run.client import Client
from baker.run.hook_note import note_path
from baker.run.ownership import Claim, claim_by_hook, claims_of, likeliest
from baker.run.pace import Paced
from baker.transcripts import find_sessions, read_session, reader_for
from baker.transcripts.session import LIMIT, Session

# How many of the project's latest sessions could be the client's.
_CANDIDATES = 6


class Watch:
    def __init__(self, root: str, client: Client, *, may_resume: bool) -> None:
        """With `may_resume`, the client's arguments may have it go on with an old session."""
        self._root, self._client, self._may_resume = root, client, may_resume
        self._agent = client.target.agent
        reader = reader_for(self._agent)
        self._account = root if reader and reader.project_file else client.target.folder
        # None until the client has said, or baker has guessed, which session it is in.
        self._claims: list[Claim] | None = None
        self._sessions: list[Session] = []
        self._stamps: object = None
        # Guessing stops when reading starts, so together they stay under 1% of a core.
        self._steps = (
            Paced(self._ask, share=0.002, shortest_pause=1),
            Paced(self._guess, share=0.003, shortest_pause=1),
            Paced(self._read, share=0.004, shortest_pause=0),
        )

    def limit(self) -> Session | None:
        """The client's session, if it is at a limit that it reached since the client started."""
        for step in self._steps:
            # Clients change their formats without notice, and the user's session must go on.
            with suppress(Exception):
                step.run_if_due()
        return self._at_limit()

    def limit_at_exit(self, *, has_failed: bool) -> Session | None:
        if has_failed and not self._claims:
            # It may have opened its transcript, met the limit and gone, all between two looks.
            self._claims = None
        for step in self._steps:
            with suppress(Exception):
                step.work()
        return self._at_limit()

    def _at_limit(self) -> Session | None:
        return next((s for s in self._sessions if s.ending == LIMIT and self._is_active(s)), None)

    def _ask(self) -> None:
        claims = claims_of(self._client.target, self._client.processes())
        claims = claims or claim_by_hook(self._client.note_name) or claims
        # A client that is exiting takes its word back, but its last session is still its own.
        if claims or self._claims is None:
            self._claims = claims

    def _guess(self) -> None:
        if self._claims is not None:
            return
        active = list(self._active_sessions())
        new = [each for each in active if not 0 < each.started < int(self._client.started)]
        sessions = new or (active if self._may_resume else [])
        if sessions and (session := likeliest(sessions, self._client, self._root)):
            self._claims = [Claim(session.id, session.path)]

    def _read(self) -> None:
        if not (claims := self._claims):
            return
        paths = [each.transcript for each in claims] + [each.path for each in self._sessions]
        # A database takes its newest rows in the log beside it.
        paths += [*(f"{path}-wal" for path in paths), note_path(self._client.note_name)]
        stamps = (claims, list(map(_stamp, paths)))
        if stamps != self._stamps or not self._sessions:
            self._stamps = stamps
            self._sessions = list(filter(None, map(self._session_of, claims)))

    def _session_of(self, claim: Claim) -> Session | None:
        agent, account = self._agent, self._account
        # It may have moved into a worktree, or have been started in one.
        roots = [self._root, claim.folder and project_folder(claim.folder)]
        found = (read_session(agent, account, r, claim.id, claim.transcript) for r in roots if r)
        session = next(filter(None, found), None)
        if not session and claim.transcript:
            session = session_in(agent, account, claim.transcript)
        if (session and session.ending == LIMIT) or not claim_by_hook(self._client.note_name):
            return session
        # Some limits show only to a hook.
        for saved in saved_sessions(stored_checkpoints(self._root, [])):
            if (saved.agent, saved.id) == (agent, session.id if session else claim.id):
                if session:
                    add_what_hooks_saw(session, saved)
                return session or saved
        return session

    def _active_sessions(self) -> Iterator[Session]:
        sessions = find_sessions(self._agent, self._account, self._root, [])
        return islice(takewhile(self._is_active, sessions), _CANDIDATES)

    def _is_active(self, session: Session) -> bool:
        started = self._client.started
        # Some transcripts give their times in whole seconds.
        return session.updated >= started or session.updated == int(started)


def read_in_full(root: str, session: Session) -> Session:
    """The session with the care that a brief needs, or as it is if its transcript has gone."""
    with suppress(Exception):
        folder = project_folder(session.folder) or root
        sessions = find_sessions(session.agent, session.account, folder, [])
        return next(each for each in sessions if each.id == session.id)
    return session


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None
