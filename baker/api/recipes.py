"""Ask what the recipes know about a project."""

from pathlib import Path
from typing import Any

from baker.config.project import DEFAULT_RECIPE
from baker.project.worktree import Worktree
from baker.recipes.detection import recipe_at_root
from baker.recipes.facts import Inspector, NoProject
from baker.recipes.lookup import all_recipes, find_recipe
from baker.report import Report


def inspect_folder(root: Path, recipe_name: str | None) -> tuple[str, dict[str, Any]]:
    """A recipe's name and the facts that it finds. With no name, the recipe is detected."""
    if not root.is_dir():
        recipe = find_recipe(recipe_name or DEFAULT_RECIPE, root)
        return recipe.name, NoProject().facts(recipe.facts)
    worktree = Worktree(root)
    recipe = find_recipe(recipe_name or recipe_at_root(all_recipes(root, Report()), worktree), root)
    return recipe.name, Inspector(worktree, Report()).facts(recipe.facts)
