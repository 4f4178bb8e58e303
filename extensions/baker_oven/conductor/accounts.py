"""Which agents can work now. A pause holds for every conductor, and for all of baker."""

from baker.api import pauses
from baker.api.sessions import clock
from baker_oven.conductor.contract import Agent, Footprint, Ticket
from baker_oven.conductor.machine import Machine
from baker_oven.conductor.slots import addon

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
        for key in (self.agents[name].account, self._model_key(name)):
            if pause := pauses.pause_of(key):
                return f"{name} is paused until {clock(pause.until)}: {pause.reason}."
        reason = self.agents[name].obstacle()
        return f"{name} cannot start: {reason}." if reason else None

    def choose(self, ticket: Ticket | None) -> str | None:
        return next((n for n in self._machine.agents_for(ticket) if not self.obstacle(n)), None)

    def withheld(self) -> str:
        """Why no ticket should be claimed, or nothing."""
        obstacles = [self.obstacle(name) or "" for name in self._machine.agents_for(None)]
        return " ".join(obstacles) if all(obstacles) else ""

    def pause_at_limit(self, name: str, footprint: Footprint) -> float:
        """Returns when the pause ends."""
        is_one_model = footprint.limit_is_on_one_model
        key = self._model_key(name) if is_one_model else self.agents[name].account
        return pauses.pause(key, pauses.AT_LIMIT, footprint.resets_at).until

    def note_ending(self, name: str, ticket: str, seconds: float, *, has_crashed: bool) -> None:
        failed = self._failed_quickly.pop(name, set()) | {ticket}
        if not has_crashed or seconds > _QUICK_SECONDS:
            return
        if len(failed) < _QUICK_FAILURES_TO_PAUSE:
            self._failed_quickly[name] = failed
        else:
            reason = f"it failed at once on {', '.join(sorted(failed))}"
            pauses.pause(self.agents[name].account, reason)

    def lift_pauses(self) -> None:
        for name, agent in self.agents.items():
            pauses.lift(agent.account)
            pauses.lift(self._model_key(name))

    def _model_key(self, name: str) -> str:
        profile = self._machine.agents[name]
        # The arguments can choose a model too.
        return f"one model of {self.agents[name].account}: {profile.model} {profile.arguments}"
