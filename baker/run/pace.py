"""Repeat a piece of work as often as a small share of the processor allows."""

import time
from collections.abc import Callable

# Seconds of processor time that can be saved up, so that rare work is not put off.
_MOST_SAVED = 0.01


class Paced:
    def __init__(self, work: Callable[[], None], share: float, shortest_pause: float) -> None:
        """`share` is of one core, and `shortest_pause` is in seconds."""
        self.work = work
        self._share, self._shortest_pause = share, shortest_pause
        self._saved = _MOST_SAVED
        self._last = 0.0

    def run_if_due(self) -> None:
        waited = time.monotonic() - self._last
        saved = min(self._saved + waited * self._share, _MOST_SAVED)
        if waited >= self._shortest_pause and saved > 0:
            start = time.process_time()
            try:
                self.work()
            finally:
                self._saved, self._last = saved - (time.process_time() - start), time.monotonic()
