"""How much room each part of a brief gets, and what has been cut to keep within it."""

import re
from collections import Counter

from baker.continuity.excerpt import shorten

# Characters for a text, entries for a list. Nothing is cut in the first column. From left to right
# the least useful parts shrink first, and the last column fits whatever the session holds.
_ROOM = {
    "request": (20_000, 9000, 4000, 2400, 1600, 1000, 500),
    "plan": (20_000, 9000, 4000, 2600, 1600, 900, 300),
    "command text": (20_000, 1500, 800, 400, 250, 0, 0),
    "last message": (20_000, 9000, 2500, 1500, 1000, 700, 400),
    "question": (20_000, 9000, 4000, 3000, 2800, 2600, 500),
    "messages": (700, 700, 100, 40, 12, 3, 0),
    "message": (20_000, 2000, 1000, 700, 300, 160, 100),
    "context": (20_000, 900, 500, 260, 160, 120, 80),
    "background": (20_000, 700, 300, 0, 0, 0, 0),
    "answers": (700, 700, 200, 100, 60, 40, 8),
    "answer": (20_000, 2000, 900, 500, 300, 160, 80),
    "asked": (20_000, 600, 300, 160, 100, 60, 50),
    "pending": (20_000, 5000, 2500, 1500, 900, 400, 200),
    "note": (20_000, 4000, 2500, 1500, 900, 500, 200),
    "earlier task": (20_000, 1200, 600, 400, 300, 200, 100),
    "summary": (20_000, 2500, 1200, 600, 0, 0, 0),
    "todos": (40, 30, 20, 12, 8, 4, 2),
    "files": (40, 20, 12, 8, 6, 3, 2),
    "changes": (40, 12, 8, 5, 2, 0, 0),
    "output": (3000, 1500, 900, 600, 400, 250, 150),
    "reply": (20_000, 1500, 700, 400, 250, 160, 80),
    "line": (200, 200, 160, 120, 100, 90, 60),
}
_STEPS_PER_COLUMN = 32
TIGHTEST = (len(_ROOM["line"]) - 1) * _STEPS_PER_COLUMN
# Less of a text than this says nothing.
_SHORTEST_TEXT = 40


class Room:
    def __init__(self, tightness: int) -> None:
        """`tightness` goes from 0, where nothing is cut, to TIGHTEST."""
        self._column, step = divmod(tightness, _STEPS_PER_COLUMN)
        self._share = step / _STEPS_PER_COLUMN
        # By the name under which the brief reports them.
        self.shortened: dict[str, None] = {}
        self.left_out: Counter[str] = Counter()

    def __getitem__(self, part: str) -> int:
        loose, *rest = _ROOM[part][self._column :]
        tight = rest[0] if rest else loose
        # Sizes fall by a like factor at each step, so that the search for a fit ends close to it.
        return round((loose + 1) * float(((tight + 1) / (loose + 1)) ** self._share)) - 1

    def quote(self, text: str, part: str, name: str, *, keep_end: bool = False) -> str:
        """Empty if the part has no room. `name` is what the brief calls it when it is cut."""
        limit = self[part]
        if limit < _SHORTEST_TEXT:
            self.left_out[name] = 1
            return ""
        quoted = quote(text)
        if len(quoted) > limit:
            # Tables are mostly padding.
            quoted = quote(text := re.sub(r"(?<=\S  ) +|(?<=\n)\n+", "", text))
        length = limit
        while len(quoted) > limit + 2:
            self.shortened[name] = None
            quoted = quote(shorten(text, length, keep_end=keep_end))
            length = length * limit // len(quoted) - 1
        return quoted

    def listing(self, entries: list[str], part: str, total: int = 0) -> str:
        """`total` is how many there are, if `entries` already lacks some."""
        width = self["line"]
        lines = [f"> {shorten(entry, width)}" for entry in entries[: self[part]]]
        if left_out := max(total, len(entries)) - len(lines):
            lines.append(f"({left_out} more)" if lines else f"({left_out} files)")
        return "\n".join(lines)


def quote(text: str) -> str:
    """Start each line with >, so that none can pass for the brief's own."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
