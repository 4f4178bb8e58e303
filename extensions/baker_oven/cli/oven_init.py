"""`baker oven init`: propose what a worktree and an unattended agent need."""

import os
import re
import shutil
from argparse import Namespace
from pathlib import Path
from textwrap import indent
from typing import Any

from baker.cli.output import say
from baker.cli.review import Mode, recover_first, review_sync
from baker.errors import BakerError, UsageError
from baker.formats.table import Table
from baker.formats.text import decode, read_bytes
from baker.formats.toml import put, quote
from baker.home import home_label, write_atomically
from baker.places import CONFIG_FILE
from baker.project.git import Worktree, start_git
from baker.project.root import require_root
from baker.scaffold.request import Request
from baker_oven.cli.consent import require_trust
from baker_oven.client.api import Api
from baker_oven.client.projects import create_project, free_key, project_key
from baker_oven.conductor.machine import FORMAT, machine_file, read_machine
from baker_oven.conductor.settings import read_settings

_SANDBOXED = ("claude", "codex")
_OTHERS = ("gemini", "opencode", "copilot", "pi", "kimi", "grok")
_READING_GIT = ("git status", "git diff", "git log", "git show")


def init(arguments: Namespace) -> int:
    mode = Mode.of("oven init", arguments)
    recover_first(Path.cwd().resolve(), mode)
    root = require_root(Path.cwd().resolve())
    if not (root / ".git").exists():
        raise BakerError("the oven needs baker.toml at the top of a git repository")
    if arguments.project and not re.fullmatch("[A-Z0-9]{2,10}", arguments.project):
        raise UsageError("that is no project key", "Use 2 to 10 letters or digits.")
    config = Table.parse(CONFIG_FILE, read_bytes(root / CONFIG_FILE) or b"")
    name, api = config.string("name", root.name)[:100], Api.connect()
    taken = [project["key"] for project in api.find("projects")]
    key = project_key(api, arguments.project) or free_key(name, taken)
    wanted = {"project": key} if "oven" in config else _proposal(root, key)
    machine = _machine_text(config.table("oven").string("verify", wanted.get("verify", "")))
    if not machine_file().exists():
        say((f"For {home_label(machine_file())}, which says what agents may do here:", "bold"))
        say(indent(machine, "  "))
    if "oven" not in config:
        say(("For baker.toml:", "bold"), "\n", indent(put("", ("oven",), wanted), "  "))
    if status := review_sync(Request(root, oven=wanted), Worktree(root), mode):
        return status
    settings = read_settings(root)
    if key not in taken:
        create_project(api, name, taken, key)
    require_trust(root, settings, is_granted=arguments.trust)
    if not machine_file().exists():
        write_atomically(machine_file(), machine.encode())
    _check_allowed(settings.commands.get("verify"))
    say(f"\nCommit to {settings.base}, then run `baker ticket new TITLE` and `baker oven start`.")
    return 0


def _proposal(root: Path, key: str) -> dict[str, Any]:
    branch = os.fsdecode(start_git(root, "branch", "--show-current").communicate()[0]).strip()
    proposal: dict[str, Any] = {"project": key, "base": branch or "main"}
    # The recipe's block names the project's real commands.
    instructions = decode(read_bytes(root / "AGENTS.md") or b"").body
    commands = dict(re.findall(r"(?m)^- (Install|Test): `([^`\n]+)`", instructions))
    if "Test" in commands:
        proposal["verify"] = commands["Test"]
    if ignored := Worktree(root).ignored(p.name for p in root.glob(".env*") if p.is_file()):
        proposal["copy"] = sorted(name for name in ignored if "prod" not in name)
    if "Install" in commands:
        proposal["hooks"] = {"after_create": commands["Install"]}
    return proposal


def _machine_text(test_command: str | None) -> str:
    ready = [name for name in _SANDBOXED if shutil.which(name)] or ["claude"]
    allowed = (*_READING_GIT, *filter(None, [test_command]))
    lines = [
        f"format = {FORMAT}",
        "max_parallel = 2",
        f"default_agent = {quote(ready[0])}",
        f"fallback = [{', '.join(map(quote, ready[1:]))}]",
        "# What Claude may run, besides editing files. Codex may run anything inside its sandbox.",
        f"allow = [{', '.join(map(quote, allowed))}]",
    ]
    for name in (*ready, *filter(shutil.which, _OTHERS)):
        lines += ["", f"[agents.{name}]", f"harness = {quote(name)}"]
        if name in _OTHERS:
            lines += ["# Unattended, it can run anything that you can.", "unsandboxed = false"]
    return "\n".join([*lines, ""])


def _check_allowed(test_command: str | None) -> None:
    profiles = read_machine().agents.values()
    if test_command and any(
        p.harness == "claude" and test_command not in p.allow for p in profiles
    ):
        path = home_label(machine_file())
        say(f"For Claude to run the tests, add {quote(test_command)} to `allow` in {path}.")
