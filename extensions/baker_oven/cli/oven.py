"""Have agents work this project's tickets."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from baker.api import add_dry_run, add_json, add_subcommands, add_yes

# Each command's module, and its summary.
_COMMANDS = {
    "init": ("oven_init", "set this project and this machine up"),
    "check": (
        "oven_check",
        "prove that a worktree installs and verifies, and that agents can work",
    ),
    "start": ("oven_control", "start the conductor, which claims tickets and starts agents"),
    "once": ("oven_control", "do one tick of the conductor, and leave its agents running"),
    "status": ("oven_status", "show the conductor, its runs, and what each open ticket waits on"),
    "config": ("oven_status", "show the settings in force"),
    "report": ("oven_report", "show what needs you, what is ready to merge, and the effort"),
    "merge": ("oven_merge", "merge finished tickets into the base branch, verifying each"),
    "attach": ("oven_attach", "watch a ticket's agent"),
    "stop": ("oven_control", "stop the conductor, and leave its agents running"),
    "clean": ("oven_control", "remove finished tickets' worktrees, unless work would be lost"),
    "tools": ("oven_tools", "for agents: serve their ticket and commits over MCP"),
}


def add_arguments(parser: ArgumentParser) -> None:
    commands = add_subcommands(parser, {n: text for n, (_, text) in _COMMANDS.items()})
    for name in ("init", "check", "start", "once", "merge"):
        commands[name].add_argument(
            "--trust", action="store_true", help="accept the commands in [oven] of baker.toml"
        )
    for name in ("check", "status", "config", "report", "merge"):
        add_json(commands[name])
    add_yes(commands["init"])
    commands["init"].add_argument("--project", metavar="KEY", type=str.upper, help="its key")
    add = commands["start"].add_argument
    add("--foreground", action="store_true", help="stay, and print what happens")
    add("--unpause", action="store_true", help="try paused accounts again now")
    add("--until", metavar="HH:MM", help="start no run after this local time, then stop")
    add("--max-tokens", metavar="N", help="the same, once all runs together have used this many")
    add = commands["merge"].add_argument
    add(
        "keys", metavar="KEY", nargs="*", type=str.upper, help="with the tickets that they build on"
    )
    add("--all", action="store_true", help="every ticket that is ready")
    add("--squash", action="store_true", help="make one ordinary commit for each ticket")
    add("--no-hooks", action="store_true", help="skip git's commit hooks")
    add("--mark", action="store_true", help="merge nothing; count the tickets as merged by hand")
    add_yes(commands["merge"])
    add_dry_run(commands["merge"])
    commands["report"].add_argument(
        "--hours", metavar="N", type=int, default=24, help="how far back (default: 24)"
    )
    commands["attach"].add_argument("key", metavar="KEY", type=str.upper, help="such as SHOP-12")
    commands["stop"].add_argument(
        "--agents", action="store_true", help="also cancel its runs and end their agents"
    )


def run(arguments: Namespace) -> int:
    from baker_oven.client.local_server import require_extra

    require_extra()
    module = import_module(f"baker_oven.cli.{_COMMANDS[arguments.subcommand][0]}")
    return int(getattr(module, arguments.subcommand)(arguments))
