"""A recipe together with what one project says to it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from baker.agents.server import Server
from baker.config.project import SETTINGS, Config
from baker.errors import BakerError, suggest
from baker.recipes.copier_settings import CopierSettings
from baker.recipes.facts import Inspector
from baker.recipes.files import read_recipe_files
from baker.recipes.recipe import File, Recipe
from baker.report import Report


class ResolvedRecipe(NamedTuple):
    """All that a render needs of a recipe. With no recipe, only baker's core is rendered."""

    recipe: Recipe | None = None
    settings: CopierSettings = CopierSettings({})
    # To the author's own questions.
    answers: Mapping[str, Any] = MappingProxyType({})
    facts: Mapping[str, Any] = MappingProxyType({})
    # The recipe's servers that apply to this project.
    servers: tuple[Server, ...] = ()
    files: Mapping[str, File] = MappingProxyType({})

    @property
    def label(self) -> str:
        return self.recipe.label if self.recipe else "the core"


def resolve_facts(
    recipe: Recipe, config: Config, inspector: Inspector, report: Report
) -> ResolvedRecipe | None:
    """None if a manifest cannot be read: a render without it would drop true facts."""
    files = read_recipe_files(recipe, report)
    own_names = {server.name for server in config.all_servers}
    try:
        facts = inspector.facts(fact for fact in recipe.facts if fact.name not in config.facts)
        servers = tuple(
            server
            for server, condition in recipe.servers
            if server.name not in own_names and (not condition or inspector.finds(condition))
        )
    except BakerError as error:
        error.remedy += " Until then baker leaves the recipe's text as it is."
        report.problem(error)
        return None
    _warn_of_unknown_facts(config, recipe, files, report)
    facts |= config.facts
    for name, message in recipe.warnings.items():
        if facts.get(name):
            report.warn(message.removesuffix("."))
    return ResolvedRecipe(recipe, facts=facts, servers=servers, files=files)


def _warn_of_unknown_facts(
    config: Config, recipe: Recipe, files: Mapping[str, File], report: Report
) -> None:
    known = [fact.name for fact in recipe.facts]
    for name in (name for name in config.facts if name not in known):
        if name in SETTINGS:
            use, remedy = f"facts.{name}", "If you meant the setting, move it above [facts]."
        else:
            use, remedy = name, suggest(name, known) if known else "Remove it."
        if not any(use.encode() in file.content for file in files.values()):
            cause = f"the recipe '{recipe.name}' has no fact '{name}'"
            report.warn_of(config.table.table("facts").error(name, cause, remedy))
