"""A task that a usage limit cuts off, and the hooks that see it."""

import json
import os
import re
import subprocess
import time

import claude_writer as records
from helpers import BAKER

REQUEST = "Make the invoice job skip free tenants. Do not touch LegacyBillingService."
CORRECTION = "Now add the tests; a tenant with no plan counts as free."
FAILURE = "KeyError: 'plan'"
TITLE = "# Continuing work on app"


def work(account):
    return [
        records.user(REQUEST),
        *records.edit(f"{account.root}/invoice.py"),
        records.agent("The filter is in. Shall I write the tests?"),
        records.user(CORRECTION),
        *records.shell("python -m unittest", 1, FAILURE),
    ]


def hit_limit(account, **options):
    """Claude Code's transcript of the task, which ends at a limit that resets in an hour."""
    quota = {"resetsAt": int(time.time()) + 3600}
    limit = records.error("You've hit your limit", error="rate_limit", quotaLimits=quota)
    return account.write(*work(account), limit, **{"time": time.time() - 600} | options)


def assert_has_the_task(brief):
    for fact in (REQUEST, CORRECTION, "invoice.py", "python -m unittest", FAILURE):
        assert fact in brief
    assert brief.count(TITLE) == 1


def run_hook(project, payload, *arguments, env=None, cwd="."):
    """Returns the hook's output. A hook never fails and never writes to stderr."""
    result = subprocess.run(
        [*BAKER, *arguments],
        input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
        cwd=project / cwd,
        env=os.environ | (env or {}),
        capture_output=True,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


def checkpoint(project, payload, *arguments, **options):
    assert run_hook(project, payload, "checkpoint", "--quiet", *arguments, **options) == ""


def pick_up(project, **fields):
    start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "next"}
    return run_hook(project, start | fields, "handoff", "--hook")


def record_of(project, brief):
    return project.read(re.search(r"`(\.baker/checkpoints/\S+\.md)`", brief)[1])


def saved(project):
    """The checkpoints, oldest first."""
    paths = sorted((project / ".baker/checkpoints").glob("*.json"))
    return [json.loads(path.read_text()) for path in paths]


def stop(transcript, **fields):
    return {
        "hook_event_name": "Stop",
        "session_id": transcript.stem,
        "transcript_path": str(transcript),
        **fields,
    }


def hook_errors(home):
    log = home / ".baker/state/hook-errors.log"
    return log.read_text() if log.exists() else ""
