"""projects.toml: the projects that baker looks after on this machine."""

import os
from pathlib import Path
from typing import NamedTuple

from baker.config.project import read_config
from baker.errors import BakerError, in_file
from baker.formats import toml
from baker.formats.structured import Structured
from baker.formats.table import Table
from baker.formats.text import read_bytes
from baker.home import baker_home, make_state_folder, state_folder, write_atomically
from baker.places import CONFIG_FILE, LOCK_FILE
from baker.project.worktree import Worktree

FORMAT = 1
_EMPTY = f"format = {FORMAT}\n".encode()


class Registered(NamedTuple):
    name: str
    path: str
    recipe: str | None
    agents: tuple[str, ...]
    # "ok", "missing" or "invalid".
    status: str


def list_projects() -> list[Registered]:
    return [_describe(Path(table.string("path"))) for table in _read().tables("project")]


def update_registry(root: Path) -> None:
    """List the folder if it is a baker project, and drop it if it no longer is."""
    # An eject leaves an edited baker.toml, and `sync --all` must not set the project up again.
    is_project = (root / CONFIG_FILE).exists() and (
        (root / LOCK_FILE).exists() or Worktree(root).left_out_at(LOCK_FILE)
    )
    # Looking for the line is enough on every run but the first, and quicker than parsing.
    if is_project and f"path = {toml.quote(str(root))}".encode(errors="replace") in _content():
        return
    from filelock import FileLock

    make_state_folder(state_folder())
    with FileLock(state_folder() / "projects.lock", timeout=10):
        registry = _read()
        paths = [table.string("path") for table in registry.tables("project")]
        file = Structured(_file().name, registry.text)
        if is_project and str(root) not in paths:
            file.put(("project", len(paths)), {"path": str(root)})
        elif not is_project and str(root) in paths:
            file.remove(("project", paths.index(str(root))))
        write_atomically(_file(), file.text.encode())


def _describe(root: Path) -> Registered:
    if not os.path.exists(root / CONFIG_FILE):
        return Registered(root.name, str(root), None, (), "missing")
    try:
        config = read_config(root)
    except BakerError:
        return Registered(root.name, str(root), None, (), "invalid")
    return Registered(config.name, str(root), config.recipe, config.agents, "ok")


def _file() -> Path:
    return baker_home() / "projects.toml"


def _content() -> bytes:
    with in_file(str(_file())):
        return read_bytes(_file()) or _EMPTY


def _read() -> Table:
    table = Table.parse(str(_file()), _content())
    table.refuse_newer_than(FORMAT)
    return table
