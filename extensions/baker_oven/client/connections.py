"""connections.toml: which server to use, and the sign-in for it. Only its owner can read it."""

import json
from collections.abc import Mapping

from baker.api.home import baker_home, write_atomically
from baker.api.settings import read_toml

FORMAT = 1
# The server on this machine, and the one that `baker login` signed in to.
LOCAL, REMOTE = "local", "remote"
Connection = dict[str, str]


def read_connections() -> dict[str, Connection]:
    path = baker_home() / "connections.toml"
    table = read_toml(path, str(path))
    if table.integer("format", FORMAT) > FORMAT:
        raise table.error("format", "a newer baker wrote this file", "Upgrade baker.")
    table.allow_only("format", LOCAL, REMOTE)
    for name in (name for name in (LOCAL, REMOTE) if name in table):
        table.table(name).string("url")
    return {name: table.string_map(name) for name in (LOCAL, REMOTE) if name in table}


def save_connection(name: str, connection: Mapping[str, str] | None) -> None:
    lines = [f"format = {FORMAT}"]
    for each, fields in {**read_connections(), name: connection}.items():
        if fields:
            lines += ["", f"[{each}]", *(f"{key} = {json.dumps(v)}" for key, v in fields.items())]
    baker_home().mkdir(parents=True, exist_ok=True)
    write_atomically(baker_home() / "connections.toml", "\n".join([*lines, ""]).encode())
