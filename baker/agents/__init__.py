"""The agents that baker supports. Each is a module here with an `AGENT`, and its templates."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from baker.agents.agent import Agent, Derivation, Output
from baker.errors import UsageError, suggest
from baker.places import SKILLS


def _find_records() -> list[Agent]:
    files = (name for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0].isalpha())
    modules = (import_module(f"{__name__}.{name.removesuffix('.py')}") for name in files)
    records = [module.AGENT for module in modules if hasattr(module, "AGENT")]
    return sorted(records, key=lambda agent: agent.position)


AGENTS: dict[str, Agent] = {agent.name: agent for agent in _find_records()}
DEFAULT_AGENTS = tuple(name for name, agent in AGENTS.items() if agent.is_default)
OUTPUTS: dict[str, Output] = {
    path: output for agent in AGENTS.values() for output in agent.outputs for path in output.paths
}
MCP_FILES = {path: output for path, output in OUTPUTS.items() if output.servers_key}
# The bridges that are Markdown, and import AGENTS.md. Before baker, they held instructions.
VENDOR_FILES = tuple(path for path in OUTPUTS if OUTPUTS[path].is_bridge and path.endswith(".md"))
# The files that baker shares with the user entry by entry.
SETTINGS_FILES = [path for path in OUTPUTS if not (OUTPUTS[path].is_whole or path in VENDOR_FILES)]
DERIVATIONS = [derivation for agent in AGENTS.values() for derivation in agent.derived]


def agent_named(name: str) -> Agent:
    if name.lower() not in AGENTS:
        raise UsageError(f"unknown agent '{name}'", suggest(name, AGENTS))
    return AGENTS[name.lower()]


def detect_agents(root: Path, defaults: tuple[str, ...] = DEFAULT_AGENTS) -> tuple[str, ...]:
    """The default agents, and any other whose files the project has and that AGENTS.md reaches."""

    def is_used(agent: Agent) -> bool:
        is_hidden = any((root / path).is_file() for path in agent.hiding_files)
        return not is_hidden and any((root / sign).exists() for sign in agent.signs)

    return tuple(name for name, agent in AGENTS.items() if name in defaults or is_used(agent))


def owners_of(path: str) -> set[str]:
    """The agents that a file is there for, in any folder. Empty if it is no agent's own."""
    # A skill may carry any file as an example.
    if path.startswith(f"{SKILLS}/"):
        return set()
    return {name for name, agent in AGENTS.items() if _is_among(path, agent.own_paths)}


def is_read_by(name: str, path: str) -> bool:
    """Some agents also read the instructions or the skills of another."""
    reading = AGENTS[name].reading
    return _is_among(path, (*reading.names, *reading.other_skills))


def _is_among(path: str, places: Iterable[str]) -> bool:
    """`places` are files and folders, or a folder's files as `folder/*.ending`."""
    for place in places:
        start, _, ending = place.partition("/*")
        if f"/{start}/" in f"/{path}/" and path.endswith(ending):
            return True
    return False


def derivation_into(path: str) -> Derivation | None:
    return next((each for each in DERIVATIONS if path.startswith(f"{each.target}/")), None)
