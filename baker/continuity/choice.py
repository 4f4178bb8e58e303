"""Which of a project's recent sessions a brief should be about."""

from __future__ import annotations

from contextlib import suppress

from baker.continuity.brief_marks import brief_id_in
from baker.continuity.handoff_log import HandoffLog
from baker.transcripts.session import ANSWER, FINISHED, INTERRUPTED, LIMIT, PLAN, USER, Session
from baker.transcripts.spans import new_in

_MESSAGES_IN_A_QUESTION = 2


def is_aside(session: Session, log: HandoffLog) -> bool:
    """Whether it edited nothing, and neither took a task over nor left one unfinished."""
    if session.files or session.ending == LIMIT:
        return False
    if any("git commit" in line for line, _, _ in session.commands):
        return False
    spoken = [text for role, text in session.messages if role == USER]
    if any(map(brief_id_in, [session.first_request, *spoken])) or log.brief_given_to(session):
        return False
    is_question = len(spoken) <= _MESSAGES_IN_A_QUESTION and not session.todos
    return (session.ending == FINISHED or is_question) and not _holds_decisions(session)


def _holds_decisions(session: Session) -> bool:
    entries = session.instructions
    # One from a checkpoint may have no transcript any more.
    with suppress(OSError):
        entries = entries or new_in(session, 0)[0]
    kinds = {kind for kind, _, _ in entries}
    return PLAN in kinds or (ANSWER in kinds and session.ending != FINISHED)


def choose(newest_first: list[Session], log: HandoffLog) -> int:
    """The newest session, unless only asides have come after one that was cut off."""
    for place, session in enumerate(newest_first):
        if not is_aside(session, log):
            return place if session.ending != FINISHED else 0
    endings = [session.ending for session in newest_first]
    return endings.index(INTERRUPTED) if INTERRUPTED in endings else 0
