"""Have agents work this project's tickets."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from baker.api import add_json, add_subcommands, add_yes

# Each command's module, and its summary.
_COMMANDS = {
    "init": ("oven_init", "set this project and this machine up"),
    "start": ("oven_control", "start the conductor, which claims tickets and starts agents"),
    "once": ("oven_control", "do one tick of the conductor, and leave its agents running"),
    "status": ("oven_status", "show the conductor, its runs, and what each open ticket waits on"),
    "config": ("oven_status", "show the settings in force"),
    "report": ("oven_report", "sum up finished branches, questions, failures and effort"),
    "attach": ("oven_attach", "watch a ticket's agent"),
    "stop": ("oven_control", "stop the conductor, and leave its agents running"),
    "clean": ("oven_control", "remove finished tickets' worktrees, unless work would be lost"),
    "tools": ("oven_tools", "for agents: serve their ticket and commits over MCP"),
}


def add_arguments(parser: ArgumentParser) -> None:
    commands = add_subcommands(parser, {n: text for n, (_, text) in _COMMANDS.items()})
    for name in ("init", "start", "once"):
        commands[name].add_argument(
            "--trust", action="store_true", help="accept the commands in [oven] of baker.toml"
        )
    for name in ("status", "config", "report"):
        add_json(commands[name])
    add_yes(commands["init"])
    commands["init"].add_argument("--project", metavar="KEY", type=str.upper, help="its key")
    add = commands["start"].add_argument
    add("--foreground", action="store_true", help="stay, and print what happens")
    add("--unpause", action="store_true", help="try paused accounts again now")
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
