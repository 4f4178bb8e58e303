"""A project's install and test commands, from `[commands]` in its recipe."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from baker.config.project import Config, read_config
from baker.errors import MissingRecipeError
from baker.project.worktree import Worktree
from baker.recipes.facts import Inspector
from baker.recipes.lookup import all_recipes, detect_recipe
from baker.recipes.recipe import File, Origin, Recipe, data_folder
from baker.recipes.render import render
from baker.recipes.resolved import ResolvedRecipe
from baker.report import Report
from baker.sync.inputs.choose_recipe import choose_recipe
from baker.sync.request import Request
from baker.sync.setup import open_project


class Commands(NamedTuple):
    """Each is a line for a shell, or empty where the project has no such command."""

    install: str
    test: str


def project_commands(root: Path) -> Commands:
    worktree = Worktree(root)
    inspector = Inspector(worktree, Report())
    config, recipe = read_config(root), None
    with suppress(MissingRecipeError):
        recipe = choose_recipe(open_project(worktree), config, Request())
    if not (recipe and recipe.commands):
        recipe = _detect_built_in(root, inspector)
    return _render(recipe, config, inspector)


def _detect_built_in(root: Path, inspector: Inspector) -> Recipe:
    recipes = [each for each in all_recipes(root, Report()) if each.origin is Origin.BUILT_IN]
    name = detect_recipe(recipes, inspector)
    return next(recipe for recipe in recipes if recipe.name == name)


def _render(recipe: Recipe, config: Config, inspector: Inspector) -> Commands:
    """A recipe may be a stranger's, so its commands go through the sandbox as files would."""
    templates = {
        f"files/{name}.jinja": File(recipe.commands.get(name, "").encode())
        for name in Commands._fields
    }
    # A command may import what a built-in recipe's block has worked out.
    for block in data_folder().glob("recipes/*/agents.md"):
        templates[block.relative_to(data_folder()).as_posix()] = File(block.read_bytes())
    facts = {**inspector.facts(recipe.facts), **config.facts}
    resolved = ResolvedRecipe(recipe._replace(template_root=None), facts=facts, files=templates)
    files = render(config, resolved, [], Report()).recipe
    return Commands(*(files[name].content.decode().strip() for name in Commands._fields))
