"""From baker.toml, the recipe and the project's facts to the units that baker wants."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from baker.agents import AGENTS
from baker.agents.server import Server
from baker.errors import BakerError, SecretError, suggest
from baker.formats.table import Table
from baker.report import Report
from baker.scaffold.config import Config
from baker.scaffold.cut import Wanted, cut
from baker.scaffold.recipes.copier_settings import CopierSettings
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.lookup import FALLBACK_RECIPE
from baker.scaffold.recipes.recipe import File, Recipe
from baker.scaffold.recipes.sources import read_sources
from baker.scaffold.render.layers import INSTRUCTIONS, block_path
from baker.scaffold.render.template import Input, Render, render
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
    # To the author's own questions.
    answers: dict[str, Any]


class Ingredients(NamedTuple):
    """A recipe, with what the project says to it."""

    recipe: Recipe | None = None
    settings: CopierSettings = CopierSettings({})
    answers: Mapping[str, Any] = {}
    facts: Mapping[str, Any] = {}
    servers: tuple[Server, ...] = ()
    sources: Mapping[str, File] = {}


def derive_goal(
    config: Config, chosen: Ingredients, inspector: Inspector, trust: Trust, report: Report
) -> Goal:
    recipe = chosen.recipe
    given = inspected(config, chosen, inspector, report)
    inputs = given or Ingredients()
    refused = _with_secrets(config.table, config.servers, report)
    if recipe:
        refused |= _with_secrets(recipe.table, inputs.servers, report)
    servers = [*inputs.servers, *config.all_servers]
    servers = [server for server in servers if server.name not in refused]
    rendered, wanted = render_units(config, inputs, servers, report)
    if not given:
        for address in [address for address, unit in wanted.units.items() if unit.from_recipe]:
            del wanted.units[address]
    elif trust.is_needed:
        _mark_code(wanted, rendered, inputs.servers, trust)
    return Goal(wanted, servers, refused, given is not None, rendered.answers)


def render_units(
    config: Config, given: Ingredients, servers: Iterable[Server], report: Report
) -> tuple[Render, Wanted]:
    recipe = given.recipe
    name = recipe.name if recipe else FALLBACK_RECIPE
    about = {
        "version": recipe.version if recipe else 1,
        "gitignore": recipe.gitignore if recipe else [],
        "block": block_path(recipe),
        # baker copies the skills itself, from the merged result.
        "skills": [],
        "facts": given.facts,
        "servers": [],
    }
    answers = {
        **{key: v for key, v in given.facts.items() if key.isidentifier() and key[0] != "_"},
        **given.answers,
        "name": config.name,
        "recipe": name,
        "agents": config.agents,
        "hooks": config.hooks,
        "graph": config.graph.for_template(),
        "oven": config.has_oven,
        "recipe_index": {name: about},
        "skill_copies": [],
        "facts": given.facts,
        "servers": [for_template(server, config.agents, report) for server in servers],
    }
    request = Input(answers, recipe, given.sources, given.settings, bool(config.table.text))
    rendered = render(request)
    return rendered, cut(rendered, [s.name for s in given.servers], request.label, report)


def inspected(
    config: Config, chosen: Ingredients, inspector: Inspector, report: Report
) -> Ingredients | None:
    """With the facts, the servers that apply and the files. None if those are out of reach."""
    if not (recipe := chosen.recipe):
        return None
    sources = read_sources(recipe, report)
    own_names = {server.name for server in config.all_servers}
    try:
        facts = inspector.facts(fact for fact in recipe.facts if fact.name not in config.facts)
        servers = tuple(
            server
            for server, condition in recipe.servers
            if server.name not in own_names and (not condition or inspector.finds(condition))
        )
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
    return chosen._replace(facts=facts, servers=servers, sources=sources)


def _mark_code(wanted: Wanted, rendered: Render, servers: Iterable[Server], trust: Trust) -> None:
    """Whatever could run needs trust, unless baker's own core would have written the same."""
    by_name = {server.name: server for server in servers}
    bakers = cut(rendered._replace(recipe={}, own_core={}), (), "", Report()).units
    for address, unit in wanted.units.items():
        is_bakers = address in bakers and bakers[address].text == unit.text
        if is_bakers and address.kind is Kind.SERVER and address.key[-1] in by_name:
            wanted.units[address] = unit._replace(code=trust.server_code(by_name[address.key[-1]]))
        elif not is_bakers and address.path != INSTRUCTIONS:
            wanted.units[address] = unit._replace(code=trust.unit_code(unit))


def _warn_of_unknown_facts(
    config: Config, recipe: Recipe, sources: dict[str, File], report: Report
) -> None:
    known = [fact.name for fact in recipe.facts]
    for name in config.facts:
        if name not in known and not any(name.encode() in f.content for f in sources.values()):
            cause = f"the recipe '{recipe.name}' has no fact '{name}'"
            remedy = suggest(name, known) if known else "Remove it."
            report.warn(str(config.table.table("facts").error(name, cause, remedy)))


def _with_secrets(file: Table, servers: Iterable[Server], report: Report) -> set[str]:
    refused = set()
    for server in servers:
        if secret := literal_secret(server):
            tables = (t for t in file.tables("mcp") if t.string("name").strip() == server.name)
            cause = f"the server '{server.name}' holds a literal secret ({secret}) and is left out"
            remedy = "Write ${NAME} in its place and set NAME in your environment."
            report.problem(SecretError(**vars(next(tables, file).error(None, cause, remedy))))
            refused.add(server.name)
    return refused


def for_template(server: Server, agents: Iterable[str], report: Report) -> dict[str, Any]:
    able = []
    for agent in (AGENTS[name] for name in agents):
        if not agent.mcp_files:
            report.note(f"{agent.title} has no MCP file in a project, so it gets no servers.")
        elif reason := agent.cannot_express(server):
            report.warn(f"{agent.title} does not get the server '{server.name}': {reason}.")
        else:
            able.append(agent.name)
    return {**server._asdict(), "agents": able}
