"""Plan `new`, `init` and `sync`. Nothing here writes to the project."""

from typing import NamedTuple

from baker.agents import claude, codex
from baker.errors import UsageError, suggest
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold import placement
from baker.scaffold.answers_file import AnswersFile, find_answers_file, write_answers
from baker.scaffold.bridges import Bridges
from baker.scaffold.cautions import caution_on_adoption, caution_on_removals
from baker.scaffold.codex_cut import note_cut_instructions
from baker.scaffold.config import Config
from baker.scaffold.cut import Wanted
from baker.scaffold.draft import Draft
from baker.scaffold.goal import Goal, derive_goal
from baker.scaffold.ledger import Ledger
from baker.scaffold.mirror import Mirror
from baker.scaffold.next_steps import next_steps
from baker.scaffold.plan import Change, Plan, RecipeMove
from baker.scaffold.preparation import Preparation
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.recipe import Origin, Recipe
from baker.scaffold.recipes.sources import read_tree
from baker.scaffold.reconcile.conflicts import Resolutions
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.remote.source import parse_source
from baker.scaffold.request import Request, configure, edit_config
from baker.scaffold.selection import Selection, select
from baker.scaffold.trust import Trust
from baker.scaffold.units import Address, Kind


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
    config, edits = configure(request, draft, worktree, ledger, report)
    answers_file = find_answers_file(draft)
    if answers_file.answers and not ledger.exists and draft.read(CONFIG_FILE) is not None:
        from baker.scaffold.takeover.plain_copier import take_over

        take_over(answers_file.answers, config, ledger, request.root, offline=request.offline)
    selection = select(request, config, ledger.lock, worktree, report)
    preview = request.preview
    trust = Trust(selection.recipe, granted=request.trust, agreed=request.trusted, preview=preview)
    preparation = Preparation(config, answers_file, (draft, worktree), report)
    selection, chosen = preparation.prepare(selection, ledger.lock, trust, preview=preview)
    if selection.absence:
        report.warn(selection.absence)
    if report.unreached and preview:
        # A check that could not ask must not pass for one that found nothing new.
        report.problem(report.unreached)
    if request.recipe and selection.sources[0].name != config.table.data.get("recipe"):
        edits[("recipe",)] = selection.sources[0].name
    goal = derive_goal(config, chosen, Inspector(worktree, report), trust, report)
    if ledger.lock.inherited:
        from baker.scaffold.takeover.predecessor import inherited_bases

        ledger.assume(inherited_bases(ledger.lock.inherited, goal.wanted, draft))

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

    recipe = request.found_recipe
    is_foreign = recipe and not (preview or recipe.folder.is_relative_to(request.root))
    if recipe and is_foreign and recipe.origin is Origin.PROJECT:
        _bring_along(recipe, draft, report)
    if not ledger.exists:
        caution_on_adoption(worktree, report)
    caution_on_removals(draft, report)
    edit_config(draft, edits)
    if selection.recipe and goal.has_recipe:
        _keep_answers(selection.recipe, config, goal, answers_file, ledger, draft)
    # Not even the digest of a secret belongs in a committed file.
    ledger.write(selection.sources, None if goal.refused_servers else config)
    plan = Plan(
        root=request.root,
        changes=draft.changes(ledger.ignored) + _graph_hook(request, config, ledger, report),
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
        recipe=_move(selection, ledger),
        has_graph=config.graph.is_on,
    )
    return Survey(plan, goal.wanted, ledger, selection.absence)


def _move(selection: Selection, ledger: Ledger) -> RecipeMove | None:
    if not selection.sources:
        return None
    new, old = selection.sources[0], ledger.lock.recipes[:1]
    before = old and (old[0].tag or old[0].commit[:12])
    name = selection.recipe.name if selection.recipe else new.name
    after = new.tag or new.commit[:12]
    return RecipeMove(name, new.origin, new.source or None, before or None, after or None)


def _keep_answers(
    recipe: Recipe, config: Config, goal: Goal, file: AnswersFile, ledger: Ledger, draft: Draft
) -> None:
    """Only where they can name a template and a tag that a teammate's Copier could fetch."""
    revision = recipe.revision
    source = revision and parse_source(revision.source)
    if revision and source and revision.tag and recipe.template_root and not source.is_in_home:
        place = {"_commit": revision.tag, "_src_path": source.for_copier}
        core = {"name": config.name, "agents": config.agents}
        core |= {"recipe": source.inner} if source.inner else {}
        write_answers(draft, file, {**place, **core, **goal.answers})
    elif file.answers and ledger.exists and any(s.owns_core and s.tag for s in ledger.lock.recipes):
        draft.write(file.path, None)


def _graph_hook(
    request: Request, config: Config, ledger: Ledger, report: Report
) -> tuple[Change, ...]:
    if request.preview or not (config.graph.is_on or "graph" in dict(ledger.lock.settings)):
        return ()
    from baker.scaffold.graph.hook import plan_hook

    wanted = config.graph.is_on and config.graph.refresh == "post-commit"
    return plan_hook(request.root, report, wanted=wanted)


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
    if not goal.has_recipe and any(source.owns_core for source in ledger.lock.recipes):
        # Nothing of baker's core may stand in for the recipe's, but for the user's own servers.
        users = (Kind.SERVER, Kind.SETTING, Kind.MIRROR, Kind.SEED)
        held |= {a for a in (*locked, *goal.wanted.units) if a.kind not in users}
    # A setting such as $schema is rendered only along with its file's servers.
    paths = {address.path for address in held if address.kind is Kind.SERVER}
    settings = {a for a in locked if a.kind is Kind.SETTING and a.path in paths}
    return held | (settings - goal.wanted.units.keys())


def _bring_along(recipe: Recipe, draft: Draft, report: Report) -> None:
    """A new project gets its own copy of a project recipe, or no sync could reach it again."""
    for path, file in read_tree(recipe.folder, recipe.label, report).items():
        draft.write(f"{recipe.label}/{path}", file.content, executable=file.executable)


def _check_restored_paths(request: Request, addresses: list[Address]) -> None:
    generated = {address.path for address in addresses}
    for path in request.restore:
        if path not in generated:
            raise UsageError(f"baker generates nothing in {path}", suggest(path, generated))
