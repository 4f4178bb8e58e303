"""The server on this machine: where its files are, and starting it when it is needed."""

import json
import os
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from baker.api import BakerError
from baker.api.home import baker_home, make_state_folder, state_folder, write_atomically

_START_SECONDS = 90


def oven_folder() -> Path:
    return state_folder() / "oven"


def require_extra(module: str = "django", extra: str = "oven") -> None:
    if not find_spec(module):
        remedy = f'Install baker with its extra. In a clone: pip install ".[{extra}]".'
        raise BakerError(f"this needs baker's `{extra}` extra", remedy)


def running_server() -> int | None:
    """Its process id. A number that another process has taken since does not count."""
    import psutil

    with suppress(OSError, ValueError, KeyError, psutil.Error):
        note = json.loads((oven_folder() / "server.json").read_bytes())
        process = psutil.Process(note["pid"])
        if abs(process.create_time() - note["started"]) < 2 and process.status() != "zombie":
            return int(process.pid)
    return None


def note_running_server() -> None:
    import psutil

    note = {"format": 1, "pid": os.getpid(), "started": psutil.Process().create_time()}
    write_atomically(oven_folder() / "server.json", json.dumps(note).encode())


def ensure_running() -> None:
    require_extra()
    if running_server():
        return
    import subprocess

    from filelock import FileLock

    make_state_folder(oven_folder())
    log = oven_folder() / "server.log"
    with FileLock(oven_folder() / "starting.lock"):
        if running_server():
            return
        with log.open("wb") as output:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "baker", "serve", "--quiet"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=oven_folder(),
                env={k: v for k, v in os.environ.items() if not k.startswith("BAKER_")}
                | {"BAKER_HOME": str(baker_home())},
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_SECONDS
        while not running_server():
            if child.poll() is not None or time.monotonic() > deadline:
                child.kill()
                last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise BakerError(f"the local server did not start ({last_words})", f"See {log}.")
            time.sleep(0.05)
