"""Work with the notes in memory/, or with --global in your own."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from baker.cli import options

_SUMMARIES = {
    "add": "write a note and its index line",
    "list": "list notes",
    "recall": "find the notes that best answer a question, in the project and in your own",
    "show": "print a note, from the project or your own",
    "verify": "record that notes were checked today and still hold",
    "remove": "delete notes, with their index lines and the links to them",
    "promote": "move a note to your global memory",
    "view": "open a page with search, backlinks and a link graph",
}
_NOTE = "a slug, a part that only one slug has, or a path"
_TYPES = "decision, lesson or knowledge"


def add_arguments(parser: ArgumentParser) -> None:
    commands = options.add_subcommands(parser, _SUMMARIES)
    add = commands["add"].add_argument
    add("title", metavar="TITLE", help="the claim, as a sentence")
    add("text", metavar="TEXT", nargs="?", default="", help="the body; - reads standard input")
    add("-b", "--body", metavar="TEXT", default="", help="the same, as an option")
    add("-t", "--type", metavar="TYPE", default="lesson", help=f"{_TYPES} (default: lesson)")
    add("--source", metavar="TEXT", help="where it comes from (default: today's session)")
    add("--confidence", metavar="LEVEL", default="medium", help="high, medium (default) or low")
    add("--summary", metavar="TEXT", default="", help="a few words for the index line")
    add = commands["list"].add_argument
    add("-t", "--type", metavar="TYPE", help=f"only this type: {_TYPES}")
    add("--stale", action="store_true", help="only notes not verified in the last 90 days")
    for name, meaning in (("add", "its tags"), ("list", "only notes with all these tags")):
        add = commands[name].add_argument
        add("--tag", "--tags", metavar="A,B", action="append", default=[], help=meaning)
    add = commands["recall"].add_argument
    add("query", metavar="QUERY", nargs="+", help="words, or a question")
    add("-n", "--limit", metavar="N", type=int, default=5, help="how many notes (default: 5)")
    for name in ("verify", "remove"):
        commands[name].add_argument("notes", metavar="NOTE", nargs="+", help=_NOTE)
    for name in ("show", "promote"):
        commands[name].add_argument("note", metavar="NOTE", help=_NOTE)
    for name in ("add", "promote"):
        meaning = "record that what looks like a secret in this note is none"
        commands[name].add_argument("--not-secret", action="store_true", help=meaning)
    for name in ("remove", "promote"):
        options.add_dry_run(commands[name])
        options.add_diff(commands[name])
        options.add_yes(commands[name])
    add = commands["view"].add_argument
    add("-o", "--output", metavar="FILE", help="write the page to FILE and open nothing")
    for name, command in commands.items():
        options.add_json(command)
        if name in ("add", "verify"):
            command.add_argument(
                "-y", "--yes", action="store_true", help="no effect: it never asks"
            )
        if name != "promote":
            command.add_argument(
                "--global", dest="is_global", action="store_true", help="use only your own memory"
            )


def run(arguments: Namespace) -> int:
    is_writing = arguments.subcommand in ("add", "verify", "remove", "promote")
    module = import_module(f"baker.cli.memory_{'writing' if is_writing else 'reading'}")
    return int(getattr(module, f"run_{arguments.subcommand}")(arguments))
