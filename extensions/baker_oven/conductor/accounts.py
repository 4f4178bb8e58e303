"""Which agents can work now. A pause holds for every conductor on the machine."""

import time
from hashlib import sha256
from pathlib import Path

from baker.api.sessions import clock
from baker_oven.client.local_server import oven_folder
from baker_oven.conductor.contract import Agent, Ticket
from baker_oven.conductor.machine import Machine
from baker_oven.conductor.slots import addon
from baker_oven.records import read_record, write_record

_USUAL_PAUSE_SECONDS = 30 * 60
# An agent that is signed out fails every ticket at once. Without this, it would park them all.
_QUICK_FAILURES_TO_PAUSE = 3
_QUICK_SECONDS = 30


class Accounts:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.agents: dict[str, Agent] = {
            name: addon("agent", profile.harness)(profile)
            for name, profile in machine.agents.items()
        }
        self._failed_quickly: dict[str, set[str]] = {}

    def obstacle(self, name: str) -> str | None:
        pause = read_record(self._pause_file(name))
        if pause and pause["until"] > time.time():
            return f"{name} is paused until {clock(pause['until'])}: {pause['reason']}."
        reason = self.agents[name].obstacle()
        return f"{name} cannot start: {reason}." if reason else None

    def choose(self, ticket: Ticket | None) -> str | None:
        return next((n for n in self._machine.agents_for(ticket) if not self.obstacle(n)), None)

    def withheld(self) -> str:
        """Why no ticket should be claimed, or nothing."""
        obstacles = [self.obstacle(name) or "" for name in self._machine.agents_for(None)]
        return " ".join(obstacles) if all(obstacles) else ""

    def pause(self, name: str, reason: str, until: float | None = None) -> float:
        if not until or until <= time.time():
            until = time.time() + _USUAL_PAUSE_SECONDS
        write_record(self._pause_file(name), until=until, reason=reason)
        return until

    def note_ending(self, name: str, ticket: str, seconds: float, *, has_crashed: bool) -> None:
        failed = self._failed_quickly.pop(name, set()) | {ticket}
        if not has_crashed or seconds > _QUICK_SECONDS:
            return
        if len(failed) < _QUICK_FAILURES_TO_PAUSE:
            self._failed_quickly[name] = failed
        else:
            self.pause(name, f"it failed at once on {', '.join(sorted(failed))}")

    def lift_pauses(self) -> None:
        for name in self.agents:
            self._pause_file(name).unlink(missing_ok=True)

    def _pause_file(self, name: str) -> Path:
        account = self.agents[name].account.encode(errors="replace")
        return oven_folder() / "pauses" / f"{sha256(account).hexdigest()[:16]}.json"
