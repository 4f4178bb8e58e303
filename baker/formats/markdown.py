"""The little Markdown that baker must understand: fences, frontmatter and `@` imports."""

import re
from typing import NamedTuple

_FENCE = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)$", re.MULTILINE)


class Fence(NamedTuple):
    start: int
    end: int
    closed: bool


def find_fences(text: str) -> list[Fence]:
    fences = []
    opener = None
    for line in _FENCE.finditer(text):
        run, rest = line.groups()
        if opener is None:
            if not (run[0] == "`" and "`" in rest):
                opener = line
        elif run.startswith(opener[1]) and line[0].strip() == run:
            fences.append(Fence(opener.start(), line.end(), closed=True))
            opener = None
    if opener:
        fences.append(Fence(opener.start(), len(text), closed=False))
    return fences


def frontmatter_end(text: str) -> int:
    frontmatter = re.match(r"---[ \t]*\r?\n(?:.*\n)*?---[ \t]*\r?\n", text)
    return frontmatter.end() if frontmatter else 0


def find_imports(text: str) -> list[str]:
    """The paths that `@path` pulls in. Agents ignore the form in code and in comments."""
    if "@" not in text:
        return []
    for fence in reversed(find_fences(text)):
        text = text[: fence.start] + text[fence.end :]
    prose = re.sub(r"`[^`\n]*`|<!--.*?(?:-->|\Z)", " ", text, flags=re.DOTALL)
    return re.findall(r"(?<!\S)@(\S+)", prose)
