"""A project's install, test and lint commands, from its recipes."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from baker.config.project import DEFAULT_RECIPE, Config, read_config
from baker.errors import MissingRecipeError
from baker.places import INSTRUCTIONS
from baker.project.worktree import Worktree
from baker.recipes.detection import detect_parts
from baker.recipes.facts import Inspector
from baker.recipes.files import BLOCK, read_recipe_files
from baker.recipes.lookup import all_recipes
from baker.recipes.own_word import OwnWord, read_own_word
from baker.recipes.recipe import File, Origin, Recipe
from baker.recipes.render import render
from baker.recipes.resolved import ResolvedRecipe
from baker.report import Report
from baker.sync.inputs.choose_recipe import choose_recipe
from baker.sync.inputs.roles import roles_in
from baker.sync.request import Request
from baker.sync.setup import open_project

# The keys of `[commands]` in recipe.toml.
_DECLARED = ("install", "test")
# The other checks are only in the list of commands that a recipe gives agents.
_LISTED_CHECK = r"(?m)^- (?:Lint|Lint and fix|Format|Check types): `([^`]+)`"


class Commands(NamedTuple):
    """Each is a line for a shell, or empty where the project has no such command."""

    install: str
    test: str
    # With the formatter and the type checker.
    lint: str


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
        found.append((folder, _render(recipe, config, facts, read_own_word(worktree, folder))))
    lines = (
        [_in(folder, own[index]) for folder, own in found if own[index]]
        for index in range(len(Commands._fields))
    )
    return Commands(*(" && ".join(dict.fromkeys(each)) for each in lines))


def _in(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _detect_built_in(worktree: Worktree, folder: str) -> Recipe:
    recipes = [r for r in all_recipes(worktree.root, Report()) if r.origin is Origin.BUILT_IN]
    parts = detect_parts(recipes, worktree, Report())
    name = next((part.recipe for part in parts if part.folder == folder), DEFAULT_RECIPE)
    return next(recipe for recipe in recipes if recipe.name == name)


def _render(recipe: Recipe, config: Config, facts: dict[str, Any], word: OwnWord) -> Commands:
    """A recipe may be a stranger's, so its commands go through the sandbox as files would."""
    templates = {
        f"files/{name}.jinja": File(recipe.commands.get(name, "").encode()) for name in _DECLARED
    }
    resolved = ResolvedRecipe(
        recipe._replace(template_root=None),
        facts=facts,
        files=templates | _blocks(recipe),
        own_word=word,
    )
    files = render(config, resolved, [], Report()).recipe
    lines = (files[name].content.decode().strip() for name in _DECLARED)
    install, test = ("" if word.ruled_out and re.search(word.ruled_out, x) else x for x in lines)
    checks = re.findall(_LISTED_CHECK, files[INSTRUCTIONS].content.decode())
    return Commands(install, test, " && ".join(checks))


def _blocks(recipe: Recipe) -> dict[str, File]:
    """Its text for agents, and its parents'. One with its own template may not render alone."""
    if recipe.template_root and recipe.origin is not Origin.BUILT_IN:
        return {}
    files = read_recipe_files(recipe, Report(), built_in_skills=False)
    return {path: file for path, file in files.items() if path.rpartition("/")[2] == BLOCK}
