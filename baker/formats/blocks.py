"""Marked blocks: the lines from `baker:begin ID` to `baker:end ID`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from baker.errors import MarkerError
from baker.formats import markdown
from baker.formats.text import (
    blank_line_before,
    line_at,
    line_end,
    newline_of,
    to_lf,
    with_final_newline,
    with_newline,
    without_final_newline,
)

_MARKER = re.compile(r"^ {0,3}(<!--|#)[ \t]*baker:(begin|end)\b[ \t]*(.*)\n?", re.MULTILINE)
_GIT_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_FIX_MARKERS = "Give each baker:begin line one matching baker:end line, or delete the stray marker."


class Block(NamedTuple):
    id: str
    start: int
    end: int


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".markdown"))


def find_blocks(text: str, *, fenced: bool) -> dict[str, Block]:
    """Blocks by id, in order. With `fenced`, a marker inside a code fence is plain text."""
    if "baker:" not in text:
        return {}
    fences = markdown.find_fences(text) if fenced else []
    blocks: dict[str, Block] = {}
    opener = None
    for marker in _markers(text, fenced, fences):
        block_id = _id_of(marker)
        if marker[2] == "begin":
            if opener:
                raise _unclosed(opener)
            if block_id in blocks:
                raise _error(marker, f"a second block is named '{block_id}'", "Delete one of them.")
            opener = marker
        elif opener and _id_of(opener) == block_id:
            blocks[block_id] = Block(block_id, opener.start(), marker.end())
            _refuse_git_conflict(text, blocks[block_id], fences)
            opener = None
        else:
            raise _error(marker, f"'baker:end {block_id}' has no matching begin", _FIX_MARKERS)
    if opener:
        raise _unclosed(opener)
    return blocks


def text_of(text: str, block: Block) -> str:
    """The block with its markers, in the form that is compared and locked."""
    return to_lf(text[block.start : block.end]).removesuffix("\n") + "\n"


def split_markers(block_text: str) -> tuple[str, str, str]:
    """A block's begin line, body and end line."""
    body_start = line_end(block_text, 0)
    body_end = block_text.rfind("\n", 0, len(block_text) - 1) + 1
    return block_text[:body_start], block_text[body_start:body_end], block_text[body_end:]


def replace_block(text: str, block: Block, block_text: str) -> str:
    replacement = with_newline(block_text, newline_of(text))
    if not text[block.start : block.end].endswith("\n"):
        replacement = without_final_newline(replacement)
    return text[: block.start] + replacement + text[block.end :]


def insert_before(text: str, offset: int, block_text: str) -> str:
    return text[:offset] + with_newline(block_text + "\n", newline_of(text)) + text[offset:]


def insert_after(text: str, offset: int, block_text: str) -> str:
    # Without the blank line, a user's closing HTML tag would swallow the block.
    head = with_final_newline(text[:offset])
    gap = "\n" if head else ""
    return head + with_newline(gap + block_text, newline_of(text)) + text[offset:]


def remove_block(text: str, block: Block) -> str:
    """Remove the block and the one blank line that came with it."""
    start, end = blank_line_before(text, block.start), block.end
    if start == block.start and text[end : line_end(text, end)] in ("\n", "\r\n"):
        end = line_end(text, end)
    return text[:start] + text[end:]


def unmark_block(text: str, block: Block) -> str:
    _, body, _ = split_markers(text[block.start : block.end])
    return text[: block.start] + body + text[block.end :]


def refuse_open_fence(text: str) -> None:
    for fence in markdown.find_fences(text):
        if not fence.closed:
            raise MarkerError(
                "this code fence is never closed, so baker's markers below it would be plain text",
                "Close the fence.",
                line=line_at(text, fence.start),
            )


def _markers(text: str, fenced: bool, fences: list[markdown.Fence]) -> Iterator[re.Match[str]]:
    for marker in _MARKER.finditer(text):
        # In Markdown a line that starts with `#` is a heading, not a comment.
        if fenced and marker[1] == "#":
            continue
        fence = markdown.fence_at(fences, marker.start())
        if fence is None:
            yield marker
        elif not fence.closed:
            refuse_open_fence(text)


def _id_of(marker: re.Match[str]) -> str:
    rest = marker[3].strip()
    if marker[1] == "<!--":
        if not rest.endswith("-->") or rest.count("-->") > 1:
            cause = "this marker does not end its line with '-->'"
            raise _error(marker, cause, "Give the marker a line of its own.")
        rest = rest.removesuffix("-->")
    words = rest.split()
    if not words:
        raise _error(marker, "this marker names no block", _FIX_MARKERS)
    return words[0].partition("@")[0]


def _refuse_git_conflict(text: str, block: Block, fences: list[markdown.Fence]) -> None:
    for conflict in _GIT_CONFLICT.finditer(text, block.start, block.end):
        if not markdown.fence_at(fences, conflict.start()):
            raise MarkerError(
                f"the block '{block.id}' holds an unresolved git conflict",
                "Keep either side, then run baker again.",
                line=line_at(text, conflict.start()),
            )


def _unclosed(opener: re.Match[str]) -> MarkerError:
    return _error(opener, f"'baker:begin {_id_of(opener)}' has no matching end", _FIX_MARKERS)


def _error(marker: re.Match[str], cause: str, remedy: str) -> MarkerError:
    return MarkerError(cause, remedy, line=line_at(marker.string, marker.start()))
