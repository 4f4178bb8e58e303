"""`[oven]` in baker.toml. Nothing in it widens what an agent may do."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from baker.api import BakerError, suggest
from baker.api.settings import Table, read_config
from baker_oven import states
from baker_oven.client.projects import is_project_key
from baker_oven.conductor.machine import bounded

HOOKS = ("after_create", "before_run", "after_run", "after_done")
_CAPS = ("max_runs", "max_minutes", "max_tokens")
_KEYS = ("project", "base", "verify", "copy", "served_states", "approve_before", "hooks")
_HOLD = "hold_agent_tickets"
_KEYS_OF_TIME = ("poll_seconds", "lease_seconds", "run_seconds", "hook_seconds")


@dataclass(frozen=True)
class Settings:
    project: str
    base: str
    # By hook, and "verify".
    commands: Mapping[str, str]
    copy: tuple[str, ...]
    served_states: tuple[str, ...]
    poll_seconds: int
    lease_seconds: int
    run_seconds: int
    hook_seconds: int
    rules: Mapping[str, Any]
    remote: str
    executor: str
    workspace: str

    def needing_trust(self) -> dict[str, str]:
        """By title, what the user must agree to before the conductor uses it."""
        copied = {"files that agents get": "\n".join(self.copy)} if self.copy else {}
        return {**self.commands, **copied}


def read_settings(root: Path) -> Settings:
    config = read_config(root)
    if "oven" not in config:
        raise BakerError("this project has no [oven] in baker.toml", "Run `baker oven init`.")
    table = config.table("oven")
    table.allow_only(*_KEYS, *_KEYS_OF_TIME, *_CAPS, _HOLD, "remote", "executor", "workspace")
    table.table("hooks").allow_only(*HOOKS)
    project, base = table.string("project").strip().upper(), table.string("base", "main").strip()
    if not is_project_key(project):
        raise table.error("project", "that is no project key", "Use 2 to 10 letters or digits.")
    if not re.fullmatch(r"[^-\s\0][^\s\0]*", base):
        raise table.error("base", "that is no branch name", "Correct it.")
    for path in map(PurePath, table.strings("copy")):
        if path.is_absolute() or not path.parts or {"..", ".git"} & set(path.parts):
            raise table.error("copy", f"'{path}' is no file of the project", "Correct it.")
    commands = table.string_map("hooks") | {"verify": table.string("verify", "")}
    rules: dict[str, Any] = {
        key: bounded(table, key, 1, 1, 10**12) for key in _CAPS if key in table
    }
    if "approve_before" in table:
        rules["approve_before"] = list(_open_states(table, "approve_before"))
    if _HOLD in table:
        rules[_HOLD] = table.flag(_HOLD)
    return Settings(
        project=project,
        base=base,
        commands={name: line for name, line in commands.items() if line.strip()},
        copy=table.strings("copy"),
        served_states=_open_states(table, "served_states"),
        poll_seconds=bounded(table, "poll_seconds", 5, 1, 120),
        lease_seconds=bounded(table, "lease_seconds", 300, 1, 3600),
        run_seconds=bounded(table, "run_seconds", 3600, 1, 86_400),
        hook_seconds=bounded(table, "hook_seconds", 1800, 1, 86_400),
        rules=rules,
        remote=table.string("remote", "jsonapi"),
        executor=table.string("executor", "tmux" if shutil.which("tmux") else "process"),
        workspace=table.string("workspace", "git"),
    )


def _open_states(table: Table, key: str) -> tuple[str, ...]:
    for state in table.strings(key):
        if state not in states.OPEN:
            raise table.error(key, f"'{state}' is no open state", suggest(state, states.OPEN))
    return tuple(dict.fromkeys(table.strings(key)))
