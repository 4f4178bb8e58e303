"""The little Markdown that baker must understand: code, frontmatter and `@` imports."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)$", re.MULTILINE)
# After a paragraph. After a list item, the same indent continues the item.
_INDENTED_CODE = r"(?m)(^(?![-*+] |\d+[.)] )\S.*\n(?:\r?\n)++)((?:(?: {4}|\t).*\n?(?:\r?\n)*+)++)"
_INLINE_CODE = (
    r"`(?<!``)(`{0,2}+)(?!`)(?:[^\n`]++|`|\n(?![\r\n])){1,100}?(?<!`)`\1(?!`)"
    r"|<!--(?s:.*?)(?:-->|\Z)|%%(?s:.{0,2000}?)%%"
)


class Fence(NamedTuple):
    start: int
    end: int
    closed: bool


def find_fences(text: str) -> list[Fence]:
    fences = []
    start, opening_run, column = 0, "", 0
    for line in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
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


def blank_code(text: str) -> str:
    """Code and comments as spaces, so that what is left is prose at its old offsets."""
    if fences := find_fences(text):
        pieces, position = [], 0
        for fence in fences:
            pieces += [text[position : fence.start], _blank(text[fence.start : fence.end])]
            position = fence.end
        text = "".join([*pieces, text[position:]])
    if "\n    " in text or "\n\t" in text:
        text = re.sub(_INDENTED_CODE, lambda match: match[1] + _blank(match[2]), text)
    if "`" in text or "<!--" in text or "%%" in text:
        text = re.sub(_INLINE_CODE, lambda match: _blank(match[0]), text)
    return text


def code_spans(text: str) -> Iterator[re.Match[str]]:
    """Inline code, whose content is group 1."""
    fences = find_fences(text)
    spans = re.finditer(r"`(?<!``)([^`\n]++)`(?!`)", text)
    return (span for span in spans if not fence_at(fences, span.start()))


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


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
