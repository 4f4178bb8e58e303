"""Parse the command line. A command's module is imported only when that command runs."""

import argparse
import os
from collections.abc import Collection
from functools import cache, partial
from importlib import import_module
from keyword import iskeyword
from types import ModuleType
from typing import Any

from baker import __version__
from baker.errors import BakerError, UsageError, suggest

COMMANDS = {
    "new": "create a project that every agent understands",
    "init": "set up an existing project",
    "sync": "bring generated text up to date, keeping your edits",
    "import": "move agents' own rules, commands and settings to shared sources",
    "skill": "add, update, remove and list skills from git repositories",
    "mcp": "add, remove and list MCP servers",
    "undo": "put back the exact bytes from before the last change",
    "eject": "take baker out of the project, keeping notes and memory",
    "doctor": "check the set-up and the memory",
    "memory": "add, list, search, verify, promote and view notes",
    "global": "give every agent your own rules, skills and hooks",
    "checkpoint": "save a snapshot of the work in hand",
    "handoff": "print a brief from which any agent can continue",
    "resume": "start an agent with that brief",
    "sessions": "list or search this project's sessions, of every agent",
    "run": "start an agent, and the next one when it reaches its limit",
    "limits": "show each account's usage, and who is at a limit",
    "statusline": "for an agent's status line: keep the usage that it reports",
    "hook": "for agents' hooks: run a team's hook, or check its permissions",
    "list": "list the projects on this machine",
    "recipes": "list the recipes and where they come from",
    "recipe": "write, check and export a recipe",
    "graph": "rebuild the code graph",
    "agents": "list the agents, or show what one of them loads here",
    "completion": "print a shell completion script",
}
# Looking up entry points would double the time of --help, so the oven's summaries stand here.
OVEN_COMMANDS = {
    "ticket": "oven: file tickets, look at them and steer them",
    "oven": "oven: have agents work the tickets",
    "ui": "oven: watch and steer them in the terminal",
    "serve": "oven: run the server that holds the tickets",
    "login": "oven: sign in to a team's server",
    "api": "oven: send a request to any route of the server",
}
COMMANDS |= OVEN_COMMANDS
ALIASES = {"upgrade": "sync"}
_SETTINGS: dict[str, Any] = {
    "allow_abbrev": False,
    # To measure the terminal, argparse would import shutil on every run.
    "formatter_class": partial(argparse.HelpFormatter, width=80),
}


def dispatch(argv: list[str]) -> int:
    name = _command_in(argv)
    passed_on = []
    if name in ("hook", "mcp", "resume", "run") and "--" in argv:
        argv, passed_on = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser = build_parser([name] if name else [], list_others=argv[:1] != [name])
    arguments, unknown = parser.parse_known_args(argv)
    arguments.passed_on = passed_on
    if unknown:
        raise _unknown_argument(unknown[0], name, getattr(arguments, "subcommand", ""))
    if name is None:
        parser.print_help()
        return 0
    if folder := getattr(arguments, "folder", None):
        try:
            os.chdir(os.path.expanduser(folder))
        except OSError as error:
            raise UsageError(f"-C: {error.strerror}", "Name a folder.", path=folder) from None
    return int(_module(name).run(arguments))


def build_parser(detailed: Collection[str], *, list_others: bool = True) -> argparse.ArgumentParser:
    """Only the `detailed` commands get their arguments."""
    parser = argparse.ArgumentParser(
        prog="baker",
        description="Make a project one that every AI coding agent understands, and keep it so.",
        epilog="Start with `baker init` or `baker new NAME`. `baker COMMAND --help` says more.",
        **_SETTINGS,
    )
    parser.add_argument("--version", action="version", version=f"baker {__version__}")
    _add_folder(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    mounted = {name: "" for name in detailed if name not in COMMANDS}
    for name, summary in (COMMANDS | mounted).items():
        if not (list_others or name in detailed):
            continue
        aliases = [alias for alias, target in ALIASES.items() if target == name]
        command = commands.add_parser(name, aliases=aliases, help=summary, **_SETTINGS)
        if name in detailed:
            command.description = _module(name).__doc__
            _module(name).add_arguments(command)
            for each in (command, *subcommands(command).values()):
                _add_folder(each)
    return parser


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {name: each for group in groups for name, each in group.choices.items()}


def _add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-C", dest="folder", metavar="DIR", default=argparse.SUPPRESS, help="run as if in DIR"
    )


def _command_in(argv: list[str]) -> str | None:
    for previous, word in zip(["", *argv], argv, strict=False):
        if not word.startswith("-") and previous != "-C":
            if word not in COMMANDS and word not in ALIASES and not _mounted(word):
                raise UsageError(f"unknown command '{word}'", suggest(word, COMMANDS))
            return ALIASES.get(word, word)
    return None


def _unknown_argument(word: str, name: str | None, subcommand: str) -> UsageError:
    from difflib import get_close_matches

    options = argparse.ArgumentParser()
    if name:
        _module(name).add_arguments(options)
    options = subcommands(options).get(subcommand, options)
    flags = [flag for action in options._actions for flag in action.option_strings]
    nearest = get_close_matches(word.partition("=")[0], flags, n=1, cutoff=0.7)
    help_command = " ".join(filter(None, ["baker", name, subcommand, "--help"]))
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"See `{help_command}`."
    if name == "run" and not nearest:
        remedy = f"Quote an agent with its arguments, as in 'AGENT {word} ...'."
    return UsageError(f"unexpected argument '{word}'", remedy)


@cache
def _mounted(name: str) -> ModuleType | None:
    """Another package's command: a module with `add_arguments(parser)` and `run(arguments)`."""
    from importlib.metadata import entry_points

    return next((entry.load() for entry in entry_points(group="baker.commands", name=name)), None)


def _module(name: str) -> ModuleType:
    if name in OVEN_COMMANDS or name not in COMMANDS:
        if not (module := _mounted(name)):
            raise BakerError(f"`baker {name}` is not installed", "Install baker again, with pip.")
        return module
    return import_module(f"baker.cli.commands.{name}{'_' * iskeyword(name)}")
