"""Brief a newly opened session when the one before it was cut off."""

from pathlib import Path

from baker.continuity.handoff_log import HandoffLog
from baker.continuity.search import Search
from baker.transcripts import reader_for
from baker.transcripts.event import Event, usual_start_output
from baker.transcripts.session import FINISHED

_FRESH_STARTS = ("", "startup", "new")


def pick_up(root: str, event: Event) -> str:
    """What the start hook should print, which is usually nothing."""
    if event.source not in _FRESH_STARTS:
        return ""
    search, log = Search(root, except_session=event.session_id), HandoffLog(root)
    found = search.latest()
    if not found or found.session.ending == FINISHED or not log.claim(found.session):
        return ""
    from baker.agents import AGENTS
    from baker.continuity.brief import write_brief
    from baker.continuity.handoff import gather
    from baker.continuity.repository import RepositoryState

    handoff = gather(Path(root), search, found, RepositoryState(root))
    brief = write_brief(handoff)
    log.save(brief.id, brief.text, handoff.task)
    log.note_receiver(event.session_id, brief.id)
    launch = AGENTS[event.agent].launch if event.agent in AGENTS else None
    text = launch.defuse(brief.text) if launch else brief.text
    reader = reader_for(event.agent)
    return reader.start_output(text) if reader else usual_start_output(text)
