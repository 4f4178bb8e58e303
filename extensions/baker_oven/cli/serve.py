"""Run the oven's server, or manage its users and machines."""

import os
import secrets
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.api import BakerError, UsageError, print_json, say
from baker.api.home import make_state_folder
from baker_oven.client import local_server

_USUAL_PORT = 8741
_STOP_SECONDS = 15
_ACTIONS = ("add-user", "remove-user", "add-machine", "backup")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "action",
        metavar="ACTION",
        nargs="?",
        choices=list(_ACTIONS),
        help=f"instead of serving: {', '.join(_ACTIONS)}",
    )
    add("name", metavar="NAME", nargs="?", help="the user, the machine, or the backup's file")
    add(
        "--port",
        metavar="N",
        type=int,
        help=f"default: the last one, or {_USUAL_PORT}; 0 takes any",
    )
    add("--database", metavar="URL", help="postgresql://…, or a SQLite file (also: BAKER_DATABASE)")
    add("--url", metavar="URL", help="where people reach a team's server, behind its TLS proxy")
    add("--bind", metavar="ADDRESS", default="127.0.0.1", help="for a proxy on another host")
    add("--stop", action="store_true", help="end the local server")
    add("--open", action="store_true", help="open the board in a browser, signed in")
    add("-q", "--quiet", action="store_true", help="print only the address")
    add("--workspace", metavar="NAME", default="main", help="for add-user (default: main)")
    add(
        "--rank",
        metavar="RANK",
        choices=("admin", "contributor", "guest"),
        help="for add-user: admin, contributor or guest",
    )
    add("--password-stdin", action="store_true", help="for add-user, instead of a generated one")
    add("--owner", metavar="USER", help="for add-machine")
    add("--json", action="store_true", help="print JSON instead of text")


def run(arguments: Namespace) -> int:
    local_server.require_extra()
    if arguments.stop:
        return _stop()
    if arguments.open:
        return _open()
    named = arguments.database or os.environ.get("BAKER_DATABASE")
    database: str | Path
    if named and "://" in named:
        local_server.require_extra("psycopg", "postgres")
        database = named
    else:
        database = Path(named or local_server.oven_folder() / "oven.sqlite3").absolute()
    make_state_folder(local_server.oven_folder())
    if not arguments.action:
        from baker_oven.cli.serving import serve

        return serve(arguments, database, is_local=not named, usual_port=_USUAL_PORT)
    if not arguments.name or (arguments.action == "add-machine" and not arguments.owner):
        raise UsageError(f"{arguments.action} needs a name", "A machine also needs --owner USER.")
    result = (
        _back_up(database, arguments.name)
        if arguments.action == "backup"
        else _administer(arguments, database)
    )
    if arguments.json:
        print_json(result)
    else:
        say("\n".join(f"{key.replace('_', ' ')}: {value}" for key, value in result.items()))
    return 0


def _administer(arguments: Namespace, database: str | Path) -> dict[str, str]:
    from baker_oven.server.start_up import start_up

    start_up(database, "http://127.0.0.1")
    from baker_oven.server import operator

    if arguments.action == "add-machine":
        client_id, secret = operator.add_machine(arguments.name, arguments.owner)
        return {"machine": arguments.name, "client_id": client_id, "client_secret": secret}
    if arguments.action == "remove-user":
        operator.remove_user(arguments.name)
        return {"removed": arguments.name}
    password = (
        sys.stdin.readline().strip("\r\n")
        if arguments.password_stdin
        else secrets.token_urlsafe(15)
    )
    if len(password) < 12:
        raise BakerError("that password is too short", "Use 12 characters or more.")
    rank = operator.add_user(arguments.name, arguments.workspace, arguments.rank, password)
    shown = {} if arguments.password_stdin else {"password": password}
    return {"user": arguments.name, "workspace": arguments.workspace, "rank": rank, **shown}


def _back_up(database: str | Path, file: str) -> dict[str, str]:
    import sqlite3
    from contextlib import closing

    if not isinstance(database, Path) or not database.exists():
        raise BakerError("there is no SQLite database to back up", "For PostgreSQL, use pg_dump.")
    Path(file).touch(0o600, exist_ok=False)
    with (
        closing(sqlite3.connect(database, timeout=30)) as source,
        closing(sqlite3.connect(file)) as copy,
    ):
        source.backup(copy)
    return {"backup": file}


def _stop() -> int:
    from baker_oven.background import end_process

    was_running = end_process(local_server.server_note(), _STOP_SECONDS)
    say("Stopped the local server." if was_running else "The local server is not running.")
    return 0


def _open() -> int:
    import webbrowser

    from baker_oven.client.api import Api

    api = Api.connect()
    link = api.url + api.call("POST", "me/sign-in-link")["meta"]["path"]
    say(f"Opened {api.url}" if webbrowser.open(link) else f"Open this within five minutes: {link}")
    return 0
