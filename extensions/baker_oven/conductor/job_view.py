"""A job's output for a person to read, as it grows."""

from collections.abc import Iterable

from baker.api.steps import Printout
from baker_oven.conductor.jobs import Job
from baker_oven.conductor.step_log import PART_BYTES, LogFollower, StepLog

GLANCE_SECONDS = 0.25
_HOUSEKEEPING = ("leftovers",)
_GAP = "[Some output is left out.]\n"
# After a gap this much is not shown either, since it may be the rest of a secret.
_MARGIN_BYTES = 8000
_LINE_BYTES = 2 * 1024 * 1024
# Of a hook's output, in a run's stored transcript.
_STORED_LENGTH = 10_000


class JobView:
    def __init__(self, job: Job, backlog_bytes: int = 2 * PART_BYTES) -> None:
        """Where more than `backlog_bytes` are new at once, only their end is shown."""
        self.job = job
        self._steps = {name: _StepView(job, name, backlog_bytes) for name in _shown_steps(job)}

    def news(self, *, is_last: bool) -> str:
        """All that was printed since the last call. `is_last` adds lines that have not ended."""
        begun = [view for view in self._steps.values() if view.has_begun()]
        # A step's last words come before the next step's first.
        text = "".join(view.news(is_last=is_last or view is not begun[-1]) for view in begun)
        if is_last:
            text += "".join(f"{end}\n" for end in map(self.job.bad_ending, self._steps) if end)
            for view in begun:
                view.close()
        return text


def with_hooks(transcript: str, agent_step: str, jobs: Iterable[Job]) -> str:
    """An agent's transcript, between the ends of what the jobs' other steps printed."""
    parts = {}
    for job in jobs:
        for name in _shown_steps(job):
            if StepLog(job.folder, name).path.exists():
                text = transcript if name == agent_step else job.readable(name, _STORED_LENGTH)
                parts[name] = f"{text.rstrip()}\n{job.bad_ending(name)}".strip()
    if list(parts) == [agent_step]:
        return parts[agent_step]
    return "".join(f"{_heading(name)}{text}\n" for name, text in parts.items())


def _shown_steps(job: Job) -> list[str]:
    names = (step["name"] for step in job.notes().get("steps", ()))
    return [name for name in names if name not in _HOUSEKEEPING]


def _heading(step: str) -> str:
    return f"--- {step}\n"


class _StepView:
    def __init__(self, job: Job, name: str, backlog_bytes: int) -> None:
        self._log = StepLog(job.folder, name)
        self._follower, self._printout = LogFollower(self._log, backlog_bytes), Printout()
        self._heading = _heading(name)
        self._unended = b""

    def has_begun(self) -> bool:
        return not self._heading or self._log.path.exists() or self._log.previous.exists()

    def news(self, *, is_last: bool) -> str:
        # Its start may be gone before the first look.
        has_lost_start = bool(self._heading) and self._log.previous.exists()
        (data, has_gap), text, self._heading = self._follower.read(), self._heading, ""
        if has_gap or has_lost_start:
            text, data = text + _GAP, data[_MARGIN_BYTES:].partition(b"\n")[2]
        else:
            data = self._unended + data
        end = len(data) if is_last else data.rfind(b"\n") + 1
        if len(data) - end > _LINE_BYTES:
            end = data.rfind(b" ") + 1 or len(data)
        lines, self._unended = data[:end].decode(errors="replace"), data[end:]
        return text + self._printout.readable(lines, is_last=is_last)

    def close(self) -> None:
        self._follower.close()
