"""Rank notes for a question with BM25, straight from the files. There is no index to go stale."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from baker.errors import BakerError
from baker.memory import frontmatter
from baker.memory.names import fold, without_accents, words_of
from baker.memory.note import Note, note_as_it_is
from baker.memory.vault import FOLDERS, Vault

TERM_LIMIT = 40
# BM25's usual constants, and how many times a word counts in a title, a tag or an alias.
_SATURATION, _LENGTH_EFFECT, _HEADLINE_WEIGHT = 1.2, 0.75, 3
_STOP_WORDS = """a about after an and are as at be by can cant did do does doesnt dont for from get
got has have how i if in is it its me my not of on or our should so that the their there this to
was we what whats when where which while who why will with you"""
_COMMON = frozenset(_STOP_WORDS.split())
_ENDINGS = ("ations", "ation", "ings", "ing", "ies", "ied", "ion", "ed", "es", "ly", "e", "s", "y")
# These scripts put no spaces between words.
_UNSPACED = r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_LABEL_KEYS = "tags?|alias(?:es)?|title"
# What every note has says nothing about one of them.
_ROUTINE_KEYS = "type|scope|as.of|last.verified|confidence|not.secret"
_ROUTINE_SOURCE = r"(?: *session(?: [\d-]+)?| *unknown)(?=\s*\n)"
_VALUE = r"(.*(?:\n[ \t-].*)*)"
_LABELS = re.compile(rf"\n(?i:{_LABEL_KEYS})[ \t]*:{_VALUE}")
_OTHER_FIELDS = re.compile(
    rf"\n(?!(?i:{_LABEL_KEYS}|{_ROUTINE_KEYS})[ \t]*:)\w[^:\n]*:(?!{_ROUTINE_SOURCE}){_VALUE}"
)
_KIND_FOLDERS = tuple(f"{folder}/" for folder in FOLDERS.values())


class Match(NamedTuple):
    vault: Vault
    note: Note
    score: float


class _Candidate(NamedTuple):
    vault: Vault
    path: str
    text: str
    counts: list[int]


def recall(query: str, vaults: Sequence[Vault], limit: int) -> list[Match]:
    terms = terms_of(query)[:TERM_LIMIT]
    patterns = [(term, _pattern(term)) for term in terms]
    candidates, lengths = [], []
    for vault, path, text in _texts(vaults):
        lengths.append(len(text))
        folded, place = without_accents(fold(text)), without_accents(fold(path))
        if present := [term for term in terms if term in folded or term in place]:
            name, title, words = _searchable(place, folded)
            counts = [
                _count(pattern, name, title, words) if term in present else 0
                for term, pattern in patterns
            ]
            candidates.append(_Candidate(vault, path, text, counts))
    holders = [
        sum(map(bool, column)) for column in zip(*(c.counts for c in candidates), strict=True)
    ]
    rarities = [math.log(1 + (len(lengths) - count + 0.5) / (count + 0.5)) for count in holders]
    usual_length = sum(lengths) / (len(lengths) or 1)
    scores = [_score(c.counts, rarities, len(c.text) / usual_length) for c in candidates]
    best = sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])[:limit]
    return [
        Match(c.vault, note_as_it_is(c.path, c.text), round(score, 3)) for score, c in best if score
    ]


def excerpt(note: Note, query: str, length: int = 200) -> str:
    """The paragraph that holds most of the question's words."""
    from baker.redact import redact

    terms = terms_of(query)[:TERM_LIMIT]
    paragraphs = re.split(r"\n\s*\n", redact(note.body, note.overruled))
    best = max(paragraphs, key=lambda text: sum(term in fold(text) for term in terms))
    text = " ".join(best.split())
    return text if len(text) <= length else f"{text[:length]}…"


def terms_of(query: str) -> list[str]:
    runs = re.findall(_UNSPACED, query) if not query.isascii() else []
    pairs = [run[i : i + 2] for run in runs for i in range(max(len(run) - 1, 1))]
    words = words_of(re.sub(_UNSPACED, " ", query) if runs else query)
    words = [word for word in words if word not in _COMMON] or words
    return list(dict.fromkeys([*map(_stem, words), *pairs]))


def _stem(word: str) -> str:
    """Matched as the start of a word, so that "retries" finds "retry" and "retried"."""
    for ending in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem) >= (3 if ending == "s" else 4) and not word.endswith("ss"):
            return stem[:-1] if stem[-1] == stem[-2] and stem[-1] in "gmnpt" else stem
    return word


def _pattern(term: str) -> re.Pattern[str]:
    if not term.isascii():
        return re.compile(re.escape(term))
    # The word comes first in the pattern, since that is what lets `re` skip ahead.
    ending = r"(?:e?s|ed|[a-z]?ing)?(?![a-z0-9])" if len(term) < 4 else ""
    return re.compile(f"{term}(?<![a-z0-9]{term}){ending}")


def _texts(vaults: Sequence[Vault]) -> Iterator[tuple[Vault, str, str]]:
    for vault in vaults:
        for path in vault.notes:
            try:
                yield vault, path, vault.read(path).body
            except BakerError as error:
                vault.problems.append(error)


def self_description(path: str, text: str) -> tuple[str, str, str]:
    """Beside its title and body: a note's name and subfolders, its labels, and its other fields."""
    return _described(path, text, *_frontmatter_span(text)[:2])


def _described(path: str, text: str, start: int, end: int) -> tuple[str, str, str]:
    name = path.partition("/")[2] if path.lower().startswith(_KIND_FOLDERS) else path
    start = max(start - 1, 0)
    labels, others = _LABELS.findall(text, start, end), _OTHER_FIELDS.findall(text, start, end)
    return name[:-3], " ".join(labels), " ".join(others)


def _frontmatter_span(text: str) -> tuple[int, int, int]:
    try:
        return frontmatter.span(text) or (0, 0, 0)
    except BakerError:
        return 0, 0, 0


def _searchable(path: str, text: str) -> tuple[str, str, str]:
    """The name, the title, and all the words but the name's, each as often as it counts."""
    start, end, body = _frontmatter_span(text)
    name, labels, others = _described(path, text, start, end)
    title, _, rest = text[body:].lstrip().partition("\n")
    if not title.startswith("# "):
        title, rest = "", text[body:]
    return name, title, f"{title} {labels} " * _HEADLINE_WEIGHT + f"{others} {rest}"


def _count(pattern: re.Pattern[str], name: str, title: str, words: str) -> int:
    """Most names repeat the title, so a word of the name counts only if the title lacks it."""
    is_only_in_name = pattern.search(name) and not pattern.search(title)
    return len(pattern.findall(words)) + (_HEADLINE_WEIGHT if is_only_in_name else 0)


def _score(counts: list[int], rarities: list[float], length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    pairs = zip(counts, rarities, strict=True)
    return sum(rarity * count / (count + damping) for count, rarity in pairs if count)
