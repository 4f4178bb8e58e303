"""Keep the usage that a client tells its status line."""

from __future__ import annotations

import os
import time

from baker.json_fields import Record
from baker.limits.usage import store_usage
from baker.transcripts import READERS
from baker.transcripts.accounts import account_holding, current_account, remember_account
from baker.transcripts.event import Event
from baker.transcripts.usage import meter_for


def take_status(status: Record) -> str:
    """Returns a line to show, for a user who has no status line of their own."""
    for agent in READERS if status.get("rate_limits") else ():
        meter = meter_for(agent)
        if meter and meter.in_status and (windows := meter.in_status(status, time.time())):
            event = Event(status, agent)
            holder = event.transcript and account_holding(agent, os.path.realpath(event.transcript))
            account = holder[0] if holder else current_account(agent)
            store_usage(account, event.session_id, windows)
            remember_account(agent, account)
            return " · ".join(f"{each.name} {each.used_percent:.0f}%" for each in windows)
    return ""
