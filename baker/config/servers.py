"""The `[[mcp]]` tables of baker.toml and of recipes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from baker.agents.server import VARIABLE, Server
from baker.formats.table import Table

_KEYS = ("name", "command", "args", "env", "url", "headers")
# Some agents would expand these and others would not.
_OTHER_VARIABLE = r"\$\{[^}]*\}?|\$[A-Za-z_]\w*|\{(?:env|file):[^}]*\}"


def read_servers(parent: Table, *other_keys: str) -> Iterator[Server]:
    names = set()
    for table in parent.tables("mcp"):
        table.allow_only(*_KEYS, "not_secret", *other_keys)
        server = _read_server(table)
        if server.name in names:
            raise table.error("name", f"a second server is named '{server.name}'", "Rename one.")
        names.add(server.name)
        yield server


def as_table(server: Server) -> dict[str, Any]:
    fields = {**server._asdict(), "args": list(server.args), "not_secret": list(server.not_secret)}
    return {key: value for key, value in fields.items() if value}


def foreign_variable(text: str) -> str | None:
    found = re.search(_OTHER_VARIABLE, re.sub(VARIABLE, " ", text))
    return found[0] if found else None


def literal_secret(server: Server) -> str | None:
    """What kind of secret the server spells out, if any."""
    return ", ".join(dict.fromkeys(secrets_in(server).values())) or None


def secret_remedy(server: Server) -> str:
    fingerprints = json.dumps([*server.not_secret, *secrets_in(server)])
    return (
        "Write ${NAME} in its place and set NAME in your environment. "
        f"If it is no secret, put not_secret = {fingerprints} in the server's [[mcp]] table."
    )


def secrets_in(server: Server) -> dict[str, str]:
    """The label of each secret that is not overruled, by its fingerprint."""
    import shlex

    from baker.redact import labels_by_fingerprint

    texts = [
        shlex.join([server.command, *server.args]),
        *server.args,
        server.url,
        *(f"{name}={value}" for name, value in server.env.items()),
        *(f"{name}: {value}" for name, value in server.headers.items()),
    ]
    return labels_by_fingerprint(texts, server.not_secret)


def _read_server(table: Table) -> Server:
    server = Server(
        name=table.string("name").strip(),
        command=table.string("command", "").strip(),
        args=table.strings("args"),
        env=table.string_map("env"),
        url=table.string("url", "").strip(),
        headers=table.string_map("headers"),
        not_secret=table.strings("not_secret"),
    )
    if not server.name or not server.name.isprintable() or "${" in server.name:
        raise table.error("name", "a server's name must be plain text", "Correct it.")
    if bool(server.command) == bool(server.url):
        cause = f"the server '{server.name}' needs either a command or a url"
        raise table.error(None, cause, "Give exactly one of them.")
    own, misplaced = ("url", ("args", "env")) if server.url else ("command", ("headers",))
    for key in misplaced:
        if table.data.get(key):
            raise table.error(key, f"'{key}' does not go with '{own}'", f"Remove '{key}'.")
    if isinstance(table.data.get("args"), str) and " " in server.args[0]:
        raise table.error("args", "'args' must be a list", 'Write args = ["one", "two"].')
    for key in _KEYS[1:]:
        texts = table.string_map(key).values() if key in ("env", "headers") else table.strings(key)
        if any(map(foreign_variable, texts)):
            # The text is not quoted, since a password with a $ in it looks the same.
            cause = f"'{key}' has a variable in a form that not every agent reads alike"
            raise table.error(key, cause, "Write it as ${NAME}, with no default.")
    return server
