"""Turn the times in transcripts into epoch seconds, without the cost of importing `datetime`."""

import re

_ISO = (
    r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?"
    r" ?(?:Z|([+-])(\d\d):?(\d\d)?)?"
)
# As seconds this is the year 5138; as milliseconds, 1973.
_LARGEST_SECONDS = 1e11


def parse_time(value: object) -> float:
    """ISO text (UTC unless it has an offset), epoch seconds or milliseconds; 0.0 when unknown."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return _parse_iso(str(value).strip())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return 0.0
    if not 0 < value < _LARGEST_SECONDS * 1000:
        return 0.0
    return float(value) if value < _LARGEST_SECONDS else value / 1000


def is_since(time: float, start: float) -> bool:
    """Some transcripts give their times in whole seconds."""
    return time >= start or time == int(start)


def _parse_iso(text: str) -> float:
    # Nearly every time looks like 2026-01-31T12:00:00.000Z, where the separators are three apart.
    # Slicing that spares compiling the pattern, which costs half a millisecond.
    if len(text) == 24 and text[4:20:3] + text[23] == "--T::.Z":
        parts = [text[:4], *(text[at : at + 2] for at in (5, 8, 11, 14)), text[17:23], "", "", ""]
    elif match := re.fullmatch(_ISO, text):
        parts = list(match.groups(""))
    else:
        return 0.0
    try:
        year, month, day, hour, minute = (int(part or 0) for part in parts[:5])
        second = float(parts[5] or 0)
    except ValueError:
        return 0.0
    if not (1970 <= year < 5000 and 1 <= month <= 12 and 1 <= day <= 31):
        return 0.0
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 61):
        return 0.0
    offset = int(parts[7] or 0) * 60 + int(parts[8] or 0)
    minute += offset if parts[6] == "-" else -offset
    return ((_days_since_epoch(year, month, day) * 24 + hour) * 60 + minute) * 60 + second


def _days_since_epoch(year: int, month: int, day: int) -> int:
    # Counting years from March puts the leap day last.
    year, month = divmod(year * 12 + month - 3, 12)
    leap_days = year // 4 - year // 100 + year // 400
    return year * 365 + leap_days + (153 * month + 2) // 5 + day - 719469
