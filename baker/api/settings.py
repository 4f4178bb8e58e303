"""Find the current project, and read baker.toml and other TOML that people write."""

from pathlib import Path
from typing import Any

from baker.formats.table import Table
from baker.formats.toml import put, quote
from baker.project.root import find_root, require_root

__all__ = [
    "Table",
    "current_project",
    "find_project",
    "read_config",
    "read_versioned_toml",
    "toml_section",
    "toml_string",
]


def find_project() -> Path | None:
    """The top folder of the project that the working folder is in."""
    return find_root(Path.cwd().resolve())


def current_project() -> Path:
    """As `find_project`, but it is an error to be in none."""
    return require_root(Path.cwd().resolve())


def read_config(root: Path) -> Table:
    """The project's baker.toml. An extension checks its own section."""
    # Imported here, since it loads every agent's record and `baker ticket list` needs none.
    from baker.config import project

    return project.read_config(root).table


def read_versioned_toml(path: Path, newest_format: int) -> Table:
    """A missing file reads as an empty one. One with a newer `format` is refused."""
    table = Table.read(path, str(path))
    table.refuse_newer_than(newest_format)
    return table


def toml_string(text: str) -> str:
    return quote(text)


def toml_section(name: str, values: dict[str, Any]) -> str:
    return put("", (name,), values)
