"""How much of its allowance an account has used, as far as its agent tells.

An agent that tells has a module `usage` in its reader's folder, which defines `METER`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable

from baker.json_fields import Record
from baker.transcripts import READERS


class Window:
    """One allowance, such as that for five hours or for a week."""

    def __init__(self, name: str, used_percent: float, resets_at: float, seen_at: float) -> None:
        self.name = name
        self.used_percent = used_percent
        # Seconds since the epoch. `resets_at` is 0.0 when it is unknown.
        self.resets_at = resets_at
        self.seen_at = seen_at


class Meter:
    def __init__(
        self,
        transcripts: str,
        in_transcript: Callable[[str], list[Window]] | None = None,
        in_status: Callable[[Record, float], list[Window]] | None = None,
    ) -> None:
        # A glob pattern for every project's transcripts, from the account's top.
        self.transcripts = transcripts
        # The latest figures in a transcript, given its path.
        self.in_transcript = in_transcript
        # The figures in what the client gives its status line, given that and the time.
        self.in_status = in_status


def meter_for(agent: str) -> Meter | None:
    if agent not in READERS:
        return None
    module = f"baker.transcripts.{agent}.usage"
    try:
        __import__(module)
    except ModuleNotFoundError:
        return None
    meter: Meter = sys.modules[module].METER
    return meter


def percent(value: object) -> float | None:
    """None for anything but a number that a percentage could be."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value < 10_000 else None
