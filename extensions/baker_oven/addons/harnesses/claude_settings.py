"""Claude Code's settings for one run: its sandbox, and what a project's own files may add."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")
# Makes it read CLAUDE.md and the rules in a folder given with --add-dir.
READS_ADDED_FOLDER = {"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"}


def sandbox(writable: Sequence[str], *, network: bool) -> dict[str, Any]:
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": True,
        # This also makes it ignore whatever a project's settings say to loosen the sandbox.
        "allowUnsandboxedCommands": False,
        "filesystem": {"allowWrite": list(writable)},
        "network": {"allowedDomains": ["*"] if network else [], "allowLocalBinding": network},
    }


def covers(allow: Sequence[str], command: str) -> bool:
    return any(f"{command} ".startswith(f"{prefix} ") for prefix in allow)


def widenings(worktree: Path, allow: Sequence[str], *, is_sandboxed: bool) -> list[str]:
    """What the project's settings would permit beyond machine.toml."""
    found = _permissions(worktree, "additionalDirectories")
    for rule in _permissions(worktree, "allow"):
        shell = re.fullmatch(r"Bash(?:\((.*?)(?::\*)?\))?", rule, re.DOTALL)
        if not (shell and (is_sandboxed or covers(allow, shell[1] or ""))):
            found.append(rule)
    if not is_sandboxed and any("sandbox" in each for each in _project_settings(worktree)):
        found.append("sandbox")
    return found


def options_without_project_settings(worktree: Path) -> list[str]:
    """Leaving them out would take the instructions, skills and subagents along."""
    added = ["--add-dir", str(worktree), "--plugin-dir", str(worktree / ".claude")]
    return ["--setting-sources", "user", *added]


def restrictions(worktree: Path) -> dict[str, Any]:
    """The project's hooks and refusals, to pass on in place of its settings."""
    hooks: dict[str, list[Any]] = {}
    for settings in _project_settings(worktree):
        for event, entries in _table(settings, "hooks").items():
            hooks.setdefault(event, []).extend(entries if isinstance(entries, list) else [])

    def anchored(rule: str) -> str:
        # One slash means the folder of the settings, and two the root.
        return re.sub(r"^(Read|Edit)\(/(?!/)", lambda m: f"{m[1]}(/{worktree.resolve()}/", rule)

    rules = {kind: list(map(anchored, _permissions(worktree, kind))) for kind in ("deny", "ask")}
    return {"hooks": hooks, "permissions": rules}


def _permissions(worktree: Path, key: str) -> list[str]:
    lists = (_table(each, "permissions").get(key) for each in _project_settings(worktree))
    return [str(item) for items in lists if isinstance(items, list) for item in items]


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := settings.get(key), dict) else {}


def _project_settings(worktree: Path) -> list[dict[str, Any]]:
    found = []
    for name in _PROJECT_FILES:
        try:
            settings = json.loads((worktree / name).read_bytes())
        except (OSError, ValueError):
            # Claude Code skips a file that it cannot read, too.
            continue
        found.append(settings if isinstance(settings, dict) else {})
    return found
