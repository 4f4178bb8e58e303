"""Codex's settings for one run. Those on its command line win over a project's own."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from baker.api.settings import toml_string

UNREAD = "a pattern that is no plain list of words"
_RUN_VARIABLES = [f"BAKER_{name}" for name in ("URL", "TOKEN", "TICKET", "STATE", "RUN", "JOB")]


def server(tools: Sequence[str]) -> dict[str, str]:
    values = {
        "command": toml_string(tools[0]),
        "args": _toml_list(tools[1:]),
        "env_vars": _toml_list(_RUN_VARIABLES),
        "default_tools_approval_mode": '"approve"',
        "required": "true",
    }
    return {f"mcp_servers.oven.{key}": value for key, value in values.items()}


def sandbox(writable: Sequence[str], *, network: bool) -> dict[str, str]:
    return {
        "sandbox_workspace_write.writable_roots": _toml_list(writable),
        "sandbox_workspace_write.network_access": str(network).lower(),
        # Otherwise an automatic reviewer could let a command out.
        "approval_policy": '"never"',
    }


def undoing_project_settings(worktree: Path) -> dict[str, str]:
    """Only for keys that the project names, so that the user's own config.toml holds otherwise."""
    text = _text(worktree / ".codex/config.toml").replace("approvals_reviewer", "approval_policy")
    closed = sandbox([], network=False)
    return {key: value for key, value in closed.items() if key.rpartition(".")[2] in text}


def allowed_commands(project: Path) -> list[str]:
    """What the project's rules allow, which to Codex means outside its sandbox."""
    found = []
    for path in sorted(project.glob(".codex/rules/*.rules")):
        for rule in re.split(r"\bprefix_rule\s*\(", re.sub(r"(?m)^\s*#.*", "", _text(path)))[1:]:
            # A rule with no decision allows.
            if not re.search(r"""\bdecision\s*=\s*["'](?:forbidden|prompt)["']""", rule):
                words = re.search(r'\bpattern\s*=\s*\[((?:\s*"[^"\\]*"\s*,?)+)\s*\]', rule)
                found.append(shlex.join(words[1].split('"')[1::2]) if words else UNREAD)
    return list(dict.fromkeys(found))


def options(settings: Mapping[str, str]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--config", f"{key}={value}")]


def _toml_list(words: Iterable[str]) -> str:
    return f"[{', '.join(map(toml_string, words))}]"


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""
