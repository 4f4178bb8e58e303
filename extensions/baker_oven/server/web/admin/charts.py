"""The geometry of the charts. Lengths are percentages, so text keeps its size at any width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import count
from math import ceil
from typing import Any

Amounts = Mapping[date, float]
_GRID_LINES = 4
_DATES_NAMED = 5
_BAR_SHARE = 0.72


def in_full(amount: float) -> str:
    return f"{amount:,.2f}".rstrip("0").rstrip(".")


def in_short(amount: float) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        # Just under a million is not "1,000k".
        if round(amount / size, 3) >= 1:
            return in_full(round(amount / size, 1)) + letter
    return in_full(amount)


@dataclass(frozen=True)
class DayChart:
    """Columns on a time axis that has every day, with several series stacked."""

    unit: str
    days: Sequence[date]
    series: Mapping[str, Amounts]
    # What the table has for a day without data. An average of nothing is not 0.
    nothing: str = "0"

    @cached_property
    def highest(self) -> float:
        return max(sum(each.get(day, 0) for each in self.series.values()) for day in self.days)

    @cached_property
    def grid(self) -> list[dict[str, Any]]:
        return [
            {"y": 100 - 100 * amount / self._top, "label": in_short(amount)}
            for amount in range(0, self._top + 1, self._step)
        ]

    @cached_property
    def dates(self) -> list[dict[str, Any]]:
        """Counted back from today, by whole weeks where there are enough."""
        step = ceil(len(self.days) / _DATES_NAMED)
        step = ceil(step / 7) * 7 if step > 3 else step
        places = range(len(self.days) - 1, -1, -step)
        return [{"x": self._slot * (place + 0.5), "day": self.days[place]} for place in places]

    @cached_property
    def bars(self) -> list[dict[str, Any]]:
        bars = []
        for place, day in enumerate(self.days):
            x, y = self._slot * (place + (1 - _BAR_SHARE) / 2), 100.0
            for number, (name, amounts) in enumerate(self.series.items()):
                if amount := amounts.get(day):
                    height = 100 * amount / self._top
                    y -= height
                    shape = {"x": x, "y": y, "width": self._slot * _BAR_SHARE, "height": height}
                    facts = {"day": day, "series": number, "name": name, "amount": in_full(amount)}
                    bars.append(shape | facts)
        return bars

    @property
    def names(self) -> list[str]:
        return list(self.series)

    @property
    def table(self) -> list[tuple[date, list[str]]]:
        def cell(amounts: Amounts, day: date) -> str:
            return in_full(amounts[day]) if day in amounts else self.nothing

        return [
            (day, [cell(amounts, day) for amounts in self.series.values()])
            for day in reversed(self.days)
        ]

    @property
    def _slot(self) -> float:
        return 100 / len(self.days)

    @cached_property
    def _step(self) -> int:
        round_numbers = (first * 10**power for power in count() for first in (1, 2, 5))
        return int(next(step for step in round_numbers if step * _GRID_LINES >= self.highest))

    @property
    def _top(self) -> int:
        return max(ceil(self.highest / self._step), 1) * self._step


def ranking(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rows with a `name` and an `amount`, as bars that lie in a table."""
    largest = max((row["amount"] for row in rows), default=0) or 1
    return [
        {**row, "width": 100 * row["amount"] / largest, "amount": in_full(row["amount"])}
        for row in rows
    ]
