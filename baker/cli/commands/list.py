"""List the projects that baker has made, set up or synced on this machine."""

from argparse import ArgumentParser, Namespace

from baker.cli import options
from baker.cli.output import print_json, say, table
from baker.config.registry import list_projects


def add_arguments(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    projects = list_projects()
    if arguments.json:
        print_json({"projects": [project._asdict() for project in projects]})
    elif projects:
        rows = [(p.name, p.recipe or "-", p.status, p.path) for p in projects]
        table(("name", "recipe", "status", "path"), rows)
    else:
        say("No projects yet. Run `baker init` in one, or `baker new NAME`.")
    return 0
