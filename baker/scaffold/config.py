"""baker.toml: the user's answers."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from baker.agents import AGENTS, DEFAULT_AGENTS, agent_named
from baker.agents.server import Server
from baker.errors import BakerError, UsageError
from baker.formats.table import Table
from baker.formats.values import canonical
from baker.places import CONFIG_FILE
from baker.scaffold.graph.settings import Graph, read_graph
from baker.scaffold.recipes.probe import fact_value
from baker.scaffold.servers import as_table, read_servers

STANDARD = "0.1"
_KEYS = ("standard", "name", "recipe", "agents", "hooks", "mcp", "graph", "doctor", "facts")
# The Go program of the same name wrote this key, and filled [facts] with what it detected.
INHERITED_KEY = "recipe_version"


class Config(NamedTuple):
    name: str
    recipe: str
    agents: tuple[str, ...]
    hooks: str
    servers: tuple[Server, ...]
    facts: Mapping[str, Any]
    # To a recipe's own questions.
    answers: Mapping[str, Any]
    graph: Graph
    # The extension reads the section itself.
    has_oven: bool
    # The file itself, for errors that name a line of it.
    table: Table

    @property
    def all_servers(self) -> tuple[Server, ...]:
        names = {server.name for server in self.servers}
        return (*self.servers, *(s for s in self.graph.servers() if s.name not in names))

    def digests(self) -> tuple[tuple[str, str], ...]:
        """Of the settings that decide what is generated, whatever their layout and comments."""
        servers = {server.name: as_table(server) for server in self.servers}
        settings = {"agents": self.agents, "hooks": self.hooks, "mcp": servers, "facts": self.facts}
        settings |= {"answers": self.answers} if self.answers else {}
        settings |= {"graph": self.graph._asdict()} if self.graph.is_on else {}
        settings |= {"oven": "on"} if self.has_oven else {}
        return tuple(
            (key, sha256(canonical(value).encode()).hexdigest()[:12])
            for key, value in settings.items()
        )


def parse_config(content: bytes, folder_name: str) -> Config:
    table = Table.parse(CONFIG_FILE, content)
    if (standard := table.string("standard", STANDARD)) != STANDARD:
        cause = f"this baker knows standard {STANDARD}, not {standard}"
        raise table.error("standard", cause, "Upgrade baker.")
    table.allow_only(*_KEYS, "answers", "oven", INHERITED_KEY)
    table.refuse_misplaced("standard", "recipe", "agents", "hooks")
    name = table.string("name", folder_name).strip()
    if not is_one_line(name):
        raise table.error("name", "the name must be one line of text", "Correct it.")
    try:
        agents = parse_agents(table.strings("agents")) if "agents" in table else DEFAULT_AGENTS
    except UsageError as error:
        raise table.error("agents", error.cause, error.remedy) from None
    facts = table.table("facts")
    return Config(
        name=name,
        recipe=table.string("recipe", "generic").strip(),
        agents=agents,
        hooks=table.choice("hooks", ("project", "user", "none"), "project"),
        servers=tuple(read_servers(table)),
        facts={key: fact_value(facts, key) for key in facts.data if INHERITED_KEY not in table},
        answers=table.table("answers").data,
        graph=read_graph(table.table("graph")),
        has_oven="oven" in table,
        table=table,
    )


def parse_agents(names: Iterable[str]) -> tuple[str, ...]:
    """Agents in baker's own order, from names that may be joined by commas or spaces."""
    chosen = [agent_named(name).name for name in " ".join(names).replace(",", " ").split()]
    return tuple(name for name in AGENTS if name in chosen)


def is_one_line(text: str) -> bool:
    return bool(text) and not any(c < " " or "\x7f" <= c <= "\x9f" for c in text)


def check_folder_name(name: str) -> None:
    is_utf8 = not any("\ud800" <= c <= "\udfff" for c in name)
    if not (is_one_line(name) and is_utf8):
        raise BakerError(f"{name!r} cannot name a project", "Use a name of printable characters.")
