"""Run machine.toml's `notify` command, with an event as JSON on its standard input."""

import json
import logging
import os
import signal
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from baker.api.secrets import redact
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Ticket

_SECONDS = 15
log = logging.getLogger(__name__)


def notify(
    checkout: Checkout, event: str, message: str, ticket: Ticket | None = None, **more: Any
) -> None:
    if not checkout.machine.notify:
        return
    facts = {
        "event": event,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "project": checkout.settings.project,
        "ticket": ticket and ticket.key,
        "title": ticket and ticket.title,
        "message": redact(message),
        **more,
    }
    try:
        if status := _run(checkout, f"{json.dumps(facts)}\n"):
            log.warning("notify exited with %s, for the event %s", status, event)
    except (OSError, subprocess.TimeoutExpired) as error:
        log.warning("notify failed, for the event %s: %s", event, error)


def notify_if_stuck(checkout: Checkout, key: str) -> None:
    """After a run or a check, which is when a ticket comes to need a person."""
    if not checkout.machine.notify:
        return
    ticket = checkout.remote.ticket(key)
    # A hold is a person's own doing, or was told of when the conductor made it.
    if ticket.frozen_for not in ("", "hold"):
        notify(checkout, "question", ticket.frozen_reason, ticket, frozen_for=ticket.frozen_for)
    elif ticket.is_parked:
        notify(checkout, "parked", "Its last three runs failed.", ticket)


def _run(checkout: Checkout, text: str) -> int:
    with subprocess.Popen(
        list(map(os.path.expanduser, checkout.machine.notify)),
        cwd=checkout.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            process.communicate(text.encode(), _SECONDS)
        except subprocess.TimeoutExpired:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode
