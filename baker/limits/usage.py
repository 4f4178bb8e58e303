"""What is known of an account's usage. Hooks import this, so it loads little."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from baker.json_fields import Record, mappings, string
from baker.limits.file_names import file_name
from baker.private_files import machine_folder
from baker.transcripts.times import parse_time
from baker.transcripts.usage import Window, meter_for, percent

FORMAT = 1
# How long a figure is believed when the client does not say when it resets.
_ASSUMED_SECONDS = 5 * 3600


def usage_of(agent: str, account: str, transcripts: Iterable[str]) -> list[Window]:
    """The latest figure for each window that has not reset since."""
    meter = meter_for(agent)
    windows = _stored_windows(_stored(account)) if meter and meter.in_status else []
    if meter and meter.in_transcript:
        for path in filter(os.path.isfile, transcripts):
            windows += meter.in_transcript(path)
    latest = {each.name: each for each in sorted(windows, key=lambda each: each.seen_at)}
    return [window for window in latest.values() if end_of(window) > time.time()]


def end_of(window: Window) -> float:
    return window.resets_at or window.seen_at + _ASSUMED_SECONDS


def store_usage(account: str, session_id: str, windows: list[Window]) -> None:
    """Keep what a status line was told."""
    stored = _stored(account)
    known = {window.name: window for window in _stored_windows(stored)}
    is_same_session = string(stored, "session") == session_id
    news = [each for each in windows if _is_news(each, known.get(each.name), is_same_session)]
    if news:
        known |= {window.name: window for window in news}
        state = {"session": session_id, "windows": [vars(window) for window in known.values()]}
        machine_folder("usage").write_state(file_name(account), FORMAT, state)


def _is_news(window: Window, known: Window | None, is_same_session: bool) -> bool:
    if end_of(window) <= time.time():
        return False
    if not known or window.resets_at != known.resets_at or end_of(known) <= time.time():
        return True
    # A session left idle in another terminal goes on repeating its last, lower figure.
    if is_same_session:
        return window.used_percent != known.used_percent
    return window.used_percent > known.used_percent


def _stored(account: str) -> Record:
    return machine_folder("usage").read_state(file_name(account), FORMAT)


def _stored_windows(stored: Record) -> list[Window]:
    return [
        Window(
            string(each, "name"),
            percent(each.get("used_percent")) or 0,
            parse_time(each.get("resets_at")),
            parse_time(each.get("seen_at")),
        )
        for each in mappings(stored, "windows")
    ]
