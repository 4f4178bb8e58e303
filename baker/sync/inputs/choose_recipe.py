"""Which recipe a sync uses, and at which commit.

The lock pins where it comes from, so that teammates do not undo each other.
"""

from pathlib import Path

from baker.config.project import DEFAULT_RECIPE, Config
from baker.errors import BakerError, MachineError, MissingRecipeError, SecretError, UsageError
from baker.project.worktree import Worktree
from baker.recipes.facts import Inspector
from baker.recipes.lookup import detect_recipe, find_recipe, recipe_from
from baker.recipes.recipe import Origin, Recipe
from baker.recipes.remote import load_remote
from baker.report import Report
from baker.sources.fetch import Revision, fetch_revision, known_revision, newest_of
from baker.sources.url import GitUrl, is_remote, parse_url
from baker.sync.lock.lock import Lock, Pin
from baker.sync.request import Request
from baker.sync.setup import Setup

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


def choose_recipe(setup: Setup, config: Config, request: Request) -> Recipe:
    """Raises MissingRecipeError where a sync can go on without the recipe."""
    root, worktree = setup.draft.root, setup.draft.worktree
    if request.recipe:
        return request.found_recipe or look_up(
            request.recipe, root, setup.report, worktree, must_reach=request.is_check
        )
    pin = pin_named(setup.locks.committed, config.recipe)
    try:
        if pin and pin.origin is not Origin.REMOTE:
            return _on_this_machine(pin, root)
        if pin or is_remote(config.recipe):
            url = parse_url(pin.url if pin else config.recipe)
            return _load(_newest_revision(url, pin, request, setup.report), worktree)
        return find_recipe(config.recipe, root)
    except (UsageError, SecretError) as error:
        placed = config.table.error("recipe", error.cause, error.remedy)
        raise placed.as_kind(SecretError if type(error) is SecretError else BakerError) from None


def pin_named(lock: Lock, name: str) -> Pin | None:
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
    def choose(recipes: list[Recipe]) -> str:
        return detect_recipe(recipes, Inspector(worktree, Report())) if worktree else DEFAULT_RECIPE

    return load_remote(revision, choose)
