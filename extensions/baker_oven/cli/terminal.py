"""Watch and steer the project's tickets in the terminal."""

from argparse import ArgumentParser, Namespace

from baker.api import BakerError, UsageError, is_terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="KEY", help="default: this folder's")


def run(arguments: Namespace) -> int:
    from baker_oven.client.local_server import require_extra

    require_extra("textual")
    if not is_terminal():
        raise UsageError("this needs a terminal", "Use `baker ticket list` or `baker oven status`.")
    from baker_oven.client.api import Api
    from baker_oven.client.projects import project_key
    from baker_oven.ui.board import Board

    api = Api.connect()
    if not (project := project_key(api, arguments.project)):
        raise BakerError("this folder has no tickets yet", "File one, or pass --project.")
    Board(api, project, _watch).run()
    return 0


def _watch(key: str) -> None:
    from baker.api.settings import current_project
    from baker_oven.cli.oven_attach import watch_agent
    from baker_oven.conductor.checkout import Checkout

    watch_agent(Checkout(current_project()), key)
