"""Tell an agent that is near its limit to bring hot.md up to date, once."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from baker.limits.file_names import file_name
from baker.limits.usage import end_of, usage_of
from baker.private_files import machine_folder
from baker.transcripts.accounts import account_holding, current_account
from baker.transcripts.event import Event
from baker.transcripts.times import parse_time

NEAR_PERCENT = 90
_MARKS_KEPT = 200


def reminder_for(event: Event) -> str:
    """What the hook should print, which is nearly always nothing."""
    # A subagent would use the reminder up, and the agent that holds the task would never get it.
    if event.text("agent_id"):
        return ""
    transcript = os.path.realpath(event.transcript) if event.transcript else ""
    holder = account_holding(event.agent, transcript) if transcript else None
    account, transcript = holder or (current_account(event.agent), "")
    windows = usage_of(event.agent, account, [transcript] if holder else [])
    near = [window for window in windows if window.used_percent >= NEAR_PERCENT]
    if not near or not _is_first_time(event.session_id, max(map(end_of, near))):
        return ""
    fullest = max(near, key=lambda window: window.used_percent)
    text = (
        f"baker: this account has used {fullest.used_percent:.0f}% of its {fullest.name} limit, "
        "so you may be cut off soon. Bring memory/hot.md up to date now, for the agent that will "
        "take over: the goal, what the user decided, what is done and what is next. Then carry on."
    )
    output = {"hookEventName": event.name, "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}) + "\n"


def _is_first_time(session_id: str, until: float) -> bool:
    """True for exactly one hook of a session, until the limit has reset."""
    folder, name = machine_folder("reminded"), file_name(session_id)
    if 0 < parse_time(folder.read(name).decode("latin-1")) <= time.time():
        with suppress(OSError):
            os.unlink(os.path.join(folder.path, name))
    if not folder.create(name, str(until)):
        return False
    folder.keep_last_written(_MARKS_KEPT)
    return True
