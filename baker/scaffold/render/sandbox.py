"""Run Copier in a child process with a temporary home, a bare environment and a deadline.

A template can read any variable through `expandvars`, and a merge obeys any git configuration,
so the child gets none of either.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import baker
from baker.errors import BakerError

CPU_SECONDS = 10
_WALL_SECONDS = 120
_INHERITED = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="baker-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def run_job(
    module: str, scratch: Path, job: dict[str, Any], seconds: int = CPU_SECONDS, **variables: str
) -> None:
    """Call `run(job)` of a module in this package, inside `scratch`."""
    home = scratch / "home"
    home.mkdir()
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "PATH"), str(home))
    request = {"path": _import_path(), "module": module, "job": job, "cpu_seconds": seconds}
    too_slow = BakerError(
        f"Copier went past the limit of {seconds} seconds", "Look for an endless loop."
    )
    try:
        child = subprocess.run(
            [sys.executable, "-I", "-X", "utf8", Path(__file__).with_name("child.py")],
            input=json.dumps(request).encode(),
            capture_output=True,
            cwd=scratch,
            env=environment | variables,
            timeout=_WALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    if child.returncode < 0:
        raise too_slow
    if (scratch / "error.json").exists():
        raise BakerError(**json.loads((scratch / "error.json").read_bytes()))
    if child.returncode:
        last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BakerError(f"Copier failed: {last_line}", "Check the disk space and baker's install.")


def _import_path() -> list[str]:
    """Ours, since the child's home has no user site. Never the project's folder."""
    here = os.getcwd()
    entries = [os.path.abspath(entry) for entry in sys.path]
    return [entry for entry in entries if entry != here] + [str(Path(baker.__file__).parents[1])]
