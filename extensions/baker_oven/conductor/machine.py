"""machine.toml: this machine's name, capacity, agents and permissions."""

import os
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from baker.api import BakerError, suggest
from baker.api.home import baker_home
from baker.api.settings import Table, read_versioned_toml
from baker_oven import states
from baker_oven.client import package_caches
from baker_oven.conductor.contract import NeedsPersonError, Profile, Sandbox, Ticket

FORMAT = 1
_TOP_KEYS = ("format", "name", "max_parallel", "default_agent", "fallback", "allow", "notify")


@dataclass(frozen=True)
class Machine:
    name: str
    max_parallel: int
    default_agent: str
    fallback: tuple[str, ...]
    routes: Mapping[str, str]
    agents: Mapping[str, Profile]
    # The command that is told of events, as words. Empty for none.
    notify: tuple[str, ...]
    sandbox: Sandbox | None = None

    def cache_variables(self) -> dict[str, str | None]:
        """For every command in a worktree: some tools must find there what an agent installed."""
        return package_caches.prepare() if self.sandbox else {}

    def agents_for(self, ticket: Ticket | None) -> list[str]:
        """In the order to try them. Those for no ticket in particular end every list."""
        first = self._first_choice(ticket) if ticket else self.default_agent
        if first not in self.agents:
            raise NeedsPersonError(
                f"A label names the agent '{first}', which {self.name}'s machine.toml lacks."
            )
        return list(dict.fromkeys([first, *self.fallback, self.default_agent]))

    def _first_choice(self, ticket: Ticket) -> str:
        """The label `agent:NAME@STATE` wins, then `agent:NAME`, then the state's route."""
        named = [each.removeprefix("agent:") for each in ticket.labels if each.startswith("agent:")]
        ending = f"@{ticket.state}"
        for_this_state = [name.removesuffix(ending) for name in named if name.endswith(ending)]
        for_any_state = [name for name in named if "@" not in name]
        route = self.routes.get(ticket.state, self.default_agent)
        return [*for_this_state, *for_any_state, route][0]


def machine_file() -> Path:
    return baker_home() / "machine.toml"


def read_machine() -> Machine:
    if not machine_file().exists():
        raise BakerError("this machine has no machine.toml", "Run `baker oven init`.")
    table = read_versioned_toml(machine_file(), FORMAT)
    table.allow_only(*_TOP_KEYS, "routes", "agents", "sandbox")
    table.refuse_misplaced(*_TOP_KEYS)
    catalog, routes = table.table("agents"), table.table("routes")
    sandbox, allow = _sandbox(table.table("sandbox")), table.strings("allow")
    agents = {name: _profile(name, catalog.table(name), allow, sandbox) for name in catalog.data}
    if not agents:
        raise table.error(None, "it lists no agent", "Add a section [agents.NAME] for one.")
    routes.allow_only(*states.OPEN)
    _require_listed(table, "default_agent", agents)
    _require_listed(table, "fallback", agents)
    for state in routes.data:
        _require_listed(routes, state, agents)
    return Machine(
        name=table.string("name", socket.gethostname())[:100],
        max_parallel=bounded(table, "max_parallel", 2, 0, 1000),
        default_agent=table.string("default_agent", next(iter(agents))),
        fallback=table.strings("fallback"),
        routes=table.string_map("routes"),
        agents=agents,
        notify=_notify_command(table),
        sandbox=sandbox,
    )


def _sandbox(table: Table) -> Sandbox | None:
    table.allow_only("enabled", "network", "writable")
    if table.data and "enabled" not in table:
        raise table.error(None, "'enabled' is missing", "Add a line enabled = true, or false.")
    folders = [os.path.expanduser(folder) for folder in table.strings("writable")]
    for folder in folders:
        if not os.path.isabs(folder) or set(folder) & set("*?[\0"):
            remedy = "Start it with / or ~/, and use no wildcard."
            raise table.error("writable", f"'{folder}' is no full path of a folder", remedy)
    writable = tuple(map(os.path.realpath, [str(package_caches.folder()), *folders]))
    sandbox = Sandbox(table.flag("network"), writable)
    return sandbox if table.flag("enabled") else None


def _notify_command(table: Table) -> tuple[str, ...]:
    """A line for the shell, or a list of words."""
    if isinstance(line := table.data.get("notify"), str):
        return ("sh", "-c", line) if line.strip() else ()
    return table.strings("notify")


def bounded(table: Table, key: str, default: int, least: int, most: int) -> int:
    if not least <= (value := table.integer(key, default)) <= most:
        raise table.error(key, f"'{key}' cannot be {value}", f"Choose from {least} to {most:,}.")
    return value


def _require_listed(table: Table, key: str, agents: Mapping[str, Profile]) -> None:
    for name in table.strings(key):
        if name not in agents:
            raise table.error(key, f"there is no [agents.{name}]", suggest(name, agents))


def _profile(name: str, table: Table, allow: tuple[str, ...], sandbox: Sandbox | None) -> Profile:
    table.allow_only("harness", "command", "arguments", "config_dir", "model", "unsandboxed")
    for key in ("command", "arguments"):
        if isinstance(text := table.data.get(key), str) and " " in text:
            remedy = f'Write a list of words: {key} = ["one", "two"].'
            raise table.error(key, f"'{key}' is not run by a shell", remedy)
    return Profile(
        name=name,
        harness=table.string("harness", name),
        command=table.strings("command"),
        arguments=table.strings("arguments"),
        config_dir=table.string("config_dir", ""),
        model=table.string("model", ""),
        unsandboxed=table.flag("unsandboxed"),
        allow=allow,
        sandbox=sandbox,
    )
