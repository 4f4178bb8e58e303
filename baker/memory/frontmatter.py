"""A note's frontmatter, as agents, Obsidian and people write it."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any

from baker.errors import BakerError
from baker.formats.text import line_at, newline_of, with_newline

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[Tt ]\s*\d.*)?")
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "null")


def span(text: str) -> tuple[int, int, int] | None:
    """Where the fields start and end, and where the body starts."""
    if not (opening := _OPENING.match(text)):
        return None
    if not (closing := _CLOSING.search(text, opening.end() - 1)):
        raise BakerError("the frontmatter is never closed", "End it with a line ---.", line=1)
    return opening.end(), closing.start() + 1, closing.end()


def parse(text: str) -> tuple[dict[str, Any] | None, int]:
    """The fields, with every value as text, and the offset of the body."""
    if not (found := span(text)):
        return None, 0
    from baker.formats import yaml

    start, end, body = found
    try:
        data = yaml.load(text[start:end], as_text=True) or {}
    except BakerError as error:
        error.line = line_at(text, start) + (error.line or 1) - 1
        raise
    if not isinstance(data, dict):
        raise BakerError("the frontmatter holds no keys and values", "Correct it.", line=2)
    return {_plain(key): value for key, value in data.items()}, body


def texts_in(value: Any) -> list[str]:
    """A value's non-empty strings. Obsidian's [[2026-01-31]] is a list in a list to YAML."""
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    text = str(value or "").strip()
    return [text] if text not in ("", "~", "null") else []


@cache
def date_in(text: str) -> date | None:
    try:
        found = _DATE.fullmatch(text.strip("[]"))
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def line_of(text: str, key: str) -> int:
    found = _field(key).search(text)
    return line_at(text, found.start()) if found else 1


def with_fields(text: str, fields: Mapping[str, str]) -> str:
    """Set fields to values that are already YAML. Every other byte stays, comments included."""
    newline, expected = newline_of(text), parse(text)[0] or {}
    if not span(text):
        text = with_newline("---\n---\n", newline) + text
    for key, value in fields.items():
        start, end, _ = span(text) or (0, 0, 0)
        if found := _field(key).search(text, start, end):
            text = f"{text[: found.start(1)]} {value}{text[found.end(1) :]}"
        else:
            text = f"{text[:end]}{key}: {value}{newline}{text[end:]}"
    expected |= (
        parse("".join(["---\n", *(f"{k}: {v}\n" for k, v in fields.items()), "---"]))[0] or {}
    )
    try:
        is_right = parse(text)[0] == expected
    except BakerError:
        is_right = False
    if not is_right:
        raise BakerError("baker cannot edit this frontmatter", "Give each key one line.", line=1)
    return text


def scalar(text: str) -> str:
    """Text as a YAML value, in quotes unless it is plainly safe without."""
    import json

    is_plain = re.fullmatch(r"[^\W\d_][\w ./-]*(?<! )", text) and text.lower() not in _KEYWORDS
    return text if is_plain else json.dumps(text, ensure_ascii=False)


@cache
def _plain(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _field(key: str) -> re.Pattern[str]:
    name = key.replace("_", "[-_ ]")
    value = r"(?:[^\r\n#]|(?<![ \t])#)*(?<![ \t])"
    return re.compile(rf"""^["']?{name}["']?[ \t]*:({value})""", re.MULTILINE | re.IGNORECASE)
