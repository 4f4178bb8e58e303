"""What a version or a constraint says, cut to major.minor so that a patch changes nothing."""

import re
from collections.abc import Callable

# Not inside a word: pyenv also writes names such as venv311 into .python-version.
_CLAUSE = (
    r"(?:(?<![\w.-])|(?<=^ruby-))(<=?|!=|>=?|~[=>]?|\^|=*)\s*v?(\d{1,9}(?:\.\d{1,9})*)[\w.*+-]*"
)
Version = tuple[int, ...]


def _clauses(text: str) -> list[tuple[str, Version]]:
    """Of a file, only the first line that is no comment counts."""
    lines = (line.strip() for line in text.split("\n"))
    line = next((line for line in lines if line and not line.startswith("#")), "")
    found = [] if "/" in line else re.findall(_CLAUSE, line[:200])
    return [(operator, tuple(map(int, number.split(".")))) for operator, number in found]


def _least(text: str) -> Version:
    return min((v for operator, v in _clauses(text) if operator[:1] not in ("<", "!")), default=())


def _dotted(version: Version) -> str:
    return ".".join(map(str, version[:2]))


def _range(text: str) -> str:
    """As "3.11", "3.10 to 3.12" or "3.10 or later"."""
    least, clauses = _least(text), _clauses(text)
    for operator, bound in clauses:
        if operator[:1] == "<" and len(least) > 1 and bound[0] == least[0] and len(bound) > 1:
            is_included = operator == "<=" or any(bound[2:])
            last = (bound[0], bound[1] - (not is_included))
            return _dotted(least) if last <= least[:2] else f"{_dotted(least)} to {_dotted(last)}"
    is_open = any(op[:1] in (">", "^") or (op == "~=" and len(v) < 3) for op, v in clauses)
    return f"{_dotted(least)} or later" if least and is_open else _dotted(least)


VERSION_FORMATS: dict[str, Callable[[str], str]] = {
    "version": lambda text: _dotted(_least(text)),
    "major": lambda text: _dotted(_least(text)[:1]),
    "range": _range,
}
