"""Notes that seem to make one claim in other words: their titles are alike, and their bodies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from baker.memory.names import fold
from baker.memory.note import Note
from baker.memory.recall import terms_of

# The share of their words that two titles, and two bodies, must have in common.
_ALIKE = 0.5
# Each note is compared with the latest few that share one of its rarest words, not with all.
_RARE_WORDS, _LATEST = 4, 20
# Titles that differ in one of these are about different things: "PHP 8" and "PHP 7", C and C++.
_IDENTIFIER = r"\d+|\b\w(?:\+\+|#)"
_NEGATION = r"\b(?:not|never|cannot)\b|n['\u2019]t\b"


class _Claim:
    def __init__(self, note: Note) -> None:
        self.note = note
        self.title = set(terms_of(note.title))
        self.identifiers = frozenset(re.findall(_IDENTIFIER, fold(note.title)))
        self.is_negative = bool(re.search(_NEGATION, note.title, re.IGNORECASE))

    @cached_property
    def body(self) -> set[str]:
        return set(terms_of(self.note.body[:4000]))

    def is_like(self, other: "_Claim") -> bool:
        return (
            self.identifiers == other.identifiers
            and self.is_negative == other.is_negative
            and _are_alike(self.title, other.title)
            and _are_alike(self.body, other.body)
        )


def notes_like(note: Note, others: Iterable[Note]) -> list[Note]:
    claim = _Claim(note)
    return [other.note for other in _claims(others) if claim.is_like(other)]


def near_duplicates(notes: Sequence[Note]) -> Iterator[tuple[Note, Note]]:
    """Each note that is like an earlier one, with that one."""
    claims = _claims(notes)
    frequency = Counter(word for claim in claims for word in claim.title)
    earlier: dict[object, list[_Claim]] = defaultdict(list)
    for claim in claims:
        shared = sorted((frequency[word], word) for word in claim.title if frequency[word] > 1)
        rarest = [word for _, word in shared[:_RARE_WORDS]]
        candidates = (c for word in rarest for c in earlier[claim.identifiers, word][-_LATEST:])
        if first := next(filter(claim.is_like, candidates), None):
            yield claim.note, first.note
        for _, word in shared:
            earlier[claim.identifiers, word].append(claim)


def _claims(notes: Iterable[Note]) -> list[_Claim]:
    return [_Claim(note) for note in notes if note.titles and not note.is_hub]


def _are_alike(one: set[str], other: set[str]) -> bool:
    return 2 * len(one & other) >= _ALIKE * (len(one) + len(other))
