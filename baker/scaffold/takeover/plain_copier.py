"""The bases of a project that `copier copy` made: its template, rendered again as it was then."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from baker.errors import BakerError, UsageError
from baker.report import Report
from baker.scaffold.config import Config, parse_agents, parse_config
from baker.scaffold.cut import Wanted
from baker.scaffold.goal import Ingredients, inspected, render_units
from baker.scaffold.ledger import Ledger
from baker.scaffold.lock import RecipeSource, Record
from baker.scaffold.mirror import COPIES
from baker.scaffold.recipes.copier_settings import OWN_EXTENSIONS, read_copier_settings
from baker.scaffold.recipes.facts import NoProject
from baker.scaffold.recipes.lookup import find_recipe
from baker.scaffold.recipes.recipe import Origin, Recipe
from baker.scaffold.remote import fetch
from baker.scaffold.remote.source import Source, is_remote, parse_source
from baker.scaffold.render.layers import INSTRUCTIONS, SKILLS
from baker.scaffold.units import Address, Kind, digest


def take_over(
    answers: dict[str, Any], config: Config, ledger: Ledger, root: Path, *, offline: bool
) -> None:
    """Give the ledger the bases, and the source to follow unless a recipe here is the same."""
    name = str(answers.get("recipe", config.recipe))
    source = _source_of(answers, name)
    original = local = None
    with suppress(BakerError):
        original = source and _recipe_at(source, offline)
    with suppress(UsageError):
        local = find_recipe(name, root)
    base, local_base = (
        recipe and _as_copier_renders(recipe, answers) for recipe in (original, local)
    )
    # Any base is safe: where it is wrong, the difference passes for the user's edit and stays.
    if chosen := base or local_base:
        records = list(_records(chosen))
        # Copier skips a settings file that exists, so what one lacks was not deleted.
        is_sure = (Kind.FILE, Kind.MIRROR)
        unsure = [
            r.address
            for r in records
            if r.address.kind not in is_sure and r.address.path != INSTRUCTIONS
        ]
        ledger.assume(records, unsure)
    is_different = not local_base or (base and _texts(base) != _texts(local_base))
    if source and (is_different or not original) and not source.is_in_home:
        revision = original and original.revision
        followed = str(source._replace(ref="", inner=name if "recipe" in answers else ""))
        tag, commit = (revision.tag, revision.commit) if revision else ("", "")
        pinned = RecipeSource(config.recipe, Origin.REMOTE, followed, tag, commit, owns_core=True)
        if original or is_remote(str(answers["_src_path"])):
            ledger.lock = ledger.lock._replace(recipes=(pinned,))


def _source_of(answers: dict[str, Any], name: str) -> Source | None:
    place, commit = str(answers.get("_src_path", "")), str(answers.get("_commit", ""))
    with suppress(BakerError, ValueError):
        source = parse_source(
            place if is_remote(place) else Path(os.path.expanduser(place)).as_uri()
        )
        return parse_source(f"{source.place}@{commit}#{name}") if commit else None
    return None


def _recipe_at(source: Source, offline: bool) -> Recipe | None:
    revision = fetch.known_revision(source) or (None if offline else fetch.fetch_revision(source))
    return revision and fetch.load_remote(revision, lambda recipes: source.inner)


def _as_copier_renders(recipe: Recipe, answers: dict[str, Any]) -> Wanted | None:
    with suppress(BakerError):
        settings = read_copier_settings(recipe)
        if set(settings.extensions) <= set(OWN_EXTENSIONS):
            agents = parse_agents(map(str, answers["agents"] or ()))
            config = parse_config(b"", "project")._replace(name=str(answers["name"]), agents=agents)
            own = {key: value for key, value in answers.items() if key in settings.questions}
            given = inspected(config, Ingredients(recipe, settings, own), NoProject(), Report())
            return given and render_units(config, given, given.servers, Report())[1]
    return None


def _records(base: Wanted) -> Iterator[Record]:
    for address, unit in base.units.items():
        yield Record(address, unit.text, unit.from_recipe)
        if address.kind is Kind.FILE and address.path.startswith(f"{SKILLS}/"):
            copy = Address(COPIES + address.path.removeprefix(SKILLS), Kind.MIRROR)
            yield Record(copy, digest(unit.payload))


def _texts(base: Wanted) -> dict[Address, str]:
    return {address: unit.text for address, unit in base.units.items()}
