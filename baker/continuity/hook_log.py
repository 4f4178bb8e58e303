"""Hooks print nothing, so what goes wrong in them is kept here."""

import time

from baker.continuity.excerpt import one_line
from baker.private_files import machine_folder

LOG_FILE = "hook-errors.log"
_LINES_KEPT = 200


def failures_in(folder: str, since: float) -> list[tuple[str, str]]:
    """Each one's time and cause, oldest first."""
    lines = machine_folder().read(LOG_FILE).decode(errors="replace").splitlines()
    rows = [row for line in lines if len(row := line.split("\t")) == 3]
    start = _stamp(since)
    return [(t, cause) for t, place, cause in rows if place == one_line(folder, 500) and t >= start]


def _stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def log_failure(folder: str, message: str) -> None:
    """One line each: the time, the folder and the cause, with tabs between."""
    state = machine_folder()
    line = "\t".join([_stamp(time.time()), one_line(folder, 500), one_line(message, 500)])
    lines = [*state.read(LOG_FILE).decode(errors="replace").splitlines(), line]
    state.write(LOG_FILE, "\n".join(lines[-_LINES_KEPT:]) + "\n")
