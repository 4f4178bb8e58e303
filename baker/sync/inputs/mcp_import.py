"""Lift the MCP servers in agents' own files into baker.toml, so that every agent gets them."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from baker.agents import MCP_FILES
from baker.agents.server import Server
from baker.changes.draft import Draft
from baker.config.servers import foreign_variable, literal_secret
from baker.errors import BakerError, in_file
from baker.formats.structured import Structured
from baker.formats.text import decode
from baker.report import Report

# Without these a copy of the server would not work.
_UNPORTABLE_KEYS = ("cwd", "envFile", "oauth", "auth", "headersHelper")
_OPAQUE_SEGMENT = r"/(?=[\w=+%-]*\d)[\w=+%-]{32,}(?:[/?#]|$)"
_EDITOR_VARIABLE = r"workspace[A-Z]\w*|userHome|pathSeparator|cwd"


class _NotPortableError(Exception):
    pass


def find_servers(draft: Draft, known: Collection[str], report: Report) -> list[Server]:
    found: dict[str, Server] = {}
    for path, file in MCP_FILES.items():
        with report.catching(), in_file(path):
            entries = Structured(path, decode(draft.read(path) or b"").body).data.get(
                file.servers_key
            )
            if not isinstance(entries, dict | None):
                raise BakerError(f"'{file.servers_key}' must hold names and values", "Correct it.")
            for name, entry in (entries or {}).items():
                if name in known:
                    continue
                try:
                    if draft.ignored([path]):
                        raise _NotPortableError("git ignores this file, so it may be personal")
                    server = _portable(_as_server(name, entry))
                except _NotPortableError as reason:
                    report.warn(f"{path}: the server '{name}' was not imported: {reason}")
                    continue
                if found.setdefault(name, server) != server:
                    report.warn(f"{path}: '{name}' differs from the imported one and stays as is")
    return list(found.values())


def _as_server(name: str, entry: Any) -> Server:
    if not isinstance(entry, dict):
        raise _NotPortableError("baker does not know its form")
    if entry.get("enabled") is False or entry.get("disabled"):
        raise _NotPortableError("it is switched off")
    if entry.get("type") in ("sse", "ws"):
        raise _NotPortableError(f"not every agent speaks {entry['type']}")
    for key in _UNPORTABLE_KEYS:
        if entry.get(key):
            raise _NotPortableError(f"baker.toml has no '{key}'")
    try:
        return translate(name, entry)
    except (AttributeError, TypeError, ValueError):
        raise _NotPortableError("baker does not know its form") from None


def translate(name: str, entry: dict[str, Any]) -> Server:
    command = entry.get("command") or ""
    program, *arguments = command if isinstance(command, list) else [command]
    env = {**entry.get("environment", {}), **entry.get("env", {})}
    env |= {variable: f"${{{variable}}}" for variable in entry.get("env_vars", [])}
    headers = {**entry.get("headers", {}), **entry.get("http_headers", {})}
    headers |= {key: f"${{{name}}}" for key, name in entry.get("env_http_headers", {}).items()}
    if token_variable := entry.get("bearer_token_env_var") or entry.get("bearerTokenEnvVar"):
        headers["Authorization"] = f"Bearer ${{{token_variable}}}"
    url = entry.get("url") or entry.get("httpUrl") or entry.get("serverUrl") or ""
    if bool(url) == bool(program) or not name.strip() or not name.isprintable():
        raise ValueError(name)
    return Server(
        name=name,
        command=_respell(program),
        args=() if url else tuple(map(_respell, arguments + entry.get("args", []))),
        env={} if url else {key: _respell(value) for key, value in env.items()},
        url=_respell(url),
        headers={key: _respell(value) for key, value in headers.items()} if url else {},
    )


def _respell(value: Any) -> str:
    """Every agent's way to name a variable, as ${NAME}."""
    text = json.dumps(value) if isinstance(value, int | float) else value
    text = re.sub(r"\$?\{env:([A-Za-z_]\w*)\}", r"${\1}", text)
    return re.sub(r"^(Bearer )?\$([A-Z_][A-Z0-9_]*)$", r"\1${\2}", text)


def _portable(server: Server) -> Server:
    if secret := literal_secret(server):
        raise _NotPortableError(f"it holds a literal secret ({secret}); write that as ${{NAME}}")
    # Some services put the key in the URL's path, with nothing to label it.
    if any(re.search(_OPAQUE_SEGMENT, text) for text in server.texts() if "://" in text):
        raise _NotPortableError("its URL may hold a key; write that part as ${NAME}")
    editor_only = any(re.fullmatch(_EDITOR_VARIABLE, name) for name in server.variables())
    if editor_only or any(map(foreign_variable, server.texts())):
        raise _NotPortableError("it uses a kind of variable that other agents lack")
    home = rf"(?<![\w./-])(?:/home/|/Users/|{re.escape(str(Path.home()))}[/\\])|:[/\\]Users[/\\]"
    if any(re.search(home, text) for text in server.texts()):
        raise _NotPortableError("it names a path in someone's home folder")
    return server
