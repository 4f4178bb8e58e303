"""JSON with comments and trailing commas, edited by splicing."""

import json
import re
from typing import Any, NamedTuple

from baker.errors import BakerError
from baker.formats import values
from baker.formats.text import line_end, line_start, newline_of
from baker.formats.values import KeyPath

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'
_STRING_OR_COMMENT = rf"{_STRING}|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    """A member or an item. A member starts at its key."""

    key: str | int
    start: int
    value_start: int
    end: int


def load(text: str) -> Any:
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            strict = _strict(text)
            return json.loads(strict) if strict.strip() else {}
    except json.JSONDecodeError as error:
        cause = f"invalid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
        raise BakerError(cause, "Fix the syntax there.", line=error.lineno) from None
    except ValueError as error:
        raise BakerError(f"invalid JSON: {error}", "Fix that value.") from None


def put(text: str, path: KeyPath, value: Any) -> str:
    """Set the value at `path`, making containers as needed. The next free index appends."""
    if not _strict(text).strip():
        newline = newline_of(text)
        text += ("" if not text or text.endswith("\n") else newline) + "{}" + newline
    strict = _strict(text)
    opening = _skip(strict, 0)
    for depth, key in enumerate(path):
        child = _find(strict, opening, key)
        if child is None:
            return _append(text, opening, key, values.nest(path[depth + 1 :], value))
        if depth == len(path) - 1 or strict[child.value_start] not in "{[":
            return _replace(text, child, values.nest(path[depth + 1 :], value))
        opening = child.value_start
    raise ValueError("empty path")


def remove(text: str, path: KeyPath) -> str:
    strict, bare = _strict(text), _without_comments(text)
    opening = _skip(strict, 0)
    for key in path[:-1]:
        parent = _find(strict, opening, key)
        assert parent
        opening = parent.value_start
    child = _find(strict, opening, path[-1])
    assert child
    children, closing = _children(strict, opening)
    start, end = child.start, child.end
    comments = _comments(text, start, end)
    before = children[: children.index(child)]
    if bare[comma := _skip(bare, end)] == ",":
        comments += _comments(text, end, comma)
        end = comma + 1
    elif before:
        comma = _skip(bare, before[-1].end)
        text = text[:comma] + text[comma + 1 :]
        start, end, closing = start - 1, end - 1, closing - 1
    if comments:
        gap = newline_of(text) + _indent_at(text, start)
        return text[:start] + "".join(comment + gap for comment in comments) + text[end:]
    if len(children) == 1 and not (text[opening + 1 : start] + text[end:closing]).strip():
        return text[: opening + 1] + text[closing:]
    if _starts_line(text, start) and not text[end : line_end(text, end)].strip():
        return text[: line_start(text, start)] + text[line_end(text, end) :]
    if before and not _starts_line(text, start):
        return text[:start].rstrip(" ") + text[end:]
    return text[:start] + text[end:].lstrip(" ")


def _append(text: str, opening: int, key: str | int, value: Any) -> str:
    children, closing = _children(_strict(text), opening)
    newline, outer = newline_of(text), _indent_at(text, opening)
    label = "" if isinstance(key, int) else json.dumps(key, ensure_ascii=False) + ": "
    last_end = children[-1].end if children else opening + 1
    has_trailing_comma = "," in _without_comments(text)[last_end:closing]
    # A comment after the last child stays on that child's line, behind the new comma.
    offset = len(text[:closing].rstrip())
    if children and "\n" not in text[opening:closing]:
        addition = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        aligned = children and _starts_line(text, children[-1].start)
        indent = _indent_at(text, children[-1].start) if aligned else outer + _indent_step(text)
        addition = newline + indent + label + _dump(text, value, indent)
        if "\n" in text[offset:closing]:
            offset = len(text[: line_end(text, offset)].rstrip("\r\n"))
        elif not children:
            addition += newline + outer
    if has_trailing_comma:
        return text[:offset] + addition + "," + text[offset:]
    comma = "," if children else ""
    return text[:last_end] + comma + text[last_end:offset] + addition + text[offset:]


def _replace(text: str, child: _Child, value: Any) -> str:
    """Comments inside the old value move to just above it."""
    indent = _indent_at(text, child.start)
    comments = _comments(text, child.value_start, child.end)
    kept = "".join(comment + newline_of(text) + indent for comment in comments)
    label = text[child.start : child.value_start]
    return text[: child.start] + kept + label + _dump(text, value, indent) + text[child.end :]


def _dump(text: str, value: Any, indent: str) -> str:
    dumped = json.dumps(value, indent=_indent_step(text), ensure_ascii=False)
    return dumped.replace("\n", newline_of(text) + indent)


def _find(strict: str, opening: int, key: str | int) -> _Child | None:
    # Of two members with one name, parsers keep the last.
    return next((c for c in reversed(_children(strict, opening)[0]) if c.key == key), None)


def _children(strict: str, opening: int) -> tuple[list[_Child], int]:
    """The children of the container that opens at `opening`, and where it closes."""
    children: list[_Child] = []
    offset = _skip(strict, opening + 1)
    while strict[offset] not in "}]":
        start = offset
        key: str | int = len(children)
        if strict[opening] == "{":
            key, offset = _DECODER.raw_decode(strict, offset)
            offset = _skip(strict, _skip(strict, offset) + 1)
        _, end = _DECODER.raw_decode(strict, offset)
        children.append(_Child(key, start, offset, end))
        offset = _skip(strict, end)
        if strict[offset] == ",":
            offset = _skip(strict, offset + 1)
    return children, offset


def _strict(text: str) -> str:
    """Plain JSON with every offset unchanged."""
    return re.sub(
        rf"{_STRING}|,(?=\s*[}}\]])",
        lambda match: " " if match[0] == "," else match[0],
        _without_comments(text),
    )


def _without_comments(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        token = match[0]
        unfinished = token.startswith("/*") and not token.endswith("*/")
        return token if token[0] == '"' or unfinished else re.sub(r"[^\n]", " ", token)

    return re.sub(_STRING_OR_COMMENT, blank, text)


def _comments(text: str, start: int, end: int) -> list[str]:
    return [token for token in re.findall(_STRING_OR_COMMENT, text[start:end]) if token[0] != '"']


def _skip(text: str, offset: int) -> int:
    while text[offset] in " \t\r\n":
        offset += 1
    return offset


def _starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def _indent_at(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return indented[1] if indented else "  "
