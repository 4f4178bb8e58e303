"""Which recipe a sync uses, and at which commit.

The lock pins where it comes from, so that teammates do not undo each other.
"""

from pathlib import Path

from baker.config.project import DEFAULT_RECIPE, Config
from baker.errors import BakerError, MachineError, MissingRecipeError, SecretError, UsageError
from baker.project.worktree import Worktree
from baker.recipes.lookup import find_recipe, recipe_from
from baker.recipes.recipe import Origin, Recipe
from baker.recipes.resolved import Role
from baker.report import Report
from baker.sources.fetch import Revision, fetch_revision, known_revision, newest_of
from baker.sources.url import GitUrl, is_remote, parse_url
from baker.sync.lock.lock import Lock, Pin, pin_of
from baker.sync.request import Request
from baker.sync.setup import Setup
from baker.sync.units import LAYER, PART

_LEFT_ALONE = "so its text is left as it is"


def look_up(
    name: str,
    folder: Path,
    report: Report,
    worktree: Worktree | None = None,
    *,
    must_reach: bool = False,
) -> Recipe:
    """For a name or a URL that the user has just given. `worktree` is the project, if it exists."""
    if not is_remote(name):
        return find_recipe(name, folder)
    url = parse_url(name)
    if url.has_credentials:
        remedy = "Give them to a credential helper."
        report.warn("baker saves the URL without its credentials", remedy)
    return _load(_fetch(url, known_revision(url), report, must_reach=must_reach), worktree)


def with_found_recipes(
    request: Request, folder: Path, report: Report, worktree: Worktree | None = None
) -> Request:
    """Look up what the user has just named. A recipe that calls itself a layer becomes one."""

    def find(name: str) -> Recipe:
        return look_up(name, folder, report, worktree, must_reach=request.is_check)

    found = request.found_recipe or (find(request.recipe) if request.recipe else None)
    layers = (*request.found_layers, *map(find, request.layers))
    if found and found.is_layer:
        layers = (found, *layers)
        request, found = request._replace(recipe=None), None
    return request._replace(found_recipe=found, layers=(), found_layers=layers)


def choose_recipe(setup: Setup, config: Config, request: Request, role: Role) -> Recipe:
    """Raises MissingRecipeError where a sync can go on without the recipe."""
    root, worktree, name = setup.draft.root, setup.draft.worktree, role.part.recipe
    for named in request.found_layers if role.is_layer else (request.found_recipe,):
        if named and pin_of(named).name == name:
            return named
    pin = pin_for(setup.locks.committed, role)
    try:
        if pin and pin.origin is not Origin.REMOTE:
            return _on_this_machine(pin, root)
        if pin or is_remote(name):
            url = parse_url(pin.url if pin else name)
            return _load(_newest_revision(url, pin, request, setup.report), worktree)
        return find_recipe(name, root)
    except (UsageError, SecretError) as error:
        is_plain = role.is_main and "recipe" in config.table
        key = "layers" if role.is_layer else "recipe" if is_plain else "parts"
        placed = config.table.error(key, error.cause, error.remedy)
        raise placed.as_kind(SecretError if type(error) is SecretError else BakerError) from None


def pin_for(lock: Lock, role: Role) -> Pin | None:
    """A recipe keeps its pin when it goes from one role to another."""
    name = role.part.recipe
    others = (pin for source, pin in lock.other_pins.items() if source.startswith((PART, LAYER)))
    return _pin_named(lock, name) or next((pin for pin in others if pin.is_named(name)), None)


def _pin_named(lock: Lock, name: str) -> Pin | None:
    """After a git conflict in the lock, the side that has come further."""
    sides = [pin for pin in lock.pins if pin.is_named(name)]
    newest = newest_of(pin.tag for pin in sides) if len(sides) > 1 else None
    return next((pin for pin in sides if pin.tag == newest), sides[0] if sides else None)


def recipe_as_pinned(pin: Pin, worktree: Worktree | None) -> Recipe:
    """A remote recipe at the commit that the project already has."""
    if revision := known_revision(parse_url(pin.url), pin.tag, pin.commit):
        return _load(revision, worktree)
    raise MissingRecipeError(f"The recipe {pin.url} is not on this machine, {_LEFT_ALONE}")


def _on_this_machine(pin: Pin, root: Path) -> Recipe:
    if recipe := recipe_from(pin.origin, pin.name, root):
        return recipe
    cause = f"The {pin.origin} recipe '{pin.name}' is not on this machine, {_LEFT_ALONE}"
    raise MissingRecipeError(cause, "`baker sync -r NAME` switches to another.")


def _newest_revision(url: GitUrl, pin: Pin | None, request: Request, report: Report) -> Revision:
    if url.has_credentials:
        raise SecretError("the recipe's URL holds credentials", "Give them to a credential helper.")
    # A copy older than the pin would take the project back, so only the pinned one may stand in.
    known = known_revision(url, pin.tag, pin.commit) if pin else known_revision(url)
    is_fixed = known and url.ref and (url.ref == known.tag or known.commit.startswith(url.ref))
    if known and (request.offline or is_fixed):
        return known
    try:
        if request.offline:
            raise MachineError(f"the recipe {url} is not on this machine", "`baker sync` gets it.")
        return _fetch(url, known, report, must_reach=request.is_check)
    except MachineError as error:
        if not pin and not request.is_check:
            raise
        if not pin or (request.is_check and not request.offline):
            report.problem(error)
        cause = f"{error.cause[0].upper()}{error.cause[1:]}, {_LEFT_ALONE}"
        raise MissingRecipeError(cause, error.remedy) from None


def _fetch(url: GitUrl, copy: Revision | None, report: Report, *, must_reach: bool) -> Revision:
    """`must_reach` is for a check: one that could not ask must not pass as up to date."""
    try:
        return fetch_revision(url)
    except MachineError as error:
        if not copy:
            raise
        report.warn(f"{error.cause}, so baker uses its copy of {copy.name}")
        if must_reach:
            report.problem(error)
        return copy


def _load(revision: Revision, worktree: Worktree | None) -> Recipe:
    from baker.recipes.remote import load_remote

    def choose(recipes: list[Recipe]) -> str:
        from baker.recipes.detection import recipe_at_root

        return recipe_at_root(recipes, worktree) if worktree else DEFAULT_RECIPE

    return load_remote(revision, choose)
