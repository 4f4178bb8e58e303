"""Which recipe a sync uses, and at which commit.

The lock pins where it comes from, so that teammates do not undo each other.
"""

from pathlib import Path
from typing import NamedTuple

from baker.errors import BakerError, MachineError, SecretError, UsageError
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.config import Config
from baker.scaffold.lock import Lock, RecipeSource
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.lookup import FALLBACK_RECIPE, detect_recipe, find_recipe, recipe_from
from baker.scaffold.recipes.recipe import Origin, Recipe, Revision
from baker.scaffold.remote import fetch
from baker.scaffold.remote.source import Source, is_remote, parse_source
from baker.scaffold.request import Request


class Selection(NamedTuple):
    recipe: Recipe | None
    # What the lock will say.
    sources: tuple[RecipeSource, ...]
    # Why there is no recipe.
    absence: str = ""


def look_up(name: str, folder: Path, report: Report, worktree: Worktree | None = None) -> Recipe:
    """For a name or a URL that the user has just given. `worktree` is the project, if it exists."""
    if not is_remote(name):
        return find_recipe(name, folder)
    source = parse_source(name)
    if source.address != source.url:
        report.warn(
            "baker saves the URL without its credentials. Give them to a credential helper."
        )
    return _load(_fetch(source, None, report), worktree)


def select(
    request: Request, config: Config, lock: Lock, worktree: Worktree, report: Report
) -> Selection:
    if request.recipe:
        recipe = request.found_recipe or look_up(request.recipe, request.root, report, worktree)
        return selection_of(recipe)
    pinned = pinned_source(lock, config.recipe)
    try:
        if pinned and pinned.origin is not Origin.REMOTE:
            return _on_this_machine(pinned, request.root)
        if pinned or is_remote(config.recipe):
            return _remote(request, config, lock, worktree, report)
        return selection_of(find_recipe(config.recipe, request.root))
    except (UsageError, SecretError) as error:
        kind = SecretError if isinstance(error, SecretError) else BakerError
        raise kind(**vars(config.table.error("recipe", error.cause, error.remedy))) from None


def selection_of(recipe: Recipe, name: str | None = None) -> Selection:
    """`name` is what baker.toml calls it, where that is to stay."""
    source, _, tag, commit = recipe.revision or ("", "", "", "")
    name = name or source or recipe.name
    owns_core = recipe.template_root is not None
    return Selection(recipe, (RecipeSource(name, recipe.origin, source, tag, commit, owns_core),))


def pinned_source(lock: Lock, name: str) -> RecipeSource | None:
    """After a git conflict, the side that has come further."""
    sides = [source for source in lock.recipes if source.is_named(name)]
    newest = fetch.newest_of(source.tag for source in sides) if len(sides) > 1 else None
    return next((source for source in sides if source.tag == newest), sides[0] if sides else None)


def as_locked(lock: Lock, worktree: Worktree) -> Selection:
    """The remote recipe at the commit that the project already has."""
    locked = lock.recipes[0]
    revision = fetch.known_revision(parse_source(locked.source), locked.tag, locked.commit)
    absence = f"The recipe {locked.source} is not on this machine, so its text is left as it is."
    return Selection(revision and _load(revision, worktree), (locked,), absence * (not revision))


def _on_this_machine(pinned: RecipeSource, root: Path) -> Selection:
    if recipe := recipe_from(pinned.origin, pinned.name, root):
        return selection_of(recipe)
    absence = (
        f"The {pinned.origin} recipe '{pinned.name}' is not on this machine, so its text is left "
        "as it is. `baker sync -r NAME` switches to another."
    )
    return Selection(None, (pinned,), absence)


def _remote(
    request: Request, config: Config, lock: Lock, worktree: Worktree, report: Report
) -> Selection:
    pinned = pinned_source(lock, config.recipe)
    source = parse_source(pinned.source if pinned else config.recipe)
    if source.address != source.url:
        raise SecretError("the recipe's URL holds credentials", "Give them to a credential helper.")
    known = fetch.known_revision(source, *((pinned.tag, pinned.commit) if pinned else ()))
    # A tag or a commit that is pinned cannot have anything new.
    is_fixed = (
        known and source.ref and (source.ref == known.tag or known.commit.startswith(source.ref))
    )
    try:
        if not (request.offline or is_fixed):
            known = _fetch(source, known, report, may_guess=not pinned)
        elif not known:
            raise MachineError(
                f"the recipe {source} is not on this machine", "`baker sync` gets it."
            )
    except MachineError as error:
        if not pinned and not request.preview:
            raise
        if not pinned or (request.preview and not request.offline):
            report.problem(error)
        absence = f"{error.cause[0].upper()}{error.cause[1:]}, so its text is left as it is."
        return Selection(None, lock.recipes[:1], f"{absence} {error.remedy}")
    assert known
    return selection_of(_load(known, worktree), pinned.name if pinned else config.recipe)


def _fetch(
    source: Source, known: Revision | None, report: Report, *, may_guess: bool = True
) -> Revision:
    """An older copy than the lock's would take the project back, so only then is none guessed."""
    try:
        return fetch.fetch_revision(source)
    except MachineError as error:
        if not (copy := known or (may_guess and fetch.known_revision(source))):
            raise
        report.unreached = error
        report.warn(f"{error.cause}, so baker uses its copy of {copy.tag or copy.commit[:7]}.")
        return copy


def _load(revision: Revision, worktree: Worktree | None) -> Recipe:
    def choose(recipes: list[Recipe]) -> str:
        return (
            detect_recipe(recipes, Inspector(worktree, Report())) if worktree else FALLBACK_RECIPE
        )

    return fetch.load_remote(revision, choose)
