"""Run a job's steps, and record how they ended. It outlives the conductor that started it."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from baker_oven.records import read_record, write_record


def run_job(folder: Path) -> None:
    write_record(folder / "pid.json", pid=os.getpid())
    job = read_record(folder / "job.json")
    os.environ.pop("TMUX", None)
    # Some agents believe this variable over their working folder, and tmux overwrites it.
    os.environ["PWD"] = job["worktree"]
    results = {}
    for step in job["steps"]:
        results[step["name"]] = status = _run(step, folder, job["worktree"])
        if status == 0 and step["mark"]:
            Path(step["mark"]).touch()
        if status is None or (status and step["is_needed"]):
            break
    write_record(folder / "outcome.json", results=results, ended=time.time())


def _run(step: dict[str, Any], folder: Path, worktree: str) -> int | None:
    """Its exit status, or None if it ran out of time."""
    log, source = folder / f"{step['name']}.log", folder / f"{step['name']}.in"
    source.write_text(step["stdin"], "utf-8")
    # Files, because a pipe stays open for as long as any child that the step leaves behind.
    with log.open("ab", 0) as output, log.open("rb") as echo, source.open("rb") as stdin:
        try:
            process = subprocess.Popen(
                step["command"], cwd=worktree, stdin=stdin, stdout=output, stderr=output
            )
        except (OSError, ValueError) as error:
            output.write(f"{error}\n".encode(errors="replace"))
            return 127
        deadline = time.monotonic() + step["seconds"]
        while time.monotonic() < deadline:
            try:
                return process.wait(0.5)
            except subprocess.TimeoutExpired:
                if sys.stdout.isatty():
                    shutil.copyfileobj(echo, sys.stdout.buffer)
                    sys.stdout.flush()
        process.terminate()
    return None


if __name__ == "__main__":
    run_job(Path(sys.argv[1]))
