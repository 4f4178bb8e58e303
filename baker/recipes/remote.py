"""Load the recipe in a fetched commit."""

from collections.abc import Callable

from baker.config.project import DEFAULT_RECIPE
from baker.errors import BakerError, UsageError, suggest
from baker.recipes.recipe import (
    MANIFEST,
    Origin,
    Recipe,
    has_template,
    is_recipe_name,
    load_recipe,
)
from baker.sources.fetch import Revision


def load_remote(revision: Revision, choose: Callable[[list[Recipe]], str]) -> Recipe:
    """`choose` picks among the recipes of a fork of baker, where the URL names none."""
    url, tree = revision.url, revision.folder
    label = f"{url.place}@{revision.name}"
    if (tree / MANIFEST).exists():
        recipe = load_recipe(tree, Origin.REMOTE, label)
        names = (recipe.table.string("name", "").strip(), url.repository.rpartition("/")[2])
        name = next(filter(is_recipe_name, names), "remote")
        return recipe._replace(name=name, revision=revision)

    found = (path.parent for path in sorted(tree.glob(f"recipes/*/{MANIFEST}")))
    folders = {f.name: f for f in found if is_recipe_name(f.name) and f.resolve() == f}
    if not folders:
        remedy = f"A recipe has a {MANIFEST} at its top. `baker recipe new` starts one."
        raise BakerError(f"{label} is no recipe", remedy)

    def load(name: str) -> Recipe:
        return load_recipe(folders[name], Origin.REMOTE, f"{label}/recipes/{name}")

    name = url.inner or (choose(list(map(load, folders))) if len(folders) > 1 else min(folders))
    if name not in folders:
        lack = f"no recipe '{name}'" if url.inner else f"several recipes and no {DEFAULT_RECIPE}"
        raise UsageError(f"{label} has {lack}", f"End the URL with #NAME. {suggest(name, folders)}")
    return load(name)._replace(
        revision=revision._replace(url=url._replace(inner=name)),
        template_root=tree if has_template(tree) else None,
    )
