"""File tickets, look at them and steer them."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from baker.api import add_dry_run, add_json, add_subcommands
from baker_oven import states

_SUMMARIES = {
    "new": "file a ticket",
    "import": "file tickets from a Markdown checklist, or from `gh issue list --json`",
    "list": "list tickets, newest first",
    "show": "show a ticket, its comments and runs, and why it is not running",
    "diff": "show its own commits and change, without its blockers'",
    "log": "show what its agents did, step by step",
    "edit": "change a ticket's fields",
    "comment": "add a comment",
    "accept": "accept its submitted reviews, so that the next agent reads them",
    "rework": "send its work back to an agent, until it is merged",
    "pr": "push its branch, and open a pull or merge request",
    "move": "move a ticket to another state",
    "assign": "give a ticket to a conductor or a person",
    "freeze": "stop a ticket's run and hold it",
    "unfreeze": "let it go on: approve it, or answer its question",
    "retry": "release a ticket that is parked or at a cap",
    "cancel-run": "cancel its live run",
}

# The commands that have a module of their own.
_ELSEWHERE = {
    "import": ("ticket_import", "import_tickets"),
    "diff": ("ticket_diff", "diff"),
    "log": ("ticket_log", "log"),
    "pr": ("ticket_pr", "open_request"),
}


def add_arguments(parser: ArgumentParser) -> None:
    commands = add_subcommands(parser, _SUMMARIES)
    for name, command in commands.items():
        add_json(command)
        if name in ("new", "import", "list"):
            command.add_argument("--project", metavar="KEY", help="default: this folder's")
        else:
            command.add_argument("key", metavar="KEY", type=str.upper, help="such as SHOP-12")
    commands["new"].add_argument("title", metavar="TITLE", help="one line")
    commands["new"].add_argument("--hold", action="store_true", help="file it frozen")
    commands["diff"].add_argument("--stat", action="store_true", help="leave the diff itself out")
    commands["rework"].add_argument(
        "text", metavar="TEXT", help="what to change; - reads standard input"
    )
    add = commands["log"].add_argument
    add("--run", metavar="ID", help="only this run")
    add("-f", "--follow", action="store_true", help="keep showing a live run's steps")
    add = commands["pr"].add_argument
    add("--draft", action="store_true", help="open it as a draft")
    add("--remote", metavar="NAME", help="the git remote to push to")
    commands["edit"].add_argument("--title", metavar="TEXT", help="the branch keeps its name")
    for name in ("new", "edit"):
        _add_fields(commands[name])
    add = commands["import"].add_argument
    add("file", metavar="FILE", help="- reads standard input")
    add_dry_run(commands["import"])
    add = commands["list"].add_argument
    add("--state", metavar="A,B", help="default: the open ones")
    add("--all", action="store_true", help="also those that are done or cancelled")
    add("--label", metavar="NAME", help="only with this label")
    add("--search", metavar="TEXT", help="only with this in the title")
    add("-n", "--limit", metavar="N", type=int, default=50, help="how many (default: 50)")
    add = commands["comment"].add_argument
    add("text", metavar="TEXT", help="Markdown; - reads standard input")
    add(
        "--kind",
        metavar="KIND",
        default="comment",
        help="comment, plan, handoff, summary or review",
    )
    commands["move"].add_argument(
        "state",
        metavar="STATE",
        type=str.lower,
        choices=list(states.TICKET),
        help=", ".join(states.TICKET),
    )
    add = commands["assign"].add_argument
    add("conductor", metavar="CONDUCTOR", nargs="?", help="its name or id, or `none`")
    add("--user", metavar="NAME", help="the assignee, or `none`")
    for name, meaning in (
        ("freeze", "why; an agent's question"),
        ("unfreeze", "an answer, posted first"),
        ("cancel-run", "why"),
    ):
        commands[name].add_argument("text", metavar="TEXT", nargs="?", default="", help=meaning)


def _add_fields(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-b", "--body", metavar="TEXT", help="Markdown; - reads standard input")
    add("-t", "--type", dest="ticket_type", metavar="TYPE", help="feature, bug, chore, epic…")
    add("--method", metavar="NAME", help="the way of working, such as quick")
    add(
        "-p", "--priority", metavar="N", type=int, choices=(1, 2, 3), help="1 goes first; default 2"
    )
    add("--parent", metavar="KEY", type=str.upper, help="its parent, or `none`")
    for flag, dest, meaning in (
        ("--label", "labels", "its labels"),
        ("--blocked-by", "blockers", "tickets that must be finished first"),
        ("--reviewer", "reviewers", "its reviewers"),
        ("--environment", "environments", "its environments"),
    ):
        add(flag, dest=dest, metavar="A,B", action="append", help=f"{meaning}; '' for none")


def run(arguments: Namespace) -> int:
    module, function = _ELSEWHERE.get(arguments.subcommand, ("ticket_actions", "carry_out"))
    getattr(import_module(f"baker_oven.cli.{module}"), function)(arguments)
    return 0
