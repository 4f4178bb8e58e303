"""Word a run's steps for a person: redacted, short, and safe to store or print."""

import heapq
import os
import re
from itertools import count
from textwrap import indent

from baker.continuity.excerpt import clean, excerpt, one_line
from baker.json_fields import parse
from baker.transcripts.effort import read_printed
from baker.transcripts.tally import (
    CALL,
    COMMAND,
    DENIAL,
    ERROR,
    FAILURE,
    NOTICE,
    PROMPT,
    RESULT,
    SAID,
    Step,
    Tally,
)

# For each kind: what comes before its first line, before the others, and its most characters.
_FORMS = {
    PROMPT: ("Prompt: ", "  ", 4000),
    SAID: ("Agent: ", "  ", 20_000),
    COMMAND: ("$ ", "  ", 2000),
    CALL: ("> ", "  ", 400),
    RESULT: ("    ", "    ", 400),
    FAILURE: ("    Failed: ", "    ", 1500),
    DENIAL: ("    Denied: ", "    ", 400),
    ERROR: ("Error: ", "  ", 1500),
    NOTICE: ("", "", 400),
}
_RESULT_LINES = 6
# How far back the start of a secret is looked for.
_CONTEXT = 8000
# What is left of the first line where only the end of the output was kept.
_REST_OF_RECORD = r'\A(?!\{").*\}\n(?=\{")'


def worded(step: Step) -> str:
    first, others, length = _FORMS[step.kind]
    lines = excerpt(step.text, length, keep_end=step.kind in (RESULT, FAILURE)).split("\n")
    if step.kind == RESULT and len(lines) > _RESULT_LINES:
        lines[_RESULT_LINES // 2 : -_RESULT_LINES // 2] = ["[…]"]
    text = first + f"\n{others}".join(lines)
    if step.call:
        text = f"    From {one_line(step.call, 80)}:\n{text}"
    return indent(text, "| ", lambda line: True) + "\n" if step.is_subagents else text + "\n"


class Story:
    """Steps from several transcripts, in the order of their times. The oldest make room."""

    def __init__(self, length: int) -> None:
        self._room = length
        self._steps: list[tuple[float, int, str]] = []
        self._numbers = count()
        self._left_out = 0

    def add(self, step: Step) -> None:
        text = worded(step)
        heapq.heappush(self._steps, (step.time, next(self._numbers), text))
        self._room -= len(text)
        while self._room < 0:
            self._room += len(heapq.heappop(self._steps)[2])
            self._left_out += 1

    def text(self) -> str:
        gap = f"[{self._left_out} earlier steps are left out.]\n" if self._left_out else ""
        return gap + "".join(text for _, _, text in sorted(self._steps))


class Printout:
    """Turns what a program prints into text as it comes: a client's JSON into steps."""

    def __init__(self) -> None:
        self.tally = Tally(0, self._add_step)
        self._parts: list[str] = []
        self._plain: list[str] = []
        self._context = ""
        self._is_fresh, self._has_records = True, False

    def readable(self, printed: str, *, is_last: bool = True) -> str:
        """Takes whole lines. A message that comes in parts is held back until it ends."""
        if self._is_fresh and printed:
            self._is_fresh, printed = False, re.sub(_REST_OF_RECORD, "", printed, count=1)
        for line in printed.removesuffix("\n").split("\n") if printed else ():
            is_json = line.startswith('{"')
            record = parse(line) if is_json else {}
            if record and read_printed(record, self.tally):
                self._has_records = True
            # A kill leaves the start of a record, which is not shown.
            elif record or not (is_json and self._has_records):
                self._plain.append(f"{line}\n")
        if is_last:
            self.tally.end_speech()
        self._end_plain()
        text, self._parts = "".join(self._parts), []
        return text

    def _add_step(self, step: Step) -> None:
        self._end_plain()
        self._parts.append(worded(step))

    def _end_plain(self) -> None:
        """A secret of many lines may have begun in the lines that were given before."""
        if not self._plain:
            return
        text, self._plain = self._context + "".join(self._plain), []
        before, whole = clean(self._context), clean(text)
        shown = os.path.commonprefix([before, whole])  # noqa: RUF071
        self._parts.append(whole[len(shown) :])
        self._context = text[-_CONTEXT:]
