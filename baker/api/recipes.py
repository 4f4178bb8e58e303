"""Ask what the recipes know about a project."""

from pathlib import Path
from typing import Any

from baker.project.worktree import Worktree
from baker.recipes.facts import Inspector, NoProject
from baker.recipes.lookup import all_recipes, detect_recipe, find_recipe
from baker.report import Report


def inspect_folder(root: Path, recipe_name: str | None) -> tuple[str, dict[str, Any]]:
    """A recipe's name and the facts that it finds. With no name, the recipe is detected."""
    inspector = Inspector(Worktree(root), Report()) if root.is_dir() else NoProject()
    name = recipe_name or detect_recipe(all_recipes(root, Report()), inspector)
    recipe = find_recipe(name, root)
    return recipe.name, inspector.facts(recipe.facts)
