"""How a client's hooks tell `baker run` which session the client is in.

A hook inherits the client's environment, so only the client that `run` started writes the note.
"""

from __future__ import annotations

import os

from baker.json_fields import Record
from baker.private_files import machine_folder
from baker.transcripts.event import Event

# The agent that `run` started, a dash, and a number that no other start has.
NOTE_VARIABLE = "BAKER_WATCH"
# Set for a client whose opening prompt is the brief, so that pick-up gives it no other.
BRIEFED_VARIABLE = "BAKER_BRIEFED"
FORMAT = 1


def write_note(name: str, event: Event) -> None:
    agent, _, number = name.partition("-")
    # The client may have started another agent as a tool, and that inherits the variable too.
    if agent == event.agent and number.isdecimal() and agent.isalnum() and event.session_id:
        note = {"session": event.session_id, "transcript": event.transcript}
        machine_folder("running").write_state(name, FORMAT, note)


def read_note(name: str) -> Record:
    return machine_folder("running").read_state(name, FORMAT)


def note_path(name: str) -> str:
    return os.path.join(machine_folder("running").path, name)
