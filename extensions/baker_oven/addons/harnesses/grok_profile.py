"""Grok's sandbox takes its writable folders only from a named profile in a file."""

import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import tomlkit
from filelock import FileLock

from baker.api.home import make_state_folder, write_atomically
from baker.api.settings import Table
from baker_oven.client.local_server import oven_folder


def save(account: Path, repository: Path | None, writable: Sequence[str]) -> str:
    """Put the repository's profile into the account's sandbox.toml, and return its name.

    Grok prefers that file to a project's. If it cannot apply a named profile it does not start,
    whereas with a built-in one it would go on without a sandbox.
    """
    name = f"baker-oven-{sha256(os.fsencode(repository or '')).hexdigest()[:12]}"
    profile = {"extends": "workspace", "read_write": list(writable)}
    path = account / "sandbox.toml"
    make_state_folder(oven_folder())
    with FileLock(oven_folder() / "grok.lock"):
        table = Table.read(path, str(path))
        if table.table("profiles").data.get(name) != profile:
            document = tomlkit.parse(table.text)
            document.setdefault("profiles", tomlkit.table(is_super_table=True))[name] = profile
            account.mkdir(parents=True, exist_ok=True)
            write_atomically(path.resolve(), tomlkit.dumps(document).encode())
    return name
