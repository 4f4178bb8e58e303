"""Find recipes: the project's own first, then the user's, then baker's."""

import os
from pathlib import Path

from baker.errors import UsageError, suggest
from baker.home import baker_home
from baker.project.paths import resolve_inside
from baker.recipes.recipe import (
    MANIFEST,
    SHELVES,
    Origin,
    Recipe,
    data_folder,
    is_recipe_name,
    load_recipe,
)
from baker.report import Report

_PROJECT_RECIPES = ".baker/recipes"


def recipe_from(origin: Origin, name: str, root: Path) -> Recipe | None:
    shelf = _shelf(origin, root)
    if not (shelf and is_recipe_name(name) and (shelf / name / MANIFEST).exists()):
        return None
    if origin is Origin.PROJECT:
        label = f"{_PROJECT_RECIPES}/{name}"
        return load_recipe(resolve_inside(root, label), origin, label)
    return load_recipe((shelf / name).resolve(), origin, (shelf / name).as_posix())


def find_recipe(name: str, root: Path) -> Recipe:
    for spelling in dict.fromkeys([name, name.lower()]):
        for origin in SHELVES:
            if recipe := recipe_from(origin, spelling, root):
                return recipe
    if not is_recipe_name(name):
        remedy = f"Put its folder in {_PROJECT_RECIPES} or ~/.baker/recipes, or give a git URL."
        raise UsageError(f"'{name}' is not the name of a recipe", remedy)
    known = {name for origin in SHELVES for name in recipe_names(origin, root)}
    raise UsageError(f"unknown recipe '{name}'", suggest(name, known))


def all_recipes(root: Path, report: Report) -> list[Recipe]:
    """In lookup order, including those that an earlier one of the same name hides."""
    recipes = []
    for origin in SHELVES:
        for name in recipe_names(origin, root):
            with report.catching():
                if recipe := recipe_from(origin, name, root):
                    recipes.append(recipe)
    return recipes


def _shelf(origin: Origin, root: Path) -> Path | None:
    personal = baker_home() / "recipes"
    if origin is Origin.PROJECT:
        # In the home folder, ./.baker/recipes is the personal shelf.
        return None if root / _PROJECT_RECIPES == personal else root / _PROJECT_RECIPES
    return personal if origin is Origin.PERSONAL else data_folder() / "recipes"


def recipe_names(origin: Origin, root: Path) -> list[str]:
    shelf = _shelf(origin, root)
    if not (shelf and shelf.is_dir()):
        return []
    return sorted(name for name in os.listdir(shelf) if (shelf / name / MANIFEST).exists())
