"""All of a project's sessions, across agents, accounts and worktrees, and a search of them."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from baker.continuity.brief_marks import request_in, split_brief
from baker.continuity.checkpoints import saved_sessions
from baker.continuity.excerpt import clean, excerpt
from baker.continuity.instructions import stored_conversation
from baker.continuity.request import asks_something, find_request
from baker.continuity.search import CHECKPOINT, TRANSCRIPT, Found, Search
from baker.continuity.stored_session import add_ending_that_hooks_saw
from baker.errors import BakerError
from baker.transcripts import read_session
from baker.transcripts.decisions import plan_in_prompt
from baker.transcripts.lookup import GLANCE, THOROUGH
from baker.transcripts.session import BRIEF, USER, Entry, Session
from baker.transcripts.spans import opening_of, parts_holding
from baker.transcripts.worktrees import other_checkouts

_TITLE_LENGTH, _MATCH_LENGTH = 100, 160
# A first message with fewer words may be a false start, so the next ones are read too.
_WORDS_IN_A_SURE_TITLE = 4
_IDS_SHOWN = 5


class Catalogue:
    def __init__(self, root: str, only_agent: str | None = None) -> None:
        self.skipped: list[str] = []
        self._only_agent = only_agent
        # By agent and id: the session, and the top folder of the checkout that it belongs to.
        self._found: dict[tuple[str, str], tuple[Found, str]] = {}
        for top in [root, *other_checkouts(root)]:
            search = Search(top, only_agent)
            for session in search.every_session(GLANCE):
                self._found.setdefault(
                    (session.agent, session.id), (Found(session, TRANSCRIPT), top)
                )
            latest = {(s.agent, s.id): s for s in reversed([*saved_sessions(search.checkpoints)])}
            for key, saved in latest.items():
                if key in self._found:
                    add_ending_that_hooks_saw(self._found[key][0].session, saved)
                elif saved.has_conversation:
                    self._found[key] = (Found(saved, CHECKPOINT), top)
            self.skipped += search.skipped

    def newest_first(self) -> list[Found]:
        """Only how each began and ended has been read, and nothing is redacted yet."""
        every = (found for found, _ in self._found.values())
        return sorted(every, key=lambda found: found.session.updated, reverse=True)

    def named(self, prefix: str) -> Found:
        """The one session whose id starts like this, read as for a brief."""
        wanted = prefix.strip().lower()
        keys = [key for key in self._found if wanted and key[1].lower().startswith(wanted)]
        keys = [key for key in keys if key[1].lower() == wanted] or keys
        if not keys:
            of_agent = f" of {self._only_agent}" if self._only_agent else ""
            cause = f"this project has no session{of_agent} whose id starts with '{prefix}'"
            raise BakerError(cause, "`baker sessions` lists them.")
        if len(keys) > 1:
            ids = "".join(f"\n  {session_id} ({agent})" for agent, session_id in keys[:_IDS_SHOWN])
            cause = f"{len(keys)} sessions have an id that starts with '{prefix}'"
            raise BakerError(cause, f"Give more of the id, or add --from AGENT:{ids}")
        found, top = self._found[keys[0]]
        seen = found.session
        if found.source == CHECKPOINT:
            return found
        session = read_session(seen.agent, seen.account, top, seen.id, seen.path, THOROUGH)
        return Found(session or seen, TRANSCRIPT)

    def matching_line(self, found: Found, words: list[str]) -> str | None:
        """A redacted line of the conversation, or None unless every word is somewhere in it."""
        session = found.session
        missing = {_folded(word): _marks(word) for word in words}
        marks = set().union(*missing.values())
        best, most = "", 0
        try:
            for text in self._texts(found, marks):
                folded = _folded(text)
                held = [word for word in map(_folded, words) if word in folded]
                if len(held) > most:
                    best, most = text, len(held)
                for word in held:
                    missing.pop(word, None)
                if held:
                    marks.intersection_update(set().union(*missing.values()))
                if not missing:
                    return _line_with(best, list(map(_folded, words)))
        except OSError as error:
            self.skipped.append(f"{session.path}: {error.strerror or error}")
        return None

    def _texts(self, found: Found, marks: set[bytes]) -> Iterator[str]:
        session = found.session
        parts: Iterator[list[Entry]] = iter([stored_conversation(session)])
        if found.source == TRANSCRIPT:
            parts = parts_holding(session, self._found[session.agent, session.id][1], marks)
        for entries in parts:
            for kind, text, about in entries:
                if parts_of_brief := kind in (USER, BRIEF) and split_brief(text):
                    # baker's own headings and advice are in every brief.
                    _, brief, own_words = parts_of_brief
                    yield from (*re.findall(r"(?m)^> (.+)", brief), own_words)
                else:
                    yield from (text, about) if about and kind != BRIEF else (text,)


def summary_of(session: Session) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "account": session.account,
        "ending": session.ending,
        "updated": session.updated,
        "title": _title(session),
        "folder": session.last_folder or session.folder,
    }


def _title(session: Session) -> str:
    """The start of its request, redacted."""
    text = session.first_request or "".join(text for _, text in session.messages[:1])
    if parts := split_brief(text):
        text = request_in(parts[1]) or text
    elif carried := plan_in_prompt(text):
        text = carried[1].strip().lstrip("# ")
    elif _may_be_a_false_start(text):
        entries = session.instructions or opening_of(session)
        place, _ = find_request(entries)
        text = text if place is None else entries[place][1]
    # The rest is never shown, and is long enough to hold the end of any secret that is.
    title = " ".join(clean(text[: 10 * _TITLE_LENGTH]).split())
    return title if len(title) <= _TITLE_LENGTH else f"{title[: _TITLE_LENGTH - 1].rstrip()}…"


def _may_be_a_false_start(text: str) -> bool:
    words = text.split(maxsplit=_WORDS_IN_A_SURE_TITLE)
    return len(words) < _WORDS_IN_A_SURE_TITLE or not asks_something(text)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower()


def _marks(word: str) -> set[bytes]:
    """Lower-case bytes, one of which is in any JSON that holds the word."""
    plain = max(re.findall("[a-z0-9_.-]*", unicodedata.normalize("NFC", word).lower()), key=len)
    if len(plain) >= 3 or plain == word.lower():
        return {plain.encode()}
    cases = (word, word.lower(), word.upper(), word.title())
    forms = {unicodedata.normalize(form, each) for each in cases for form in ("NFC", "NFD")}
    written = (
        json.dumps(form, ensure_ascii=escapes) for form in forms for escapes in (True, False)
    )
    return {text[1:-1].encode(errors="replace").lower() for text in written}


def _line_with(text: str, words: list[str]) -> str:
    """The line with the most words, cut down to the part around one of them."""
    lines = (clean(text) if len(text) < 100_000 else excerpt(text, 100_000)).split("\n")
    line = " ".join(
        max(lines, key=lambda each: sum(word in _folded(each) for word in words)).split()
    )
    first = min((_folded(line).find(word) for word in words if word in _folded(line)), default=0)
    if len(line) > _MATCH_LENGTH and first > _MATCH_LENGTH // 3:
        line = f"…{line[first - _MATCH_LENGTH // 3 :]}"
    return line if len(line) <= _MATCH_LENGTH else f"{line[: _MATCH_LENGTH - 1]}…"
