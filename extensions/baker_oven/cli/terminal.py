"""Watch and steer the project's tickets in the terminal."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from baker.api import UsageError, is_terminal, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="KEY", help="default: this folder's")


def run(arguments: Namespace) -> int:
    from baker_oven.client.local_server import require_extra

    require_extra("textual")
    if not is_terminal():
        raise UsageError("this needs a terminal", "Use `baker ticket list` or `baker oven status`.")
    from baker_oven.cli.ticket_diff import change_of
    from baker_oven.client.api import Api
    from baker_oven.client.projects import project_key
    from baker_oven.ui.board import Board, Commands

    api = Api.connect()
    project = str(project_key(api, arguments.project, may_create=True))
    Board(api, project, Commands(partial(change_of, api), _watch, _merge)).run()
    return 0


def _watch(key: str) -> None:
    from baker.api.settings import current_project
    from baker_oven.cli.oven_attach import watch_agent
    from baker_oven.conductor.checkout import Checkout

    with _on_interrupt(signal.default_int_handler):
        watch_agent(Checkout(current_project()), key)


def _merge(which: str) -> None:
    """The command itself shows its plan and asks."""
    import subprocess

    from baker_oven.background import BAKER

    # Ctrl-C reaches the merge too, which must have time to clear up.
    with _on_interrupt(lambda *_: None):
        subprocess.call([*BAKER, "oven", "merge", which])
    with _on_interrupt(signal.default_int_handler):
        say("\nPress Enter to go back to the board.")
        sys.stdin.readline()


@contextmanager
def _on_interrupt(handler: Callable[..., object]) -> Iterator[None]:
    """asyncio's own handler of Ctrl-C would end the board."""
    usual = signal.signal(signal.SIGINT, handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGINT, usual)
