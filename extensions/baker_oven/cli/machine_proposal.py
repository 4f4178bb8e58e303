"""What machine.toml must say for agents to install, test and lint a project."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from baker.api.commands import Commands
from baker.api.settings import read_versioned_toml, toml_string
from baker_oven.addons.harnesses import HARNESSES, Codex, Harness
from baker_oven.addons.harnesses.claude_settings import covers
from baker_oven.addons.harnesses.codex_settings import UNREAD, allowed_commands
from baker_oven.conductor.contract import Profile, Sandbox
from baker_oven.conductor.machine import FORMAT, machine_file, read_machine

_GIT = ("git status", "git diff", "git log", "git show", "git restore")
# One command of a shell's line: all up to a bracket or an operator that is not in quotes.
_COMMAND = r"""(?:"[^"]*"|'[^']*'|\$\([^()]*\)|>&|[^&|;()\n])+"""
# Agents also type these without `run`.
_SHORTENED = r"^(npm(?= run test$)|pnpm|yarn) run "
_SANDBOX = """\
[sandbox]
# An agent with a sandbox may run any command in it, and write to its worktree
# and to the oven's own package caches.
enabled = true
# Installs need this. It opens every host, so an agent could send away what it can read.
network = true
"""


class Proposal(NamedTuple):
    shown: str
    # The whole file, once the user agrees.
    content: bytes


def needed_commands(commands: Commands, verify: str) -> list[str]:
    """Singly, since that is how a client compares them with `allow`."""
    found = (each.strip() for line in (*commands, verify) for each in re.findall(_COMMAND, line))
    return list(dict.fromkeys(each for each in found if each and not each.startswith("cd ")))


def allowed_by_project(root: Path) -> list[str]:
    """Codex obeys a project's rules all at once or not at all, so machine.toml must grant them."""
    return [each for each in allowed_commands(root) if each != UNREAD]


def whole_file(needed: Sequence[str], by_project: Sequence[str]) -> Proposal:
    installed = [harness for harness in HARNESSES if shutil.which(harness.name)]
    unsandboxed = [harness.name for harness in installed if _has_obstacle(harness)]
    ready = [h.name for h in installed if h.name not in unsandboxed] or [HARNESSES[0].name]
    for_codex = by_project if Codex.name in ready else ()
    obeying = " and ".join(harness.name for harness in HARNESSES if harness.obeys_allow)
    lines = [
        f"format = {FORMAT}",
        "max_parallel = 2",
        f"default_agent = {toml_string(ready[0])}",
        f"fallback = {_toml_list(ready[1:])}",
        f"# What {obeying} may run, besides editing files, where its sandbox cannot start.",
        *([f"# Codex runs these with no sandbox: {_toml_list(for_codex)}"] if for_codex else []),
        f"allow = {_toml_list(_to_allow([*needed, *for_codex]))}",
        "",
        _SANDBOX.rstrip(),
    ]
    for name in (*ready, *unsandboxed):
        lines += ["", f"[agents.{name}]", f"harness = {toml_string(name)}"]
        if name in unsandboxed:
            lines += ["# Unattended, it can run anything that you can.", "unsandboxed = false"]
    text = "\n".join([*lines, ""])
    return Proposal(text, text.encode())


def additions(needed: Sequence[str], by_project: Sequence[str]) -> Proposal | None:
    """What the existing file lacks for the agents that it lists. The rest stays as it is."""
    in_use = {p.harness for p in read_machine().agents.values() if not p.unsandboxed}
    harnesses = [harness for harness in HARNESSES if harness.name in in_use]
    table = read_versioned_toml(machine_file(), FORMAT)
    text, allow, shown = table.text.replace("\r\n", "\n"), table.strings("allow"), []
    wanted = _to_allow(needed) if any(harness.obeys_allow for harness in harnesses) else []
    wanted += by_project if Codex in harnesses else []
    lacking = [command for command in dict.fromkeys(wanted) if not covers(allow, command)]
    if lacking:
        text = _with_allowed(text, allow, lacking)
        shown.append(f"allow = {_toml_list([*allow, *lacking])}\n")
    if "sandbox" not in table and any(harness.has_sandbox for harness in harnesses):
        text = f"{text.rstrip()}\n\n{_SANDBOX}"
        shown.append(_SANDBOX)
    newline = "\r\n" if "\r\n" in table.text else "\n"
    return Proposal("\n".join(shown), text.replace("\n", newline).encode()) if shown else None


def _has_obstacle(harness: type[Harness]) -> bool:
    """Even with the sandbox that is proposed."""
    profile = Profile(harness.name, harness.name, sandbox=Sandbox(network=True))
    return bool(harness(profile).obstacle())


def _to_allow(needed: Sequence[str]) -> list[str]:
    shortened = (re.sub(_SHORTENED, r"\1 ", command) for command in needed)
    return list(dict.fromkeys([*_GIT, *needed, *shortened]))


def _with_allowed(text: str, allow: Sequence[str], lacking: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    if isinstance(items := document.get("allow"), list):
        items.extend(lacking)
    else:
        document["allow"] = [*allow, *lacking]
    return tomlkit.dumps(document)


def _toml_list(words: Sequence[str]) -> str:
    return f"[{', '.join(map(toml_string, words))}]"
