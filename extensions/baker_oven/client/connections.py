"""connections.toml: which server to use, and the sign-in for it. Only its owner can read it."""

from collections.abc import Mapping
from pathlib import Path

from baker.api.home import baker_home, write_atomically
from baker.api.settings import read_versioned_toml, toml_string

FORMAT = 1
# The server on this machine, and the one that `baker login` signed in to.
LOCAL, REMOTE = "local", "remote"
Connection = dict[str, str]


def read_connections() -> dict[str, Connection]:
    table = read_versioned_toml(_connections_file(), FORMAT)
    table.allow_only("format", LOCAL, REMOTE)
    names = [name for name in (LOCAL, REMOTE) if name in table]
    for name in names:
        # This raises if the address is missing.
        table.table(name).string("url")
    return {name: table.string_map(name) for name in names}


def save_connection(name: str, connection: Mapping[str, str] | None) -> None:
    lines = [f"format = {FORMAT}"]
    for each, fields in {**read_connections(), name: connection}.items():
        if fields:
            lines += ["", f"[{each}]"]
            lines += [f"{key} = {toml_string(value)}" for key, value in fields.items()]
    baker_home().mkdir(parents=True, exist_ok=True)
    write_atomically(_connections_file(), "\n".join([*lines, ""]).encode())


def _connections_file() -> Path:
    return baker_home() / "connections.toml"
