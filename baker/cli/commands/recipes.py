"""List the recipes in lookup order: the project's, your own, then the built-in ones."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.cli.output import error, print_json, table
from baker.project.root import find_root
from baker.recipes.lookup import all_recipes
from baker.report import Report


def add_arguments(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    here, report = Path.cwd().resolve(), Report()
    recipes = all_recipes(find_root(here) or here, report)
    names = [recipe.name for recipe in recipes]
    entries = [
        {
            "name": recipe.name,
            "version": recipe.version,
            "origin": recipe.origin,
            "description": recipe.description,
            "layer": recipe.is_layer,
            "path": str(recipe.folder),
            "overridden": recipe.name in names[:index],
        }
        for index, recipe in enumerate(recipes)
    ]
    if arguments.json:
        print_json({"recipes": entries})
    else:
        rows = [
            (r.name, str(r.version), r.origin, "(overridden)" if e["overridden"] else r.description)
            for r, e in zip(recipes, entries, strict=True)
        ]
        table(("name", "version", "origin", "description"), rows)
    for problem in report.problems:
        error(problem)
    return int(bool(report.problems))
