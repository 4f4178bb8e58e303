"""What the user asks of a sync, and what that makes of baker.toml."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from baker.errors import in_file
from baker.formats.structured import Structured
from baker.formats.text import Text, decode
from baker.formats.values import KeyPath, get, has
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.config import INHERITED_KEY, Config, check_folder_name, parse_config
from baker.scaffold.draft import Draft
from baker.scaffold.graph.settings import ENGINE
from baker.scaffold.ledger import Ledger
from baker.scaffold.plan import Code, Conflict, Side
from baker.scaffold.recipes.recipe import Recipe
from baker.scaffold.servers import as_table

# By the keys that lead to it, a new value in baker.toml. None removes the key.
Edits = dict[KeyPath, Any]


class Request(NamedTuple):
    root: Path
    # Each of these five also changes baker.toml.
    recipe: str | None = None
    agents: tuple[str, ...] | None = None
    import_mcp: bool = False
    graph: bool = False
    answers: Mapping[str, Any] = MappingProxyType({})
    trust: bool = False
    force: bool = False
    # Use only the recipes that are on this machine.
    offline: bool = False
    # The plan will only be looked at.
    preview: bool = False
    restore: tuple[str, ...] = ()
    # What `recipe` names, where the command has found it already.
    found_recipe: Recipe | None = None
    # What the user answered when asked.
    trusted: tuple[Code, ...] = ()
    choices: Mapping[Conflict, Side | None] = MappingProxyType({})
    # Values to set in [oven] of baker.toml.
    oven: Mapping[str, Any] = MappingProxyType({})


def configure(
    request: Request, draft: Draft, worktree: Worktree, ledger: Ledger, report: Report
) -> tuple[Config, Edits]:
    """The configuration with the flags applied, and the edits that put those in baker.toml."""
    content = draft.read(CONFIG_FILE)
    if content is None:
        check_folder_name(request.root.name)
    config = parse_config(content or b"", request.root.name)
    edits: Edits = (
        {(INHERITED_KEY,): None, ("facts",): None} if INHERITED_KEY in config.table else {}
    )
    is_unstated = "agents" not in config.table
    if request.agents is not None and (is_unstated or request.agents != config.agents):
        config = config._replace(agents=request.agents)
        edits[("agents",)] = list(request.agents)
    if request.graph:
        config = config._replace(graph=config.graph._replace(engine=ENGINE))
        edits["graph", "engine"] = ENGINE
    if request.oven:
        present = config.table.table("oven").data
        config = config._replace(has_oven=True)
        edits |= {("oven", key): v for key, v in request.oven.items() if present.get(key) != v}
    config = config._replace(answers={**config.answers, **request.answers})
    edits |= {("answers", name): value for name, value in request.answers.items()}
    if request.import_mcp:
        from baker.scaffold.mcp_import import find_servers

        known = {server.name for server in config.all_servers}
        known |= {a.key[-1] for a in ledger.addresses() if ledger.is_from_recipe(a) and a.key}
        found = find_servers(draft, worktree, known, report)
        for index, server in enumerate(found, start=len(config.servers)):
            edits["mcp", index] = as_table(server)
        config = config._replace(servers=(*config.servers, *found))
    return config, edits


def edit_config(draft: Draft, edits: Edits) -> None:
    if not edits:
        return
    text, bom = decode(draft.read(CONFIG_FILE) or b"")
    with in_file(CONFIG_FILE):
        file = Structured(CONFIG_FILE, text)
        details = []
        for path, value in edits.items():
            if value is None and has(file.data, path):
                file.remove(path)
                details.append(f"drop {path[0]}, which is detected anew")
            elif get(file.data, path) != value:
                if len(path) > 1 and isinstance(path[1], str) and path[0] not in file.data:
                    file.put(path[:1], {path[1]: value})
                else:
                    file.put(path, value)
                details.append(f"import {value['name']}" if path[0] == "mcp" else f"set {path[0]}")
    draft.write(CONFIG_FILE, Text(file.text, bom).encode(), *dict.fromkeys(details))
