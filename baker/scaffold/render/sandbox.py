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


class Job:
    """A child that imports a module of this package, then waits to call its `run` in `scratch`."""

    def __init__(
        self, module: str, scratch: Path, seconds: int = CPU_SECONDS, **variables: str
    ) -> None:
        self.scratch = scratch
        self._seconds = seconds
        home = scratch / "home"
        home.mkdir()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "PATH"), str(home))
        set_up = json.dumps({"path": _import_path(), "module": module, "cpu_seconds": seconds})
        self._child = subprocess.Popen(
            [sys.executable, "-I", "-X", "utf8", Path(__file__).with_name("child.py"), set_up],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=scratch,
            env=environment | variables,
        )

    def run(self, job: dict[str, Any]) -> None:
        cause = f"Copier went past the limit of {self._seconds} seconds"
        too_slow = BakerError(cause, "Look for an endless loop.")
        try:
            _, errors = self._child.communicate(json.dumps(job).encode(), _WALL_SECONDS)
        except subprocess.TimeoutExpired:
            raise too_slow from None
        finally:
            self.stop()
        if self._child.returncode < 0:
            raise too_slow
        if (self.scratch / "error.json").exists():
            raise BakerError(**json.loads((self.scratch / "error.json").read_bytes()))
        if self._child.returncode:
            last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
            remedy = "Check the disk space and baker's install."
            raise BakerError(f"Copier failed: {last_line}", remedy)

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()


def _import_path() -> list[str]:
    """Ours, since the child's home has no user site. Never the project's folder."""
    here = os.getcwd()
    entries = [os.path.abspath(entry) for entry in sys.path]
    return [entry for entry in entries if entry != here] + [str(Path(baker.__file__).parents[1])]
