"""A job is a few commands in a worktree. All that is known of it is in its folder."""

import os
import re
import shutil
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from baker.api.git import inherited_variables
from baker.api.secrets import redact
from baker.api.steps import Printout
from baker_oven.background import is_alive
from baker_oven.conductor.contract import Executor
from baker_oven.conductor.step_log import StepLog
from baker_oven.records import read_record, write_record

# Every process of a job inherits this variable, however far it detaches.
MARKER = "BAKER_JOB"
_WRAPPER = "baker_oven.conductor.wrapper"
_SECONDS_TO_END = 5
# A few steps can take this much of an agent's JSON.
_RECORD_BYTES = 200_000
_SECONDS_TO_START = 2
_NOT_TEXT = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")


@dataclass(frozen=True)
class Step:
    name: str
    command: Sequence[str]
    seconds: int
    stdin: str = ""
    # Whether its failure ends the job.
    is_needed: bool = True
    # A file to make when it succeeds.
    mark: str = ""


class Job:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def start(
        self,
        executor: Executor,
        steps: Sequence[Step],
        worktree: Path,
        variables: Mapping[str, str | None],
        **notes: Any,
    ) -> None:
        """Variables are never stored: they hold tokens."""
        write_record(
            self.folder / "job.json",
            steps=[asdict(step) for step in steps],
            worktree=str(worktree),
            started=time.time(),
            **notes,
        )
        given = {**inherited_variables(), **variables}
        given[MARKER] = str(self.folder)
        command = [sys.executable, "-P", "-m", _WRAPPER, str(self.folder)]
        executor.start(self.folder, command, {k: v for k, v in given.items() if v is not None})

    def notes(self) -> dict[str, Any]:
        """Empty if it was never started."""
        return read_record(self.folder / "job.json")

    def outcome(self) -> dict[str, Any]:
        """`results` has each step's exit status, or None for one that ran out of time."""
        return read_record(self.folder / "outcome.json")

    def is_running(self) -> bool:
        if not self.notes() or self.outcome():
            return False
        if not (pid := read_record(self.folder / "pid.json").get("pid")):
            # While a process starts, it shows neither its arguments nor its variables.
            is_starting = 0 <= time.time() - self.notes()["started"] < _SECONDS_TO_START
            return is_starting or bool(self._processes())
        with suppress(psutil.Error, OSError):
            return self._is_marked(psutil.Process(pid))
        return False

    def output(self, step: str, length: int) -> str:
        """The end of it, redacted."""
        # A secret that the cut divides would not be found.
        end = StepLog(self.folder, step).end(length + 10_000).decode(errors="replace")
        return redact(_NOT_TEXT.sub("", end))[-length:].strip()

    def readable(self, step: str, length: int) -> str:
        """The same for a person: an agent's JSON becomes steps, and control characters go."""
        end = StepLog(self.folder, step).end(length + _RECORD_BYTES).decode(errors="replace")
        return Printout().readable(end)[-length:].strip()

    def failure(self, step: str) -> str:
        """A sentence and the last output, or nothing if that step did not fail."""
        ending = self.bad_ending(step)
        return ending and f"{ending}\n{self.readable(step, 1500)}".strip()

    def bad_ending(self, step: str) -> str:
        """The sentence alone."""
        if (status := self.outcome().get("results", {}).get(step, 0)) == 0:
            return ""
        return f"{step} ran out of time." if status is None else f"{step} exited with {status}."

    def stop(self, sparing: Collection[psutil.Process] = ()) -> None:
        if not self.folder.exists():
            return
        deadline = time.monotonic() + _SECONDS_TO_END
        asked: set[psutil.Process] = set()
        while left := self._processes().difference(sparing) | {p for p in asked if is_alive(p)}:
            if time.monotonic() > deadline + _SECONDS_TO_END:
                raise OSError(f"process {left.pop().pid} does not end")
            for process in left:
                with suppress(psutil.Error):
                    if time.monotonic() > deadline:
                        process.kill()
                    elif process not in asked:
                        process.terminate()
            asked |= left
            time.sleep(0.02)

    def discard(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _processes(self) -> set[psutil.Process]:
        """Those that are the job's, and their children, which may have dropped the marker."""
        found = set()
        session = read_record(self.folder / "pid.json").get("pid")
        worktree = self.notes().get("worktree")
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if _is_orphan(process, session, worktree) or self._is_marked(process):
                    found |= {process, *filter(is_alive, process.children(recursive=True))}
        return found

    def _is_marked(self, process: psutil.Process) -> bool:
        """macOS hides most processes' variables, so the wrapper is known by its arguments too."""
        is_wrapper = process.cmdline()[-2:] == [_WRAPPER, str(self.folder)]
        return bool(is_wrapper or process.environ().get(MARKER) == str(self.folder))


def _is_orphan(process: psutil.Process, session: int | None, worktree: str | None) -> bool:
    """One that the wrapper's session left behind. Its id may be in use again, hence the folder."""
    if sys.platform == "win32" or not worktree or process.pid in (0, session):
        return False
    is_in_session = os.getsid(process.pid) == session and is_alive(process)
    return is_in_session and Path(process.cwd()).is_relative_to(os.path.realpath(worktree))
