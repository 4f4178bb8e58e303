"""`baker oven init`: propose what a worktree and an unattended agent need."""

import os
from argparse import Namespace
from pathlib import Path
from textwrap import indent
from typing import Any

from baker.api import BakerError, UsageError, is_terminal, say
from baker.api.commands import Commands, project_commands
from baker.api.git import ignored_among, run_git
from baker.api.home import home_label, write_atomically
from baker.api.settings import read_config, toml_section
from baker.api.sync import ProjectSync
from baker_oven.cli import machine_proposal
from baker_oven.cli.consent import require_consent
from baker_oven.client.api import Api
from baker_oven.client.projects import (
    create_project,
    free_key,
    is_project_key,
    project_key,
    project_name,
)
from baker_oven.conductor.machine import machine_file
from baker_oven.conductor.settings import read_settings


def init(arguments: Namespace) -> int:
    sync = ProjectSync("oven init", arguments)
    root = sync.root
    if not (root / ".git").exists():
        raise BakerError("the oven needs baker.toml at the top of a git repository")
    if arguments.project and not is_project_key(arguments.project):
        raise UsageError("that is no project key", "Use 2 to 10 letters or digits.")
    config = read_config(root)
    name = project_name(root)
    api = Api.connect()
    taken = [project["key"] for project in api.find("projects")]
    key = project_key(api, arguments.project) or free_key(name, taken)
    commands = project_commands(root)
    wanted = {"project": key} if "oven" in config else _proposal(root, key, commands)
    needed = machine_proposal.needed_commands(commands, config.table("oven").string("verify", ""))
    is_first = not machine_file().exists()
    propose = machine_proposal.whole_file if is_first else machine_proposal.additions
    grant = propose(needed, machine_proposal.allowed_by_project(root))
    if grant:
        say((f"For {home_label(machine_file())}, which says what agents may do here:", "bold"))
        say(indent(grant.shown, "  "))
    if "oven" not in config:
        say(("For baker.toml:", "bold"), "\n", indent(toml_section("oven", wanted), "  "))
    if status := sync.run(oven=wanted):
        say("The oven is not set up yet. Settle the above, then run `baker oven init` again.")
        return status
    settings = read_settings(root)
    if key not in taken:
        create_project(api, name, key)
    require_consent(root, settings, is_granted=arguments.trust)
    if grant and (is_first or _agrees_to_more_rights(arguments)):
        write_atomically(machine_file(), grant.content)
        say(f"Wrote {home_label(machine_file())}.")
    elif grant:
        say("machine.toml is as it was. Add the lines above, or run this again with --trust.")
    say(f"\nCommit to {settings.base}, and try the set-up with `baker oven check`.")
    say("Then run `baker ticket new TITLE` and `baker oven start`.")
    if os.name == "nt":
        say("On Windows, start it in WSL.")
    return 0


def _agrees_to_more_rights(arguments: Namespace) -> bool:
    """They hold for every project on the machine, so -y is not enough."""
    if arguments.trust or arguments.yes or not is_terminal():
        return bool(arguments.trust)
    import questionary

    return bool(questionary.confirm("Add those lines to machine.toml?", default=False).ask())


def _proposal(root: Path, key: str, commands: Commands) -> dict[str, Any]:
    branch = run_git(root, "branch", "--show-current").stdout.strip()
    proposal: dict[str, Any] = {"project": key, "base": branch or "main"}
    if commands.test:
        proposal["verify"] = commands.test
    env_files = [path.name for path in root.glob(".env*") if path.is_file()]
    if ignored := ignored_among(root, env_files):
        proposal["copy"] = sorted(name for name in ignored if "prod" not in name)
    proposal["hold_agent_tickets"] = True
    if commands.install:
        proposal["hooks"] = {"after_create": commands.install}
    return proposal
