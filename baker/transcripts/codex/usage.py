"""Codex records its usage in the transcript, after each request."""

from __future__ import annotations

from baker.json_fields import Record, count, mapping, parse, string
from baker.transcripts.jsonl import lines_backward
from baker.transcripts.times import parse_time
from baker.transcripts.usage import Meter, Window, percent

_TAIL_BYTES = 512 * 1024


def _in_transcript(path: str) -> list[Window]:
    for line in lines_backward(path, _TAIL_BYTES):
        # A refusal's record has no figures, so those of the request before it stand.
        if b'"used_percent"' in line and (windows := _windows(parse(line))):
            return windows
    return []


def _windows(record: Record) -> list[Window]:
    limits, time = mapping(record, "payload", "rate_limits"), parse_time(record.get("timestamp"))
    windows = []
    for key in ("primary", "secondary"):
        limit = mapping(limits, key)
        if (used := percent(limit.get("used_percent"))) is not None:
            wait = count(limit, "resets_in_seconds")
            resets_at = parse_time(limit.get("resets_at")) or (
                time + wait if 0 < wait < time else 0
            )
            # Only an allowance for one model has a name.
            name = (
                f"{_period(count(limit, 'window_minutes')) or key} {string(limits, 'limit_name')}"
            )
            windows.append(Window(name.strip(), used, resets_at, time))
    return windows


def _period(minutes: int) -> str:
    # Some versions give a minute less, such as 299.
    hours = (minutes + 30) // 60
    if not hours:
        return f"{minutes}-minute" if minutes else ""
    if hours % 24:
        return f"{hours}-hour"
    return "weekly" if hours == 7 * 24 else f"{hours // 24}-day"


METER = Meter("sessions/*/*/*/rollout-*.jsonl", in_transcript=_in_transcript)
