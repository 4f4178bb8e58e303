"""Make raw text fit to store or print. Escapes and secrets go first; then it is shortened."""

import re

from baker.redact import redact

_GAP = " […] "
_LONGEST_WORD = 14
# A huge text is cut before it is redacted, but this far from the part that will be kept. A secret
# that the cut splits in two is then never shown.
_MARGIN = 8000
_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def excerpt(text: str, limit: int, *, keep_end: bool = False) -> str:
    if not text:
        return ""
    window = limit + _MARGIN
    if len(text) > 2 * window:
        text = clean(text[:window]) + _GAP + clean(text[-window:])
    else:
        text = clean(text)
    return shorten(text.strip(), limit, keep_end=keep_end)


def one_line(text: str, limit: int) -> str:
    return " ".join(excerpt(text, limit).split("\n"))


def shorten(text: str, limit: int, *, keep_end: bool = False) -> str:
    """Drop the middle: a request ends in its constraints, and a command's output in its error."""
    if len(text) <= limit:
        return text
    room = max(limit - len(_GAP), 0)
    head = room // 4 if keep_end else room * 2 // 3
    start, end = text[:head], text[len(text) - (room - head) :]
    # Part of a word is dropped too, unless that would cost much.
    if (space := start.rfind(" ", -_LONGEST_WORD)) > 0 and head > 2 * _LONGEST_WORD:
        start = start[:space]
    if (space := end.find(" ", 0, _LONGEST_WORD)) >= 0 and len(end) > 2 * _LONGEST_WORD:
        end = end[space:]
    return start.rstrip() + _GAP + end.lstrip()


def clean(text: str) -> str:
    """Without escapes, control characters, halves of surrogate pairs and secrets."""
    if not text.replace("\n", "").replace("\t", "").isprintable():
        text = re.sub(_ESCAPES, "", text.replace("\r\n", "\n").replace("\r", "\n"))
        text = re.sub(_CONTROLS, "", text)
    return redact(text)
