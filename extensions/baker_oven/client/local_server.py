"""The server on this machine: where its files are, and starting it when it is needed."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from baker.api import BakerError, __version__
from baker.api.home import baker_home, make_state_folder, state_folder
from baker_oven.records import read_record

_STOP_SECONDS = 10


def oven_folder() -> Path:
    return state_folder() / "oven"


def require_extra(module: str = "django", extra: str = "oven") -> None:
    if not find_spec(module):
        remedy = f'Install baker with its extra. In a clone: pip install ".[{extra}]".'
        raise BakerError(f"this needs baker's `{extra}` extra", remedy)


def server_note() -> Path:
    """Where the server notes its process."""
    return oven_folder() / "server.json"


def ensure_running() -> None:
    require_extra()
    # This needs psutil, which comes with the extra.
    from baker_oven.background import end_process, noted_process, start_baker

    if noted_process(server_note()) and not _is_outdated():
        return
    from filelock import FileLock

    make_state_folder(oven_folder())
    log = oven_folder() / "server.log"
    variables = {name: value for name, value in os.environ.items() if not name.startswith("BAKER_")}
    variables["BAKER_HOME"] = str(baker_home())
    with FileLock(oven_folder() / "starting.lock"):
        if _is_outdated():
            end_process(server_note(), _STOP_SECONDS)
        if noted_process(server_note()):
            return
        arguments = ["serve", "--quiet"]
        if not start_baker(
            arguments, oven_folder(), note=server_note(), errors=log, variables=variables
        ):
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise BakerError(f"the local server did not start ({last_words})", f"See {log}.")


def _is_outdated() -> bool:
    """A server that was started before an upgrade lacks what newer commands ask for."""
    versions = (read_record(server_note()).get("version", "0"), __version__)
    running, own = ([int(part) for part in re.findall(r"\d+", each)] for each in versions)
    return running < own
