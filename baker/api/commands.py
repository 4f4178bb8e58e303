"""A project's install and test commands, from `[commands]` in its recipes."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from baker.config.project import DEFAULT_RECIPE, Config, read_config
from baker.errors import MissingRecipeError
from baker.project.worktree import Worktree
from baker.recipes.detection import detect_parts
from baker.recipes.facts import Inspector
from baker.recipes.lookup import all_recipes
from baker.recipes.own_word import read_own_word
from baker.recipes.recipe import File, Origin, Recipe
from baker.recipes.render import render
from baker.recipes.resolved import ResolvedRecipe
from baker.report import Report
from baker.sync.inputs.choose_recipe import choose_recipe
from baker.sync.inputs.roles import roles_in
from baker.sync.request import Request
from baker.sync.setup import open_project


class Commands(NamedTuple):
    """Each is a line for a shell, or empty where the project has no such command."""

    install: str
    test: str


def project_commands(root: Path) -> Commands:
    """Those of all its parts in a row, each run in its own folder."""
    worktree, config = Worktree(root), read_config(root)
    setup, found = open_project(worktree), []
    for role in (role for role in roles_in(config) if not role.is_layer):
        recipe, folder = None, role.part.folder
        with suppress(MissingRecipeError):
            recipe = choose_recipe(setup, config, Request(), role)
        if not (recipe and recipe.commands):
            recipe = _detect_built_in(worktree, folder)
        facts = Inspector(worktree, Report(), folder).facts(recipe.facts)
        facts |= {**(config.facts if role.is_main else {}), **role.part.facts}
        ruled_out = read_own_word(worktree, folder).ruled_out
        found.append((folder, _render(recipe, config, facts, ruled_out)))
    lines = ([_in(folder, own[index]) for folder, own in found if own[index]] for index in (0, 1))
    return Commands(*(" && ".join(dict.fromkeys(each)) for each in lines))


def _in(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _detect_built_in(worktree: Worktree, folder: str) -> Recipe:
    recipes = [r for r in all_recipes(worktree.root, Report()) if r.origin is Origin.BUILT_IN]
    parts = detect_parts(recipes, worktree, Report())
    name = next((part.recipe for part in parts if part.folder == folder), DEFAULT_RECIPE)
    return next(recipe for recipe in recipes if recipe.name == name)


def _render(recipe: Recipe, config: Config, facts: dict[str, Any], ruled_out: str) -> Commands:
    """A recipe may be a stranger's, so its commands go through the sandbox as files would."""
    templates = {
        f"files/{name}.jinja": File(recipe.commands.get(name, "").encode())
        for name in Commands._fields
    }
    resolved = ResolvedRecipe(recipe._replace(template_root=None), facts=facts, files=templates)
    files = render(config, resolved, [], Report()).recipe
    lines = (files[name].content.decode().strip() for name in Commands._fields)
    return Commands(*("" if ruled_out and re.search(ruled_out, line) else line for line in lines))
