"""Run a job's steps, and record how they ended. It outlives the conductor that started it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from baker_oven.conductor.step_log import StepLog
from baker_oven.records import read_record, write_record

# A child that a step leaves behind keeps its pipe open, so the end of that is not awaited longer.
_LAST_WORDS_SECONDS = 2
_ECHO_BYTES = 256 * 1024
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run_job(folder: Path) -> None:
    write_record(folder / "pid.json", pid=os.getpid())
    job = read_record(folder / "job.json")
    os.environ.pop("TMUX", None)
    # Some agents believe this variable over their working folder, and tmux overwrites it.
    os.environ["PWD"] = job["worktree"]
    for number in _STOPS:
        signal.signal(number, _leave)
    if sys.stdout.isatty():
        # In a thread, so that a stalled terminal holds up neither a step nor its time limit.
        Thread(target=_echo, args=[folder], daemon=True).start()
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
    log, source = StepLog(folder, step["name"]), folder / f"{step['name']}.in"
    source.write_text(step["stdin"], "utf-8", "replace")
    log.path.touch()
    pipe, output = os.pipe()
    logger = Thread(target=log.fill_from, args=[pipe], daemon=True)
    logger.start()
    try:
        with source.open("rb") as stdin, open(output, "wb") as stdout:
            process = subprocess.Popen(
                step["command"], cwd=worktree, stdin=stdin, stdout=stdout, stderr=stdout
            )
        return process.wait(step["seconds"])
    except (OSError, ValueError) as error:
        log.append(f"{error}\n".encode(errors="replace"))
        return 127
    except subprocess.TimeoutExpired:
        _end_steps(folder)
        return None
    finally:
        logger.join(_LAST_WORDS_SECONDS)


def _leave(number: int, _: object) -> None:
    """The step is being ended too, and its pipe stays open while it saves its work."""
    for each in _STOPS:
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def _end_steps(folder: Path) -> None:
    """The conductor would, but it may not be running."""
    import psutil

    from baker_oven.conductor.jobs import Job

    wrapper = psutil.Process()
    with suppress(OSError):
        Job(folder).stop(sparing=[wrapper, *wrapper.parents()])


def _echo(folder: Path) -> None:
    from baker_oven.conductor.job_view import GLANCE_SECONDS, JobView
    from baker_oven.conductor.jobs import Job

    view = JobView(Job(folder), _ECHO_BYTES)
    with suppress(OSError):
        while True:
            # Python could not exit while this thread was blocked inside `sys.stdout`.
            text = view.news(is_last=False).encode()
            while text:
                text = text[os.write(sys.stdout.fileno(), text) :]
            time.sleep(GLANCE_SECONDS)


if __name__ == "__main__":
    run_job(Path(sys.argv[1]))
