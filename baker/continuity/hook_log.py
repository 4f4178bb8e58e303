"""Hooks print nothing, so what goes wrong in them is kept here."""

import time

from baker.continuity.excerpt import one_line
from baker.continuity.private_files import machine_folder

LOG_FILE = "hook-errors.log"
_LINES_KEPT = 200


def log_failure(folder: str, message: str) -> None:
    """One line each: the time, the folder and the cause, with tabs between."""
    state = machine_folder()
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = "\t".join([now, one_line(folder, 500), one_line(message, 500)])
    lines = [*state.read(LOG_FILE).decode(errors="replace").splitlines(), line]
    state.write(LOG_FILE, "\n".join(lines[-_LINES_KEPT:]) + "\n")
