"""The little Markdown that baker must understand: fences, frontmatter and `@` imports."""

import re
from bisect import bisect_right
from typing import NamedTuple

_FENCE = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)$", re.MULTILINE)


class Fence(NamedTuple):
    start: int
    end: int
    closed: bool


def find_fences(text: str) -> list[Fence]:
    fences = []
    start, opening_run, column = 0, "", 0
    for line in _FENCE.finditer(text):
        run, rest = line.groups()
        indent = line.start(1) - line.start()
        if not opening_run:
            if not (run[0] == "`" and "`" in rest):
                start, opening_run, column = line.start(), run, indent
        elif run.startswith(opening_run) and line[0].strip() == run and indent < column + 4:
            fences.append(Fence(start, line.end(), closed=True))
            opening_run = ""
    if opening_run:
        fences.append(Fence(start, len(text), closed=False))
    return fences


def fence_at(fences: list[Fence], offset: int) -> Fence | None:
    index = bisect_right(fences, offset, key=lambda fence: fence.start) - 1
    return fences[index] if index >= 0 and offset < fences[index].end else None


def frontmatter_end(text: str) -> int:
    frontmatter = re.match(r"---[ \t]*\r?\n(?:.*\n)*?---[ \t]*\r?\n", text)
    return frontmatter.end() if frontmatter else 0


def find_imports(text: str) -> list[str]:
    """The paths that `@path` pulls in. Agents ignore the form in code and in comments."""
    if "@" not in text:
        return []
    edges = [0, *(edge for fence in find_fences(text) for edge in fence[:2]), len(text)]
    text = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    prose = re.sub(r"`[^`\n]*`|<!--.*?(?:-->|\Z)", " ", text, flags=re.DOTALL)
    return re.findall(r"(?<!\S)@(\S+)", prose)
