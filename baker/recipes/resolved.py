"""A recipe together with what one project says to it."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from baker.agents.server import Server
from baker.config.project import SETTINGS, Config, Part
from baker.errors import BakerError, suggest
from baker.formats.table import Table
from baker.places import CONFIG_FILE
from baker.recipes.copier_settings import CopierSettings
from baker.recipes.facts import Inspector
from baker.recipes.files import read_recipe_files
from baker.recipes.own_word import OwnWord
from baker.recipes.recipe import File, Recipe
from baker.report import Report


class Role(NamedTuple):
    """What a recipe is to a project: its main part, another part, or a layer."""

    # What the lock says that its units come from.
    source: str = "recipe"
    part: Part = Part("")
    is_main: bool = True
    is_layer: bool = False
    # Sets its blocks' ids apart from those of another use of the same recipe.
    id_suffix: str = ""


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
    role: Role = Role()
    own_word: OwnWord = OwnWord()
    # The main part carries the other parts and the layers, and names the sources out of reach.
    others: tuple["ResolvedRecipe", ...] = ()
    missing: frozenset[str] = frozenset()

    @property
    def with_others(self) -> tuple["ResolvedRecipe", ...]:
        return (self, *self.others)

    @property
    def all_servers(self) -> tuple[Server, ...]:
        return tuple(server for each in self.with_others for server in each.servers)

    @property
    def label(self) -> str:
        return self.recipe.label if self.recipe else "the core"


def resolve_facts(
    recipe: Recipe, config: Config, inspector: Inspector, report: Report, role: Role | None = None
) -> ResolvedRecipe | None:
    """None if a manifest cannot be read: a render without it would drop true facts."""
    role = role or Role()
    files = read_recipe_files(recipe, report, built_in_skills=config.conventions)
    own_names = {server.name for server in config.all_servers}
    overrides = {**(config.facts if role.is_main or role.is_layer else {}), **role.part.facts}
    try:
        facts = inspector.facts(fact for fact in recipe.facts if fact.name not in overrides)
        servers = tuple(
            server
            for server, condition in recipe.servers
            if server.name not in own_names and (not condition or inspector.finds(condition))
        )
    except BakerError as error:
        error.remedy += " Until then baker leaves the recipe's text as it is."
        report.problem(error)
        return None
    facts |= overrides
    has_memory_inside = config.memory and not role.part.folder
    for name, message in (
        recipe.warnings | (recipe.memory_warnings if has_memory_inside else {})
    ).items():
        if facts.get(name):
            report.warn(message.removesuffix("."))
    return ResolvedRecipe(recipe, facts=facts, servers=servers, files=files, role=role)


def warn_of_unknown_facts(config: Config, main: ResolvedRecipe, report: Report) -> None:
    """`[facts]` is for the main part and the layers, and a part's own `facts` for that part."""
    if not main.missing:
        layers = [each for each in main.others if each.role.is_layer]
        _warn_of_unknown(config.facts, config.table.table("facts"), [main, *layers], report)
    for each in main.with_others:
        _warn_of_unknown(each.role.part.facts, None, [each], report)


def _warn_of_unknown(
    names: Iterable[str], table: Table | None, users: list[ResolvedRecipe], report: Report
) -> None:
    recipes = [each.recipe for each in users if each.recipe]
    known = [fact.name for recipe in recipes for fact in recipe.facts]
    for name in (name for name in names if recipes and name not in known):
        if name in SETTINGS:
            use, remedy = f"facts.{name}", "If you meant the setting, move it above [facts]."
        else:
            use, remedy = name, suggest(name, known) if known else "Remove it."
        if not any(use.encode() in file.content for each in users for file in each.files.values()):
            cause = f"the recipe '{recipes[0].name}' has no fact '{name}'"
            unplaced = BakerError(cause, remedy, path=CONFIG_FILE)
            report.warn_of(table.error(name, cause, remedy) if table else unplaced)
