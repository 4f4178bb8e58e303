"""Hooks print nothing, so what goes wrong in them is kept here.

Each line has the time, the project's folder and the cause, with tabs between.
"""

import time

from baker.continuity.excerpt import one_line
from baker.private_files import machine_folder

LOG_FILE = "hook-errors.log"
_LINES_KEPT = 200
_FIELD_LENGTH = 500


def log_failure(folder: str, cause: str) -> None:
    fields = [_stamp(time.time()), one_line(folder, _FIELD_LENGTH), one_line(cause, _FIELD_LENGTH)]
    lines = [*_read_lines(), "\t".join(fields)]
    machine_folder().write(LOG_FILE, "\n".join(lines[-_LINES_KEPT:]) + "\n")


def failures_in(folder: str, since: float) -> list[tuple[str, str]]:
    """Each one's time and cause, oldest first."""
    folder, start = one_line(folder, _FIELD_LENGTH), _stamp(since)
    rows = [line.split("\t") for line in _read_lines() if line.count("\t") == 2]
    return [(when, cause) for when, where, cause in rows if where == folder and when >= start]


def _read_lines() -> list[str]:
    return machine_folder().read(LOG_FILE).decode(errors="replace").splitlines()


def _stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
