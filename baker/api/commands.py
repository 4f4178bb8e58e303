"""A project's install and test commands, from `[commands]` in its recipe."""

from pathlib import Path
from typing import NamedTuple

from baker.formats.text import read_bytes
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.config import Config, parse_config
from baker.scaffold.draft import Draft
from baker.scaffold.goal import Ingredients, render_units
from baker.scaffold.ledger import Ledger
from baker.scaffold.recipes.facts import Inspector
from baker.scaffold.recipes.lookup import all_recipes, detect_recipe
from baker.scaffold.recipes.recipe import File, Origin, Recipe, data_folder
from baker.scaffold.request import Request
from baker.scaffold.selection import select


class Commands(NamedTuple):
    """Each is a line for a shell, or empty where the project has no such command."""

    install: str
    test: str


def project_commands(root: Path) -> Commands:
    worktree = Worktree(root)
    inspector = Inspector(worktree, Report())
    config = parse_config(read_bytes(root / CONFIG_FILE) or b"", root.name)
    lock = Ledger(Draft(root), worktree).lock
    recipe = select(Request(root), config, lock, worktree, Report()).recipe
    if not (recipe and recipe.commands):
        recipe = _detect_built_in(root, inspector)
    return _render(recipe, config, inspector)


def _detect_built_in(root: Path, inspector: Inspector) -> Recipe:
    recipes = [each for each in all_recipes(root, Report()) if each.origin is Origin.BUILT_IN]
    name = detect_recipe(recipes, inspector)
    return next(recipe for recipe in recipes if recipe.name == name)


def _render(recipe: Recipe, config: Config, inspector: Inspector) -> Commands:
    """A recipe may be a stranger's, so its commands go through the sandbox as files would."""
    sources = {
        f"files/{name}.jinja": File(recipe.commands.get(name, "").encode())
        for name in Commands._fields
    }
    # A command may import what a built-in recipe's block has worked out.
    for block in data_folder().glob("recipes/*/agents.md"):
        sources[block.relative_to(data_folder()).as_posix()] = File(block.read_bytes())
    facts = {**inspector.facts(recipe.facts), **config.facts}
    given = Ingredients(recipe._replace(template_root=None), facts=facts, sources=sources)
    files = render_units(config, given, [], Report())[0].recipe
    return Commands(*(files[name].content.decode().strip() for name in Commands._fields))
