"""Run Copier in a child process with a temporary home, a bare environment and a deadline.

A template can read any variable through `expandvars`, and a merge obeys any git configuration,
so the child gets none of either.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import baker
from baker.errors import BakerError, MachineError

CPU_SECONDS = 10
_WALL_SECONDS = 120
_INHERITED = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH")
_GIT_SETTINGS = """\
[user]
name = baker
email = baker@localhost
[merge]
conflictStyle = diff3
[core]
fsync = none
[maintenance]
auto = false
"""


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
        try:
            _, errors = self._child.communicate(json.dumps(job).encode(), _WALL_SECONDS)
        except subprocess.TimeoutExpired:
            raise _too_slow(_WALL_SECONDS) from None
        finally:
            self.stop()
        if self._child.returncode < 0:
            raise self._ended_by(-self._child.returncode)
        if (self.scratch / "error.json").exists():
            raise BakerError(**json.loads((self.scratch / "error.json").read_bytes()))
        if self._child.returncode:
            last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
            remedy = "Nothing was changed. If that names no cause, install baker again."
            raise MachineError(f"Copier failed: {last_line.rstrip('.')}", remedy)

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def _ended_by(self, number: int) -> BakerError:
        if number == signal.SIGXCPU:
            return _too_slow(self._seconds)
        name = next((known.name for known in signal.Signals if known == number), number)
        remedy = "Nothing was changed. Try again; if it recurs, the machine may be short of memory."
        return MachineError(f"Copier was ended by the signal {name}", remedy)


def start_git_job(module: str, scratch: Path, seconds: int = CPU_SECONDS) -> Job:
    """A job with git on its PATH. That git obeys none of the user's settings."""
    path = os.environ.get("PATH", os.defpath)
    job = Job(module, scratch, seconds, PATH=path, GIT_CONFIG_NOSYSTEM="1", GIT_ATTR_NOSYSTEM="1")
    # Every git reads this file. Only 2.32 and later know GIT_CONFIG_GLOBAL.
    (scratch / "home/.gitconfig").write_text(_GIT_SETTINGS)
    return job


def _too_slow(seconds: int) -> BakerError:
    cause = f"Copier went past the limit of {seconds} seconds"
    return BakerError(cause, "Look for an endless loop.")


def _import_path() -> list[str]:
    """Ours, since the child's home has no user site. Never the project's folder."""
    here = os.getcwd()
    entries = [os.path.abspath(entry) for entry in sys.path]
    return [entry for entry in entries if entry != here] + [str(Path(baker.__file__).parents[1])]
