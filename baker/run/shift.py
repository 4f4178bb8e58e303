"""One agent's shift: from the start of its client until that has gone."""

import os
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

from baker.run.client import Client
from baker.run.lineup import Entry
from baker.run.signals import noted_signals
from baker.run.terminal import restored_terminal
from baker.run.watch import Watch
from baker.transcripts.session import Session

_GLANCE_SECONDS = 0.2
_STATUS_AT_CTRL_C = 128 + signal.SIGINT


class Outcome(NamedTuple):
    # What baker exits with, unless there is a limit.
    status: int
    # The session that reached a limit.
    limit: Session | None = None
    # Whether the client exited by itself there.
    has_exited: bool = False


def work_shift(
    root: str, entry: Entry, prompt: str | None, can_be_relieved: Callable[[], bool]
) -> Outcome:
    """With no prompt, the agent starts where baker was started, as if it had been typed."""
    with noted_signals(has_terminal=os.isatty(0)) as signals, restored_terminal():
        client = Client(entry.target, entry.arguments, prompt, root if prompt else os.getcwd())
        try:
            watch = Watch(root, client, may_resume=bool(entry.arguments) and not prompt)
            outcome = _wait(client, watch, signals, can_be_relieved)
        finally:
            client.end()
    return Outcome(128 + signals[0]) if signals else outcome


def _wait(
    client: Client, watch: Watch, signals: list[int], can_be_relieved: Callable[[], bool]
) -> Outcome:
    limit = None
    while not signals:
        time.sleep(_GLANCE_SECONDS)
        if (status := client.status()) is not None:
            if limit or status == _STATUS_AT_CTRL_C:
                return Outcome(status)
            # Without a terminal, a client exits at a limit.
            return Outcome(status, watch.limit_at_exit(has_failed=status != 0), has_exited=True)
        if os.isatty(0):
            client.follow_into_background()
        limit = watch.limit()
        # With nobody to take over, the user is better off choosing another model in this client.
        if limit and (not limit.limit_is_on_one_model or can_be_relieved()):
            break
    return Outcome(0, limit)
