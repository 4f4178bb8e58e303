"""`[graph]` in baker.toml."""

import posixpath
import re
from typing import Any, NamedTuple

from baker.agents.server import Server
from baker.formats.table import Table

ENGINE = "graphify"
INSTALL = "pipx install 'graphifyy[mcp]'"


class Graph(NamedTuple):
    engine: str = "none"
    mode: str = "code-only"
    include_memory: bool = True
    output: str = ".baker/graph"
    mcp: bool = True
    refresh: str = "post-commit"

    @property
    def is_on(self) -> bool:
        return self.engine == ENGINE

    @property
    def file(self) -> str:
        return f"{self.output}/graph.json"

    def servers(self) -> tuple[Server, ...]:
        server = Server(ENGINE, "graphify-mcp", (self.file,), {}, "", {})
        return (server,) if self.is_on and self.mcp else ()

    def for_template(self) -> dict[str, Any]:
        return {"output": self.output, "mcp": self.mcp} if self.is_on else {}


def read_graph(table: Table) -> Graph:
    table.allow_only(*Graph._fields)
    usual = Graph()
    output = posixpath.normpath(table.string("output", usual.output).strip().replace("\\", "/"))
    parts = output.lower().split("/")
    # It goes into .gitignore, a command line and the instructions.
    is_plain = re.fullmatch(r"[\w.][\w./ -]*", output) and not {"..", ".", ".git"} & set(parts)
    if not is_plain or output in (".baker", "memory"):
        remedy = "Name a folder of its own inside the project, in letters, digits, . _ and -."
        raise table.error("output", "the graph cannot go there", remedy)
    return Graph(
        engine=table.choice("engine", (ENGINE, "none"), usual.engine),
        mode=table.choice("mode", ("code-only", "full"), usual.mode),
        include_memory="include_memory" not in table or table.flag("include_memory"),
        output=output,
        mcp="mcp" not in table or table.flag("mcp"),
        refresh=table.choice("refresh", ("post-commit", "manual"), usual.refresh),
    )
