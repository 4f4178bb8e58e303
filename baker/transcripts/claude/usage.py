"""Claude Code tells its usage to its status line, and to nothing else."""

from __future__ import annotations

from baker.json_fields import Record, field, mapping
from baker.transcripts.times import parse_time
from baker.transcripts.usage import Meter, Window, percent


def _in_status(status: Record, now: float) -> list[Window]:
    windows = []
    for key, limit in mapping(status, "rate_limits").items():
        if (used := percent(field(limit, "used_percentage"))) is not None:
            name = key.replace("five_hour", "5-hour").replace("seven_day", "weekly")
            resets_at = parse_time(field(limit, "resets_at"))
            windows.append(Window(name.replace("_", " "), used, resets_at, now))
    return windows


METER = Meter("projects/*/*.jsonl", in_status=_in_status)
