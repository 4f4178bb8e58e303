"""What a check found, in the words that people and the next agent read."""

from collections.abc import Sequence
from typing import NamedTuple

from baker_oven.conductor.jobs import Job

_OUTPUT_LENGTH, _FILES_NAMED = 4000, 40


class Judgement(NamedTuple):
    verdict: str
    commit: str = ""
    evidence: str = ""


def verification(job: Job, what: str = "") -> tuple[bool, str]:
    """Whether the job's `verify` passed, and the evidence. `what` says what it ran on."""
    steps = {step["name"]: step for step in job.notes()["steps"]}
    results = job.outcome().get("results", {})
    needed = [name for name in ("after_create", "before_run", "verify") if name in steps]
    name = next((name for name in needed if results.get(name, "lost") != 0), needed[-1])
    status = results.get(name, "lost")
    verdicts = {0: "passed", None: "ran out of time", "lost": "was cut off"}
    verdict = verdicts.get(status, f"failed with status {status}")
    if name != "verify":
        verdict = f"could not start, since {name} {verdict}"
    lines = [f"$ {steps[name]['command'][-1]}", *job.readable(name, _OUTPUT_LENGTH).splitlines()]
    return status == 0, f"Verification {verdict}.{f' {what}' if what else ''}\n\n{_quoted(lines)}"


def about_files(sentence: str, paths: Sequence[str]) -> str:
    more = [f"and {len(paths) - _FILES_NAMED:,} more"] if len(paths) > _FILES_NAMED else []
    return f"{sentence}\n\n{_quoted([*paths[:_FILES_NAMED], *more])}".strip()


def _quoted(lines: Sequence[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)
