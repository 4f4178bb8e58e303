"""Start, find and end the local server and the conductors. Each notes its process in a file."""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from baker.api import __version__
from baker_oven.records import read_record, write_record

# With -P, a folder named `baker` in the project cannot stand in for baker itself.
BAKER = (sys.executable, "-P", "-m", "baker")
_START_SECONDS = 90
_GLANCE_SECONDS = 0.05
# On Windows, closing the user's console would otherwise end it.
_OWN_HIDDEN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def note_this_process(note: Path) -> None:
    process = psutil.Process()
    write_record(note, pid=process.pid, started=process.create_time(), version=__version__)


def noted_process(note: Path) -> int | None:
    """Its id, while it runs. An id that another process has taken since does not count."""
    record = read_record(note)
    with suppress(KeyError, psutil.Error):
        process = psutil.Process(record["pid"])
        if abs(process.create_time() - record["started"]) < 2 and is_alive(process):
            return int(process.pid)
    return None


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def start_baker(
    arguments: Sequence[str],
    folder: Path,
    *,
    note: Path,
    errors: Path,
    variables: Mapping[str, str] | None = None,
) -> bool:
    """Start a command that outlives this one. Returns whether it got as far as writing `note`."""
    with errors.open("wb") as output:
        child = subprocess.Popen(
            [*BAKER, *arguments],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=output,
            start_new_session=True,
            creationflags=_OWN_HIDDEN_CONSOLE,
        )
    deadline = time.monotonic() + _START_SECONDS
    while not noted_process(note):
        if child.poll() is not None or time.monotonic() > deadline:
            child.kill()
            return False
        time.sleep(_GLANCE_SECONDS)
    return True


def end_process(note: Path, patience_seconds: int) -> bool:
    """Ask it to end, and kill it if it takes too long. Returns whether it was running."""
    if not (number := noted_process(note)):
        return False
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(number)
        process.terminate()
        deadline = time.monotonic() + patience_seconds
        while is_alive(process):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(_GLANCE_SECONDS)
    return True
