"""The bases of a project that `copier copy` made: its template, rendered again as it was then."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from baker.agents import DERIVATIONS
from baker.config.project import Config, parse_agents, parse_config
from baker.errors import BakerError, UsageError
from baker.places import INSTRUCTIONS, SKILLS
from baker.recipes.copier_settings import OWN_EXTENSIONS, read_copier_settings
from baker.recipes.facts import NoProject
from baker.recipes.lookup import find_recipe
from baker.recipes.recipe import Origin, Recipe
from baker.recipes.remote import load_remote
from baker.recipes.render import render
from baker.recipes.resolved import resolve_facts
from baker.report import Report
from baker.sources.fetch import fetch_revision, known_revision
from baker.sources.url import GitUrl, is_remote, parse_url
from baker.sync.lock.lock import Base, Pin
from baker.sync.meanings import meanings_of
from baker.sync.reconcile.decide import base_of
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind, Wanted, digest
from baker.sync.wanted.split import split


def take_over(setup: Setup, config: Config, answers: dict[str, Any], *, offline: bool) -> Setup:
    """With those bases, and pinned to that template unless a recipe here gives the same text."""
    name = str(answers.get("recipe", config.recipe))
    url = _url_in(answers, name)
    original = local = None
    with suppress(BakerError):
        original = _recipe_at(url, offline) if url else None
    with suppress(UsageError):
        local = find_recipe(name, setup.draft.root)
    from_original, from_local = (_bases_from(recipe, answers) for recipe in (original, local))

    # Any base is safe: where it is wrong, the difference passes for the user's edit and stays.
    if bases := from_original or from_local:
        # Copier skips a settings file that exists, so what one lacks was not deleted.
        maybe_unwritten = [
            address
            for address in (base.address for base in bases)
            if address.kind not in (Kind.FILE, Kind.DERIVED) and address.path != INSTRUCTIONS
        ]
        setup = setup._replace(locks=setup.locks.assuming(bases, maybe_unwritten))

    is_same_here = original and from_local and _texts(from_local) == _texts(bases)
    can_follow = original or is_remote(str(answers.get("_src_path")))
    if not url or url.is_in_home or is_same_here or not can_follow:
        return setup
    followed = url._replace(ref="", inner=name if "recipe" in answers else "")
    pin = Pin(config.recipe, Origin.REMOTE, str(followed), owns_core=True)
    if original and original.revision:
        pin = pin._replace(tag=original.revision.tag, commit=original.revision.commit)
    return setup.with_lock(setup.locks.committed._replace(pins=(pin,)))


def _url_in(answers: dict[str, Any], name: str) -> GitUrl | None:
    place, commit = str(answers.get("_src_path", "")), str(answers.get("_commit", ""))
    with suppress(BakerError, ValueError):
        url = parse_url(place if is_remote(place) else Path(os.path.expanduser(place)).as_uri())
        return parse_url(f"{url.place}@{commit}#{name}") if commit else None
    return None


def _recipe_at(url: GitUrl, offline: bool) -> Recipe | None:
    revision = known_revision(url) or (None if offline else fetch_revision(url))
    return load_remote(revision, lambda recipes: url.inner) if revision else None


def _bases_from(recipe: Recipe | None, answers: dict[str, Any]) -> list[Base]:
    """What Copier rendered from the recipe. Empty if that cannot be done again, or not safely."""
    if not recipe:
        return []
    with suppress(BakerError):
        settings, report = read_copier_settings(recipe), Report()
        agents = parse_agents(map(str, answers["agents"] or ()))
        config = parse_config(b"", "project")._replace(name=str(answers["name"]), agents=agents)
        resolved = resolve_facts(recipe, config, NoProject(), report)
        if resolved and set(settings.extensions) <= set(OWN_EXTENSIONS):
            own = {key: value for key, value in answers.items() if key in settings.questions}
            resolved = resolved._replace(settings=settings, answers=own)
            rendered = render(config, resolved, resolved.servers, report)
            return list(_with_mirrors(split(rendered, resolved, report)))
    return []


def _with_mirrors(wanted: Wanted) -> Iterator[Base]:
    for (path, kind, *_), unit in wanted.units.items():
        yield base_of(unit)
        if kind is Kind.FILE and path.startswith(f"{SKILLS}/"):
            for mirror in (each.target for each in DERIVATIONS if each.shared == SKILLS):
                copy = Address(mirror + path.removeprefix(SKILLS), Kind.DERIVED)
                meanings = meanings_of(path, unit.text)
                yield Base(copy, digest(unit.payload), made_from=path, meanings=meanings)


def _texts(bases: list[Base]) -> dict[Address, str]:
    return {base.address: base.text for base in bases}
