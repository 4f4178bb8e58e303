"""Brief a newly opened session when the one before it was cut off.

Nearly always there is nothing to give, so a glance at the recent sessions comes first. Only if one
of them may be due is the rest imported and read.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from itertools import islice

from baker.continuity.handoff_log import HandoffLog
from baker.continuity.processes import has_gone, note_process
from baker.json_fields import mapping, string
from baker.places import home_folder
from baker.private_files import checkpoint_folder
from baker.transcripts import READERS, reader_for, sessions_in
from baker.transcripts.accounts import configured_accounts, places_of
from baker.transcripts.event import Event, usual_start_output
from baker.transcripts.files import first_bytes
from baker.transcripts.lookup import GLANCE, Lookup
from baker.transcripts.session import FINISHED, LIMIT, Session
from baker.transcripts.times import parse_time

_FRESH_STARTS = ("", "startup", "new")
_QUIET_SECONDS = 10 * 60
_OLDEST_SECONDS = 7 * 24 * 3600
_GLANCES_PER_ACCOUNT = 12


def pick_up(root: str, event: Event) -> str:
    """What the start hook should print, which is usually nothing."""
    note_process(event, is_start=True)
    if event.source not in _FRESH_STARTS or not event.takes_context:
        return ""
    log = HandoffLog(root)
    others = (
        session for session in _glances(root) if session.id != event.session_id or not session.id
    )
    due = [session for session in others if _is_due(session) and not log.is_settled(session)]
    if not due:
        return ""
    brief = _brief(root, event, log)
    for session in due:
        log.settle(session)
    if not brief:
        return ""
    reader = reader_for(event.agent)
    return (event.start_output or (reader.start_output if reader else usual_start_output))(brief)


def _is_due(session: Session) -> bool:
    age = time.time() - session.updated
    if session.ending == FINISHED or age > _OLDEST_SECONDS:
        return False
    # A session in mid-turn may still be at work in another terminal.
    return session.ending == LIMIT or age >= _QUIET_SECONDS or has_gone(session.id)


def _glances(root: str) -> Iterator[Session]:
    """How the recent sessions ended, by their transcripts and by their last checkpoints."""
    for agent, account in places_of(READERS, root, _configured_accounts()):
        lookup = Lookup(agent, account, root, GLANCE, [])
        lookup.since = time.time() - _OLDEST_SECONDS
        try:
            yield from islice(sessions_in(lookup), _GLANCES_PER_ACCOUNT)
        except Exception:
            # One client's changed format must not hide another's session. `handoff` reports it.
            continue
    folder, seen = checkpoint_folder(root), set()
    for name in reversed(folder.names(".json")):
        stored = mapping(folder.read_state(name, 1), "session")
        if stored and (session_id := string(stored, "id")) not in seen:
            seen.add(session_id)
            session = Session(string(stored, "agent"), "", session_id, root, "")
            session.ending = string(stored, "ending")
            session.updated = parse_time(stored.get("updated"))
            yield session


def _configured_accounts() -> dict[str, list[str]]:
    """Parsing TOML would take a third of this hook's time, so that is done only if it can help."""
    lines = first_bytes(os.path.join(home_folder(), "config.toml"), 1024 * 1024).splitlines()
    if not any(b"transcripts" in line.partition(b"#")[0] for line in lines):
        return {}
    from baker.errors import BakerError

    try:
        return configured_accounts()
    except BakerError:
        return {}


def _brief(root: str, event: Event, log: HandoffLog) -> str:
    from pathlib import Path

    from baker.agents import AGENTS
    from baker.continuity.brief import write_brief
    from baker.continuity.handoff import gather
    from baker.continuity.repository import RepositoryState
    from baker.continuity.search import Search

    search = Search(root, except_session=event.session_id)
    found = search.chosen()
    if not found or not _is_due(found.session) or not log.claim(found.session):
        return ""
    handoff = gather(Path(root), search, found, RepositoryState(root))
    launch = AGENTS[event.agent].launch if event.agent in AGENTS else None
    escape = launch.defuse if launch else str
    brief = write_brief(handoff, escape=escape)
    log.save(brief.id, brief.text, handoff.task)
    log.note_receiver(event.session_id, brief.id)
    return escape(brief.text)
