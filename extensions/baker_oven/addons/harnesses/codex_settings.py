"""Codex's settings for one run. Those on its command line win over a project's own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from baker.api.settings import toml_string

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


def allowing_rules(worktree: Path) -> list[str]:
    """The project's files that allow a command, which to Codex means outside its sandbox."""
    found = []
    for path in sorted(worktree.glob(".codex/rules/*.rules")):
        text = re.sub(r"(?m)^\s*#.*", "", _text(path))
        # A rule with no decision allows.
        refusals = re.findall(r"""\bdecision\s*=\s*["'](?:forbidden|prompt)["']""", text)
        if len(re.findall(r"\bprefix_rule\s*\(", text)) > len(refusals):
            found.append(path.relative_to(worktree).as_posix())
    return found


def options(settings: Mapping[str, str]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--config", f"{key}={value}")]


def _toml_list(words: Iterable[str]) -> str:
    return f"[{', '.join(map(toml_string, words))}]"


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""
