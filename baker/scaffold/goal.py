"""From baker.toml, the recipe and the project's facts to the units that baker wants."""

from typing import Any, NamedTuple

from baker.agents import AGENTS
from baker.agents.server import Server
from baker.errors import BakerError, SecretError, suggest
from baker.formats.table import Table
from baker.scaffold.config import Config
from baker.scaffold.cut import Wanted, cut
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.lookup import FALLBACK_RECIPE
from baker.scaffold.recipes.recipe import File, Recipe, read_sources
from baker.scaffold.render.template import INSTRUCTIONS, Render, render
from baker.scaffold.report import Report
from baker.scaffold.servers import literal_secret
from baker.scaffold.trust import Trust
from baker.scaffold.units import Kind


class Goal(NamedTuple):
    wanted: Wanted
    servers: list[Server]
    # Servers that cannot be written as they stand; their entries are left alone.
    refused_servers: set[str]
    # False when the recipe or its facts are out of reach; its units are then left alone.
    has_recipe: bool


class _RecipeInput(NamedTuple):
    facts: dict[str, Any]
    servers: list[Server]
    sources: dict[str, File]


def derive_goal(
    config: Config, recipe: Recipe | None, inspector: Inspector, trust: Trust, report: Report
) -> Goal:
    given = _read_recipe(config, recipe, inspector, report) if recipe else None
    inputs = given or _RecipeInput({}, [], {})
    refused = _with_secrets(config.table, list(config.servers), report)
    if recipe:
        refused |= _with_secrets(recipe.table, inputs.servers, report)
    servers = [s for s in (*inputs.servers, *config.servers) if s.name not in refused]
    rendered, wanted = _render(config, recipe, inputs, servers, report)
    by_name = {server.name: server for server in inputs.servers}
    for address, unit in list(wanted.units.items()):
        if unit.from_recipe and not given:
            del wanted.units[address]
        elif unit.from_recipe and trust.is_needed and address.path != INSTRUCTIONS:
            is_listed = address.kind is Kind.SERVER and address.path not in rendered.recipe
            code = (
                trust.server_code(by_name[address.key[-1]]) if is_listed else trust.unit_code(unit)
            )
            wanted.units[address] = unit._replace(code=code)
    return Goal(wanted, servers, refused, has_recipe=given is not None)


def core_units(config: Config) -> Wanted:
    """What the core alone would give a project with these settings."""
    return _render(config, None, _RecipeInput({}, [], {}), [], Report())[1]


def _render(
    config: Config,
    recipe: Recipe | None,
    given: _RecipeInput,
    servers: list[Server],
    report: Report,
) -> tuple[Render, Wanted]:
    name = recipe.name if recipe else FALLBACK_RECIPE
    about = {
        "version": recipe.version if recipe else 1,
        "gitignore": recipe.gitignore if recipe else [],
        # baker copies the skills itself, from the merged result.
        "skills": [],
    }
    answers = {
        **{key: v for key, v in given.facts.items() if key.isidentifier() and key[0] != "_"},
        "name": config.name,
        "recipe": name,
        "agents": config.agents,
        "hooks": config.hooks,
        "recipe_index": {name: about},
        "skill_copies": [],
        "facts": given.facts,
        "servers": [_for_template(server, config.agents, report) for server in servers],
    }
    label = recipe.label if recipe else name
    rendered = render(answers, given.sources, label)
    return rendered, cut(rendered, [server.name for server in given.servers], label, report)


def _read_recipe(
    config: Config, recipe: Recipe, inspector: Inspector, report: Report
) -> _RecipeInput | None:
    sources = read_sources(recipe, report)
    own_names = {server.name for server in config.servers}
    try:
        facts = inspector.facts(fact for fact in recipe.facts if fact.name not in config.facts)
        servers = [
            server
            for server, condition in recipe.servers
            if server.name not in own_names and (not condition or inspector.finds(condition))
        ]
    except BakerError as error:
        # Rendering without the manifest would strip true facts from the instructions.
        error.remedy += " Until then baker leaves the recipe's text as it is."
        report.problem(error)
        return None
    _warn_of_unknown_facts(config, recipe, sources, report)
    facts |= config.facts
    for name, message in recipe.warnings.items():
        if facts.get(name):
            report.warn(message)
    return _RecipeInput(facts, servers, sources)


def _warn_of_unknown_facts(
    config: Config, recipe: Recipe, sources: dict[str, File], report: Report
) -> None:
    known = [fact.name for fact in recipe.facts]
    for name in config.facts:
        if name not in known and not any(name.encode() in f.content for f in sources.values()):
            cause = f"the recipe '{recipe.name}' has no fact '{name}'"
            remedy = suggest(name, known) if known else "Remove it."
            report.warn(str(config.table.table("facts").error(name, cause, remedy)))


def _with_secrets(file: Table, servers: list[Server], report: Report) -> set[str]:
    refused = set()
    for server in servers:
        if secret := literal_secret(server):
            table = next(t for t in file.tables("mcp") if t.string("name").strip() == server.name)
            cause = f"the server '{server.name}' holds a literal secret ({secret}) and is left out"
            remedy = "Write ${NAME} in its place and set NAME in your environment."
            report.problem(SecretError(**vars(table.error(None, cause, remedy))))
            refused.add(server.name)
    return refused


def _for_template(server: Server, agents: tuple[str, ...], report: Report) -> dict[str, Any]:
    able = []
    for agent in (AGENTS[name] for name in agents):
        if not agent.mcp_files:
            report.note(f"{agent.title} has no MCP file in a project, so it gets no servers.")
        elif reason := agent.cannot_express(server):
            report.warn(f"{agent.title} does not get the server '{server.name}': {reason}.")
        else:
            able.append(agent.name)
    return {**server._asdict(), "agents": able}
