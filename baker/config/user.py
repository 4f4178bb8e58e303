"""config.toml: the user's defaults."""

from typing import NamedTuple

from baker.config.project import agents_in
from baker.errors import in_file
from baker.formats.table import Table
from baker.formats.text import read_bytes
from baker.home import baker_home, home_label

FORMAT = 1
_KEYS = ("agents", "recipe", "author", "user_hooks")


class Settings(NamedTuple):
    agents: tuple[str, ...] | None
    recipe: str
    author: str
    # None until the user has said.
    user_hooks: bool | None


def personal_file(name: str) -> str:
    return home_label(baker_home() / name)


def read_settings() -> Settings:
    with in_file(personal_file("config.toml")):
        return parse_settings(read_bytes(baker_home() / "config.toml") or b"")


def parse_settings(content: bytes) -> Settings:
    table = Table.parse(personal_file("config.toml"), content)
    if table.integer("format", FORMAT) > FORMAT:
        raise table.error("format", "this file is for a newer baker", "Upgrade baker.")
    table.allow_only("format", "transcripts", *_KEYS)
    table.refuse_misplaced(*_KEYS)
    return Settings(
        agents_in(table) if "agents" in table else None,
        table.string("recipe", "").strip(),
        " ".join(table.string("author", "").split()),
        table.flag("user_hooks") if "user_hooks" in table else None,
    )
