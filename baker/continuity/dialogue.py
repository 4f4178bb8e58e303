"""A session's whole conversation, redacted, from its transcript or else from its checkpoint."""

from baker.continuity.brief_marks import split_brief
from baker.continuity.excerpt import clean
from baker.continuity.instructions import same_start, stored_conversation
from baker.continuity.search import TRANSCRIPT, Found
from baker.transcripts.session import AGENT, BRIEF, GAP, TOOL, USER, Entry
from baker.transcripts.spans import whole_conversation

# Redacting has a cost for each call, so the agent's many short entries go through it together.
_BATCH_LENGTH = 64 * 1024
_SEPARATOR = "\n\n(=)\n\n"


def conversation_of(found: Found, root: str, skipped: list[str]) -> list[Entry]:
    session, entries = found.session, []
    if found.source == TRANSCRIPT:
        try:
            entries = _redacted(whole_conversation(session, root))
        except Exception as error:
            # The ends of the transcript have been read already, and they still make a brief.
            skipped.append(f"{session.path}: {type(error).__name__}: {error}")
    if not entries:
        return _with_briefs_apart(_redacted(stored_conversation(session)))
    gaps = [place for place, entry in enumerate(entries) if entry[0] == GAP]
    if gaps:
        # Hooks saw the part that was not read.
        known = {text[:60] for _, text, _ in entries}
        missing = [entry for entry in session.instructions if entry[1][:60] not in known]
        entries[gaps[0] + 1 : gaps[0] + 1] = _redacted(missing)
    for role, text in session.unrecorded:
        recent = [same_start(entry) for entry in entries if entry[0] == role][-2:]
        if same_start((role, text, "")) not in recent:
            entries.append((role, text, ""))
    return _with_briefs_apart(entries)


def _redacted(entries: list[Entry]) -> list[Entry]:
    """In place, so that a long conversation is not held twice."""
    batch: list[int] = []
    length = 0
    for place, (kind, text, about) in enumerate(entries):
        if kind in (AGENT, TOOL):
            batch.append(place)
            length += len(text)
        else:
            entries[place] = (kind, clean(text), clean(about) if about else "")
        if length > _BATCH_LENGTH:
            _redact_together(entries, batch)
            batch, length = [], 0
    _redact_together(entries, batch)
    return entries


def _redact_together(entries: list[Entry], places: list[int]) -> None:
    texts = [entries[place][1] for place in places]
    cleaned = clean(_SEPARATOR.join(texts)).split(_SEPARATOR)
    if len(cleaned) != len(texts):
        # A secret ran on into the next entry, or an entry holds the separator itself.
        cleaned = list(map(clean, texts))
    for place, text in zip(places, cleaned, strict=True):
        entries[place] = (entries[place][0], text, entries[place][2])


def _with_briefs_apart(entries: list[Entry]) -> list[Entry]:
    """A brief among the user's messages becomes an entry of its own, about its id."""
    parted: list[Entry] = []
    for entry in entries:
        if entry[0] in (USER, BRIEF) and (parts := split_brief(entry[1])):
            brief_id, brief, own_words = parts
            parted.append((BRIEF, brief, brief_id))
            if own_words:
                parted.append((USER, own_words, ""))
        else:
            parted.append(entry)
    return parted
