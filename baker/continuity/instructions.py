"""What the user has said and decided, carried from each checkpoint to the next.

A hook has no time to read a long transcript again, so it reads only what is new.
"""

from __future__ import annotations

from baker.continuity.brief_marks import brief_id_in
from baker.continuity.excerpt import excerpt
from baker.transcripts.session import (
    AGENT,
    ANSWER,
    BRIEF,
    COMMAND_TEXT,
    PLAN,
    REFUSAL,
    STOP,
    USER,
    Entry,
    Session,
)
from baker.transcripts.spans import new_in

# Characters of each kind, and of what an entry is about.
_LENGTHS = {
    USER: 1500,
    ANSWER: 1500,
    REFUSAL: 1500,
    COMMAND_TEXT: 1500,
    PLAN: 12_000,
    BRIEF: 10_000,
    STOP: 100,
}
_OPENING_LENGTH, _ABOUT_LENGTH = 6000, 1000
# The first entries hold the request.
_FIRST_KEPT, _LAST_KEPT, _OLDER_ANSWERS_KEPT = 4, 40, 20
# Entries are compared by their starts, since a stored one may have been shortened.
_COMPARED_LENGTH = 60


def carry_instructions(session: Session, saved: Session | None) -> None:
    """Set the scrubbed session's `instructions`, from its transcript and its last checkpoint."""
    earlier = saved.instructions if saved else []
    entries, is_from_start = new_in(session, saved.size if saved else 0)
    known = set(earlier)
    fresh: list[Entry] = []
    for kind, text, about in _bounded(
        [_marked(entry) for entry in entries if entry[0] in _LENGTHS]
    ):
        is_opening = kind == USER and len(fresh) < _FIRST_KEPT and (is_from_start or not earlier)
        # Redacting takes time, and most messages were redacted for an earlier checkpoint.
        if (kind, text, about) in known:
            fresh.append((kind, text, about))
        else:
            length = _OPENING_LENGTH if is_opening else _LENGTHS[kind]
            fresh.append((kind, excerpt(text, length), excerpt(about, _ABOUT_LENGTH)))
    session.instructions = fresh if is_from_start else _bounded(earlier + _unseen(fresh, earlier))


def add_prompt(session: Session, prompt: str) -> None:
    """For a prompt that only a hook's payload has shown so far."""
    kind, text, _ = _marked((USER, prompt, ""))
    entry = (kind, excerpt(text, max(_LENGTHS[kind], _OPENING_LENGTH)), "")
    session.instructions = _bounded([*session.instructions, entry])


def same_start(entry: Entry) -> tuple[str, str]:
    return entry[0], entry[1][:_COMPARED_LENGTH]


def stored_conversation(session: Session) -> list[Entry]:
    """The conversation as far as a checkpoint has it. Older checkpoints hold only messages."""
    messages = [(role, text, "") for role, text in session.messages]
    if not session.instructions:
        opening = (USER, session.first_request, "")
        has_opening = session.continues or not session.first_request or opening in messages
        return messages if has_opening else [opening, *messages]
    entries = list(session.instructions)
    spoken = [place for place, entry in enumerate(messages) if entry[0] == USER]
    last = spoken[-1] if spoken else -1
    # The agent's words from before the user's last message go back in their place.
    if last > 0 and messages[last - 1][0] == AGENT:
        starts = list(map(same_start, entries))[::-1]
        if same_start(messages[last]) in starts:
            entries.insert(
                len(starts) - 1 - starts.index(same_start(messages[last])), messages[last - 1]
            )
    # The first hook may have come so late that the start was out of its reach.
    opening = (USER, session.first_request, "")
    is_known = session.continues or same_start(opening) in map(same_start, entries)
    if session.first_request and not is_known and entries[0][0] != PLAN:
        entries.insert(0, opening)
    return entries + messages[last + 1 :]


def _marked(entry: Entry) -> Entry:
    kind, text, about = entry
    return (BRIEF, text, about) if kind == USER and brief_id_in(text) else entry


def _unseen(fresh: list[Entry], earlier: list[Entry]) -> list[Entry]:
    """What is read overlaps with what was read before."""
    seen = list(map(same_start, earlier))
    for place, entry in enumerate(fresh):
        if same_start(entry) not in seen:
            return fresh[place:]
        del seen[: seen.index(same_start(entry)) + 1]
    return []


def _bounded(entries: list[Entry]) -> list[Entry]:
    middle = entries[_FIRST_KEPT:-_LAST_KEPT]
    kept = set([n for n, entry in enumerate(middle) if entry[0] == ANSWER][-_OLDER_ANSWERS_KEPT:])
    for kind in (PLAN, BRIEF):
        kept.update([n for n, entry in enumerate(middle) if entry[0] == kind][-1:])
    rest = entries[_FIRST_KEPT + len(middle) :]
    return [*entries[:_FIRST_KEPT], *(middle[n] for n in sorted(kept)), *rest]
