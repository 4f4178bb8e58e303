"""Arguments that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Mapping

from baker.errors import UsageError


def add_subcommands(
    parser: ArgumentParser, summaries: Mapping[str, str]
) -> dict[str, ArgumentParser]:
    """The one that the user names is `arguments.subcommand`."""
    group = parser.add_subparsers(
        title="commands", dest="subcommand", metavar="COMMAND", required=True
    )
    return {
        name: group.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            allow_abbrev=False,
            formatter_class=parser.formatter_class,
        )
        for name, summary in summaries.items()
    }


def add_recipe(parser: ArgumentParser, help_text: str) -> None:
    parser.add_argument("-r", "--recipe", metavar="NAME", help=help_text)
    parser.add_argument(
        "--layer",
        metavar="NAME",
        action="append",
        default=[],
        help="add this recipe or git URL on top of the project's stacks",
    )
    parser.add_argument(
        "-d",
        "--data",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="answer one of the recipe's own questions",
    )


def answers_in(pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise UsageError("--data takes a question and its answer", "Write --data KEY=VALUE.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}


def add_content(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--conventions",
        action=BooleanOptionalAction,
        help="give each stack's conventions and skills (default: unless there are instructions)",
    )
    parser.add_argument(
        "--memory",
        action=BooleanOptionalAction,
        help="give memory/, its rules and its skills (default: unless the instructions forbid it)",
    )


def add_graph(parser: ArgumentParser) -> None:
    parser.add_argument("--graph", action="store_true", help="switch the code graph on")


def add_agents(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agents",
        metavar="A,B",
        action="append",
        help="the agents to write for; `baker agents` lists them",
    )


def add_trust(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--trust",
        action="store_true",
        help="accept the code that a remote or project recipe would run or register",
    )


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="show the plan; write nothing")


def add_diff(parser: ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="show the diff with the plan")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_source(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", metavar="AGENT", help="use this agent's last session"
    )
    parser.add_argument(
        "--session", metavar="ID", help="use this one from `baker sessions`; its start will do"
    )
