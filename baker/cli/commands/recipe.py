"""Write a recipe of your own, check it, and export it for a team."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.applying import Mode, recover_first, run_plan
from baker.cli.syncing import recipe_named
from baker.config.user import read_settings
from baker.errors import BakerError, UsageError
from baker.home import baker_home
from baker.project.root import find_root
from baker.recipes.authoring.index import INDEX
from baker.recipes.recipe import MANIFEST, Origin, Recipe, is_recipe_name, load_recipe
from baker.sources.url import is_remote

_SUMMARIES = {
    "new": "start a recipe, from nothing or from another",
    "check": "validate a recipe and render it for every agent",
    "export": "write a recipe out as a Copier template, ready to push and fork",
}
_RECIPE = "a recipe's name, folder or git URL"


def add_arguments(parser: ArgumentParser) -> None:
    commands = options.add_subcommands(parser, _SUMMARIES)
    add = commands["new"].add_argument
    add("name", metavar="NAME", help="the new recipe's name")
    usual = ".baker/recipes/NAME in a project, and ~/.baker/recipes/NAME elsewhere"
    add("place", metavar="DIR", nargs="?", help=f"where to put it (default: {usual})")
    add("--from", dest="original", metavar="RECIPE", help=f"start as a copy: {_RECIPE}")
    add("--layer", action="store_true", help="start one that adds to any stack")
    add("--global", dest="is_global", action="store_true", help="put it among your own recipes")
    add = commands["check"].add_argument
    add("name", metavar="NAME", nargs="?", default=".", help=f"{_RECIPE} (default: this folder)")
    add("--strict", action="store_true", help="exit 1 on warnings too")
    options.add_json(commands["check"])
    options.add_trust(commands["check"])
    add = commands["export"].add_argument
    add("name", metavar="NAME", help=_RECIPE)
    add("place", metavar="DIR", help="an empty folder, or an earlier export to renew")
    for name in ("new", "export"):
        options.add_yes(commands[name])
        options.add_dry_run(commands[name])
    options.add_diff(commands["export"])


def run(arguments: Namespace) -> int:
    return {"new": _new, "check": _check, "export": _export}[arguments.subcommand](arguments)


def _new(arguments: Namespace) -> int:
    from baker.recipes.authoring.start import plan_recipe

    name, mode = arguments.name, Mode.of("recipe new", arguments)
    if not is_recipe_name(name):
        raise UsageError(
            f"'{name}' cannot name a recipe", "Use letters and digits, with - between."
        )
    root = None if arguments.is_global else find_root(Path.cwd().resolve())
    shelf = root / ".baker/recipes" if root else baker_home() / "recipes"
    folder = Path(arguments.place or shelf / name).expanduser().resolve()
    if not _is_vacant(folder):
        raise BakerError(
            "this already exists and is not empty", "Choose another.", path=str(folder)
        )
    original = arguments.original and _recipe(arguments.original)
    plan = plan_recipe(name, folder, original, read_settings().author, is_layer=arguments.layer)
    check = f"baker recipe check {shlex.quote(arguments.place or name)}"
    steps = (f"Edit agents.md and {MANIFEST} in {folder}, then run `{check}`.",)
    return run_plan(plan._replace(next_steps=steps), mode._replace(yes=True))


def _check(arguments: Namespace) -> int:
    from baker.cli.views.findings import show_findings
    from baker.doctor.recipe_check import INVALID, check_recipe

    try:
        findings = check_recipe(_recipe(arguments.name), trust=arguments.trust)
    except UsageError:
        raise
    except BakerError as error:
        findings = [INVALID.about(error)]
    findings = [finding._replace(path=finding.path.removeprefix("./")) for finding in findings]
    show_findings(findings, "json" if arguments.json else "text", Path())
    return int(any(arguments.strict or finding.code == INVALID.code for finding in findings))


def _export(arguments: Namespace) -> int:
    from baker.recipes.authoring.export import plan_export

    mode, recipe = Mode.of("recipe export", arguments), _recipe(arguments.name)
    folder = Path(arguments.place).expanduser().resolve()
    recover_first(folder, mode)
    if not (_is_vacant(folder) or folder == recipe.folder or (folder / INDEX).exists()):
        cause = "this is neither empty nor an earlier export"
        raise BakerError(cause, "Choose another folder.", path=arguments.place)
    steps = ("Commit it, tag it v1.0.0 and push it. Its README says how to use it.",)
    plan = plan_export(recipe, folder)._replace(next_steps=steps if _is_vacant(folder) else ())
    return run_plan(plan, mode._replace(yes=mode.yes or _is_vacant(folder)))


def _recipe(name: str) -> Recipe:
    here = Path.cwd().resolve()
    is_folder = os.path.exists(os.path.join(os.path.expanduser(name), MANIFEST))
    if not is_folder and (is_recipe_name(name) or is_remote(name)):
        return recipe_named(name, find_root(here) or here)
    if not is_folder:
        raise UsageError(f"there is no {MANIFEST} in {name}", "Name a recipe or its folder.")
    folder = Path(name).expanduser().resolve()
    # It may be anyone's clone, so it is trusted no further than a project's.
    recipe = load_recipe(folder, Origin.PROJECT, name.rstrip("/"))
    names = (recipe.table.string("name", ""), folder.name)
    return recipe._replace(name=next(filter(is_recipe_name, names), "recipe"))


def _is_vacant(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and set(os.listdir(folder)) <= {".git"})
