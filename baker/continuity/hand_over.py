"""Make the brief for one given session, and note that the session has been handed over."""

from contextlib import suppress
from pathlib import Path

from baker.continuity.brief import Brief, write_brief
from baker.continuity.handoff import gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.repository import RepositoryState
from baker.continuity.search import TRANSCRIPT, Found, Search
from baker.transcripts.session import Session


def hand_over(root: Path, session: Session, *, waits: bool = True) -> Brief:
    """`session` is as a reader gave it. With `waits`, the next agent waits for a go-ahead.

    The brief is stored, and no start hook will give a second one for this session.
    """
    repository, search = RepositoryState(str(root)), Search(str(root))
    handoff = gather(root, search, search.completed(Found(session, TRANSCRIPT)), repository)
    brief = write_brief(handoff, waits=waits)
    with suppress(OSError):
        log = HandoffLog(str(root))
        log.save(brief.id, brief.text, handoff.task)
        log.claim(session)
    return brief
