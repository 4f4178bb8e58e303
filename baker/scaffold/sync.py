"""Plan `new`, `init` and `sync`. Nothing here writes to the project."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from baker.agents import claude, codex
from baker.errors import UsageError, in_file, suggest
from baker.formats.structured import Structured
from baker.formats.text import Text, decode
from baker.formats.values import KeyPath
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.scaffold import placement
from baker.scaffold.bridges import Bridges
from baker.scaffold.cautions import caution_on_adoption, caution_on_removals
from baker.scaffold.codex_cut import note_cut_instructions
from baker.scaffold.config import Config, check_folder_name, parse_config
from baker.scaffold.cut import Wanted
from baker.scaffold.draft import Draft
from baker.scaffold.goal import Goal, derive_goal
from baker.scaffold.ledger import Ledger
from baker.scaffold.lock import RecipeSource
from baker.scaffold.mirror import Mirror
from baker.scaffold.next_steps import next_steps
from baker.scaffold.plan import Code, Conflict, Plan, Side
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.lookup import find_recipe, recipe_from
from baker.scaffold.recipes.recipe import MANIFEST, Origin, Recipe, read_sources
from baker.scaffold.reconcile.conflicts import Resolutions
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.report import Report
from baker.scaffold.servers import as_table
from baker.scaffold.trust import Trust
from baker.scaffold.units import Address, Kind


class Request(NamedTuple):
    root: Path
    # Each of these three also changes baker.toml.
    recipe: str | None = None
    agents: tuple[str, ...] | None = None
    import_mcp: bool = False
    trust: bool = False
    force: bool = False
    # Use only the recipes that are on this machine.
    offline: bool = False
    restore: tuple[str, ...] = ()
    # `new` finds its recipe before the project exists.
    outside_recipe: Recipe | None = None
    # What the user answered when asked.
    trusted: tuple[Code, ...] = ()
    choices: Mapping[Conflict, Side | None] = MappingProxyType({})


class Survey(NamedTuple):
    """A plan, with what it was made from."""

    plan: Plan
    wanted: Wanted
    ledger: Ledger
    # The plan's warning that the recipe is out of reach, if it is.
    missing_recipe: str


def plan_sync(request: Request, worktree: Worktree) -> Plan:
    return survey(request, worktree).plan


def survey(request: Request, worktree: Worktree) -> Survey:
    draft, report = Draft(request.root), Report()
    ledger = Ledger(draft, worktree)
    config, edits = _configure(request, draft, worktree, ledger, report)
    recipe, sources = _choose_recipe(request, config, ledger, report)
    missing_recipe = "" if recipe else report.warnings[-1]
    if request.recipe and recipe and recipe.name != config.table.data.get("recipe"):
        edits[("recipe",)] = recipe.name
    trust = Trust(recipe, granted=request.trust, agreed=request.trusted)
    goal = derive_goal(config, recipe, Inspector(worktree, report), trust, report)

    resolutions = Resolutions(request.choices, request.force)
    reconciler = Reconciler(draft, ledger, report, resolutions, request.restore, trust.allows)
    nested_folders = _reconcile_render(goal, draft, worktree, ledger, reconciler, report)
    if codex.AGENT.name in config.agents:
        note_cut_instructions(draft, nested_folders, report)
    mirror = Mirror(draft, worktree, report)
    if claude.AGENT.name in config.agents:
        mirror.derive(goal.wanted.units)
    mirror.reconcile(goal.wanted.units, ledger, reconciler)
    _check_restored_paths(request, [*goal.wanted.units, *mirror.units])

    if request.outside_recipe and request.outside_recipe.origin is Origin.PROJECT:
        _bring_along(request.outside_recipe, draft, report)
    if not ledger.exists:
        caution_on_adoption(worktree, report)
    caution_on_removals(draft, report)
    _edit_config(draft, edits)
    # Not even the digest of a secret belongs in a committed file.
    ledger.write(sources, None if goal.refused_servers else config)
    plan = Plan(
        root=request.root,
        changes=draft.changes(ledger.ignored),
        conflicts=tuple(reconciler.conflicts),
        problems=tuple(report.problems.values()),
        warnings=tuple(report.warnings),
        notes=tuple(report.notes),
        edited=tuple(reconciler.edited),
        untrusted=tuple(trust.refused),
        trusted=tuple(trust.accepted),
        trust_source=trust.source,
        state_changes=ledger.state_changes(),
        next_steps=next_steps(config.agents, goal.servers, reconciler.added, not ledger.exists),
    )
    return Survey(plan, goal.wanted, ledger, missing_recipe)


def _configure(
    request: Request, draft: Draft, worktree: Worktree, ledger: Ledger, report: Report
) -> tuple[Config, dict[KeyPath, Any]]:
    """The configuration with the flags applied, and the edits that put those in baker.toml."""
    content = draft.read(CONFIG_FILE)
    if content is None:
        check_folder_name(request.root.name)
    config = parse_config(content or b"", request.root.name)
    edits: dict[KeyPath, Any] = {}
    is_unstated = "agents" not in config.table
    if request.agents is not None and (is_unstated or request.agents != config.agents):
        config = config._replace(agents=request.agents)
        edits[("agents",)] = list(request.agents)
    if request.import_mcp:
        from baker.scaffold.mcp_import import find_servers

        known = {server.name for server in config.servers}
        known |= {a.key[-1] for a in ledger.addresses() if ledger.is_from_recipe(a) and a.key}
        found = find_servers(draft, worktree, known, report)
        for index, server in enumerate(found, start=len(config.servers)):
            edits["mcp", index] = as_table(server)
        config = config._replace(servers=(*config.servers, *found))
    return config, edits


def _choose_recipe(
    request: Request, config: Config, ledger: Ledger, report: Report
) -> tuple[Recipe | None, tuple[RecipeSource, ...]]:
    """The lock pins where the recipe comes from, so that teammates do not undo each other."""
    pinned = [source for source in ledger.lock.recipes if source.is_named(config.recipe)]
    if pinned and not request.recipe:
        name, origin = pinned[0]
        recipe = recipe_from(origin, name, request.root)
        if recipe is None:
            report.warn(
                f"The {origin} recipe '{name}' is not on this machine, so its text is left as it "
                "is. `baker sync -r NAME` switches to another."
            )
        return recipe, (pinned[0],)
    try:
        name = request.recipe or config.recipe
        recipe = request.outside_recipe or find_recipe(name, request.root)
    except UsageError as error:
        if request.recipe:
            raise
        raise config.table.error("recipe", error.cause, error.remedy) from None
    return recipe, (RecipeSource(recipe.name, recipe.origin),)


def _reconcile_render(
    goal: Goal,
    draft: Draft,
    worktree: Worktree,
    ledger: Ledger,
    reconciler: Reconciler,
    report: Report,
) -> list[str]:
    """Returns the folders with an AGENTS.md of their own."""
    wanted, locked = goal.wanted, ledger.addresses()
    placement.use_existing_names(draft, wanted, locked, report)
    bridges = Bridges(draft, worktree, ledger, report, wanted)
    bridges.fit()
    aliases = placement.drop_aliases(draft, wanted, report)
    held = bridges.held | _out_of_reach(goal, ledger)
    for address in held:
        wanted.units.pop(address, None)
    retired = []
    for address in locked:
        if address.kind is Kind.MIRROR or address.path in aliases:
            continue
        if address in held:
            ledger.hold(address)
        elif address not in wanted.units and not placement.is_alias(draft, address, wanted):
            retired.append(address)
    reconciler.run(wanted.units, retired, wanted.files)
    return bridges.nested_folders


def _out_of_reach(goal: Goal, ledger: Ledger) -> set[Address]:
    """Locked units that this sync cannot render, and so must neither change nor remove."""
    locked = ledger.addresses()
    held = {
        address
        for address in locked
        if (address.kind is Kind.SERVER and address.key[-1] in goal.refused_servers)
        or (not goal.has_recipe and ledger.is_from_recipe(address))
    }
    # A setting such as $schema is rendered only along with its file's servers.
    paths = {address.path for address in held if address.kind is Kind.SERVER}
    settings = {a for a in locked if a.kind is Kind.SETTING and a.path in paths}
    return held | (settings - goal.wanted.units.keys())


def _bring_along(recipe: Recipe, draft: Draft, report: Report) -> None:
    """A new project gets its own copy of a project recipe, or no sync could reach it again."""
    draft.write(f"{recipe.label}/{MANIFEST}", recipe.table.text.encode())
    for path, file in read_sources(recipe, report).items():
        draft.write(f"{recipe.label}/{path}", file.content, executable=file.executable)


def _check_restored_paths(request: Request, addresses: list[Address]) -> None:
    generated = {address.path for address in addresses}
    for path in request.restore:
        if path not in generated:
            raise UsageError(f"baker generates nothing in {path}", suggest(path, generated))


def _edit_config(draft: Draft, edits: Mapping[KeyPath, Any]) -> None:
    if not edits:
        return
    text, bom = decode(draft.read(CONFIG_FILE) or b"")
    with in_file(CONFIG_FILE):
        file = Structured(CONFIG_FILE, text)
        details = []
        for path, value in edits.items():
            if file.data.get(str(path[0])) != value:
                file.put(path, value)
                details.append(f"import {value['name']}" if path[0] == "mcp" else f"set {path[0]}")
    draft.write(CONFIG_FILE, Text(file.text, bom).encode(), *details)
