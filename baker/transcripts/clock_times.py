"""Read the time at which a limit resets from the words that a client shows its user."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# "try again at 2:22 PM", "try again at Jan 2nd, 2027 2:22 PM", "resets Oct 9 at 8pm (Asia/Tokyo)"
_CLOCK_TIME = (
    r"(?i)(?:try again|resets?)(?: at| on)? "
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m)?"
    r"(?: ?\((?P<zone>[\w/+-]+)\))?"
)
_MINUTE = timedelta(minutes=1)


def stated_clock_time(message: str, said_at: float) -> float | None:
    """In epoch seconds. A time that names no zone is this machine's local time."""
    match = re.search(_CLOCK_TIME, message)
    try:
        return _next_occurrence(match, said_at).timestamp() if match else None
    except (KeyError, OSError, OverflowError, ValueError):
        # No such date, or no such zone.
        return None


def _next_occurrence(match: re.Match[str], said_at: float) -> datetime:
    now = datetime.fromtimestamp(said_at, _zone(match["zone"]))
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    reset = now.replace(hour=hour, minute=int(match["minute"] or 0), second=0, microsecond=0)
    if match["month"]:
        month = _MONTHS.index(match["month"].lower()) + 1
        year = int(match["year"] or (now.year + 1 if month < now.month else now.year))
        reset = reset.replace(year=year, month=month, day=int(match["day"]))
    if reset <= now < reset + _MINUTE:
        # Clients leave out the seconds, so the limit ends later in this very minute.
        return reset + _MINUTE
    return reset + timedelta(days=1) if reset < now and not match["month"] else reset


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    if name == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)
