"""Work out a project's parts: which recipe describes each body of code in it."""

from collections import Counter
from collections.abc import Iterable

from baker.config.project import DEFAULT_RECIPE, Part
from baker.manifests.dependency import Purpose
from baker.manifests.formats import Language, format_of
from baker.manifests.packages import manifests_for
from baker.manifests.survey import Body, survey
from baker.project.worktree import Worktree
from baker.recipes.facts import Inspector
from baker.recipes.probe import Fact, Probe
from baker.recipes.recipe import Origin, Recipe
from baker.report import Report

# Every part costs its block in every conversation.
_MOST_PARTS = 8
_MOST_PER_LANGUAGE = 3
_NAMED_IN_NOTE = 5


def detect_parts(recipes: list[Recipe], worktree: Worktree, report: Report) -> tuple[Part, ...]:
    """The main one comes first. Empty if nothing is recognised."""
    stacks = sorted((r for r in recipes if r.detection and not r.is_layer), key=_rank)

    def recipe_for(body: Body) -> Recipe | None:
        inspector = Inspector(worktree, Report(), body.folder)
        fitting = (recipe for recipe in stacks if body.language in _languages(recipe))
        return next((recipe for recipe in fitting if _matches(recipe, inspector)), None)

    found = [(body, recipe_for(body)) for body in _heaviest(survey(worktree, report), report)]
    for body, recipe in list(found):
        if recipe and recipe.detection and recipe.detection.assets:
            found = _without_assets(found, body, recipe.detection.assets, worktree)
    parts = [_part(body, recipe) for body, recipe in found]

    # Somebody's own recipe that knows this very project is its main one, whatever the weights.
    at_root = Inspector(worktree, Report())
    if own := next((r for r in stacks if _is_specific(r) and _matches(r, at_root)), None):
        languages = _languages(own) or {body.language for body, _ in found[:1]}
        kept = (body.folder or body.language not in languages for body, _ in found)
        parts = [Part(own.name), *(part for part, keep in zip(parts, kept, strict=True) if keep)]
    return tuple({part[:2]: part for part in parts}.values())


def recipe_at_root(recipes: list[Recipe], worktree: Worktree) -> str:
    """For where there can be only one."""
    parts = detect_parts(recipes, worktree, Report())
    return next((part.recipe for part in parts if not part.folder), DEFAULT_RECIPE)


def _heaviest(bodies: list[Body], report: Report) -> list[Body]:
    """Each language gets its first part before any gets a second."""
    seen: Counter[Language] = Counter()
    turns = {}
    for body in bodies:
        seen[body.language] += 1
        turns[body] = seen[body.language]
    allowed = (body for body in bodies if turns[body] <= _MOST_PER_LANGUAGE)
    chosen = sorted(allowed, key=turns.__getitem__)[:_MOST_PARTS]
    if rest := [f"{body.folder or '.'}/" for body in bodies if body not in chosen]:
        more = f" and {len(rest) - _NAMED_IN_NOTE} more" if len(rest) > _NAMED_IN_NOTE else ""
        names = ", ".join(rest[:_NAMED_IN_NOTE]) + more
        report.note(f"Smaller parts are left out: {names}. You can add any to baker.toml.")
    return [body for body in bodies if body in chosen]


def _without_assets(
    found: list[tuple[Body, Recipe | None]], host: Body, names: Iterable[str], worktree: Worktree
) -> list[tuple[Body, Recipe | None]]:
    """Assets with tests of their own stay a part, but behind their application."""
    for name in names:
        beside = (each for each in found if each[0].folder == host.folder and each[0] != host)
        if assets := next((each for each in beside if each[0].language in _of_files([name])), None):
            jobs = Fact("jobs", (Probe((name,), "scripts", format="jobs"),), {})
            titles = Inspector(worktree, Report(), host.folder).facts([jobs])["jobs"]
            has_tests = any(title.startswith("Test") for title in titles)
            application = next(each for each in found if each[0] == host)
            place = min(found.index(assets), found.index(application))
            found = [each for each in found if each not in (assets, application)]
            is_kept = has_tests and assets[0].purpose >= Purpose.PACKAGE
            found[place:place] = [application, assets] if is_kept else [application]
    return found


def _part(body: Body, recipe: Recipe | None) -> Part:
    if not body.manifests:
        return Part(DEFAULT_RECIPE, body.folder, {"language": body.language.name})
    return Part(recipe.name if recipe else DEFAULT_RECIPE, body.folder)


def _rank(recipe: Recipe) -> tuple[int, int, str]:
    assert recipe.detection
    return list(Origin).index(recipe.origin), -recipe.detection.priority, recipe.name


def _matches(recipe: Recipe, inspector: Inspector) -> bool:
    assert recipe.detection
    probe, unless, *_ = recipe.detection
    return inspector.finds(probe) and not any(map(inspector.finds, unless))


def _is_specific(recipe: Recipe) -> bool:
    """A fork that only asks whether a manifest exists is weighed like the recipe it came from."""
    assert recipe.detection
    asks_more = not (recipe.detection.probe.asks_existence and _languages(recipe))
    return recipe.origin in (Origin.PROJECT, Origin.PERSONAL) and asks_more


def _languages(recipe: Recipe) -> set[Language]:
    assert recipe.detection
    probe = recipe.detection.probe
    return _of_files(probe.files or manifests_for(probe.packages))


def _of_files(names: Iterable[str]) -> set[Language]:
    return {format_.language for name in names if (format_ := format_of(name))}
