"""A second pass over a conflict, item by item.

Git cannot merge edits to neighbouring lines, or two additions at one place. In a list both are
harmless: only changes to the same item conflict.
"""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from baker.copier_runner.merge import Merged, Versions
from baker.formats.text import split_lines

_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
# Pairing items, and comparing their words, takes quadratic time.
_PAIRING_LIMIT = 2500
_LENGTH_LIMIT = 20_000

# How alike the paired items are in all, and the pairs.
_Pairing = tuple[float, dict[int, int]]


class _Edits(NamedTuple):
    """What one side did to the base's items."""

    # For each item its new text; empty when it was deleted.
    fates: list[str]
    # The items added before each one, and after the last.
    additions: list[list[str]]


def merge_items(conflict: Versions, *, markdown: bool) -> Merged:
    if any(len(text) > _LENGTH_LIMIT or text[-1] != "\n" for text in conflict if text):
        return [conflict]
    split = _markdown_items if markdown else split_lines
    base, my_items, their_items = map(split, conflict)
    if len(base) * max(len(my_items), len(their_items)) > _PAIRING_LIMIT:
        return [conflict]
    mine, theirs = _edits(base, my_items), _edits(base, their_items)
    merged: Merged = []
    for index in range(len(base) + 1):
        merged.append(_both_additions(mine.additions[index], theirs.additions[index]))
        if index < len(base):
            item = Versions(base[index], mine.fates[index], theirs.fates[index])
            if item.mine == item.base:
                merged.append(item.theirs)
            else:
                merged.append(item.mine if item.theirs in (item.base, item.mine) else item)
    return merged


def _markdown_items(text: str) -> list[str]:
    """A list item or a paragraph keeps its continuation lines."""
    items: list[str] = []
    for line in split_lines(text):
        starts_item = _ITEM.match(line) or _stands_alone(line)
        if items and not starts_item and not _stands_alone(items[-1]):
            items[-1] += line
        else:
            items.append(line)
    return items


def _stands_alone(line: str) -> bool:
    return not line.strip() or line.startswith(("#", "|"))


def _edits(base: list[str], side: list[str]) -> _Edits:
    edits = _Edits([""] * len(base), [[] for _ in range(len(base) + 1)])
    opcodes = SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
    for _, start, end, side_start, side_end in opcodes:
        old, new = base[start:end], side[side_start:side_end]
        origins = _pair(old, new)
        position = start
        for index, item in enumerate(new):
            if index in origins:
                edits.fates[start + origins[index]] = item
                position = start + origins[index] + 1
            else:
                edits.additions[position].append(item)
    return edits


def _pair(old: list[str], new: list[str]) -> dict[int, int]:
    """For each new item, the old one it is an edit of: as many pairs as fit, the most alike."""
    if len(old) == len(new) and (len(old) < 2 or old == new):
        return {index: index for index in range(len(old))}
    above: list[_Pairing] = [(0, {})] * (len(new) + 1)
    for old_index, old_item in enumerate(old):
        row: list[_Pairing] = [(0, {})]
        for new_index, new_item in enumerate(new):
            score, pairs = above[new_index]
            likeness = SequenceMatcher(None, _words(old_item), _words(new_item)).ratio()
            # Cubed, so that one close pair outweighs several loose ones. The small constant pairs
            # even a wholly rewritten item, so that it can conflict.
            paired = (score + likeness**3 + 0.001, {**pairs, new_index: old_index})
            row.append(max(paired, above[new_index + 1], row[-1], key=lambda best: best[0]))
        above = row
    return above[-1][1]


def _words(item: str) -> list[str]:
    return item.replace("|", " ").split()


def _both_additions(mine: list[str], theirs: list[str]) -> str:
    if mine == theirs:
        return "".join(mine)
    mine_text = "".join(mine)
    # Fences repeat for good reason; any other item that both added is wanted once.
    fresh = "".join(item for item in theirs if item not in mine or not _ITEM.match(item))
    if not fresh.strip() and mine:
        return mine_text
    return "".join(sorted([mine_text, fresh], key=_distance_from_item_above))


def _distance_from_item_above(addition: str) -> int:
    """Text that continues the item or the list above must stay next to it."""
    if addition.startswith((" ", "\t")):
        return 0
    return 1 if _ITEM.match(addition) else 2
