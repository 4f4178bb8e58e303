"""The budget of one start of the conductor: a time to stop, and tokens for all its runs."""

import datetime as dates
import time
from pathlib import Path

from baker.api.sessions import clock
from baker_oven.records import read_record, write_record

_DAY_SECONDS = 86_400


class Night:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "night.json"

    def begin(self, until: dates.time | None, max_tokens: int | None) -> None:
        """A night that was cut off goes on with what it has spent, if the budget is the same."""
        budget = {"until": until and until.isoformat(), "max_tokens": max_tokens}
        known = read_record(self._file)
        is_recent = time.time() < min(
            known.get("began", 0) + _DAY_SECONDS, known.get("ends") or 1e99
        )
        if not (is_recent and known.items() >= budget.items()):
            write_record(self._file, **budget, began=time.time(), ends=_next(until), runs={})

    def end(self) -> None:
        self._file.unlink(missing_ok=True)

    def spend(self, run: str, tokens: int) -> None:
        """All that the run has used so far."""
        if (known := read_record(self._file)) and known["runs"].get(run, 0) != tokens:
            write_record(self._file, **known | {"runs": known["runs"] | {run: tokens}})

    def spent(self) -> int:
        return int(sum(read_record(self._file).get("runs", {}).values()))

    def describe(self) -> str:
        """Empty if it has no budget."""
        known, bounds = read_record(self._file), []
        if known.get("ends"):
            bounds.append(f"until {dates.datetime.fromtimestamp(known['ends']):%a %H:%M}")
        if known.get("max_tokens"):
            bounds.append(f"up to {known['max_tokens']:,} tokens, with {self.spent():,} used")
        return f"It starts runs {', and '.join(bounds)}." if bounds else ""

    def why_over(self) -> str:
        """Empty while more runs may start."""
        known = read_record(self._file)
        if known.get("ends") and time.time() >= known["ends"]:
            return f"The night ended at {clock(known['ends'])}."
        if known.get("max_tokens") and self.spent() >= known["max_tokens"]:
            return f"The night has used {self.spent():,} tokens of {known['max_tokens']:,}."
        return ""


def _next(until: dates.time | None) -> float | None:
    if until is None:
        return None
    now = dates.datetime.now(until.tzinfo)
    today = dates.datetime.combine(now.date(), until)
    return (today if today > now else today + dates.timedelta(days=1)).timestamp()
