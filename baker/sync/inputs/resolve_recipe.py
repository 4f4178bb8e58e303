"""Make the project's recipe ready to render: its answers, extensions, migrations and facts."""

import json
from collections.abc import Mapping
from typing import Any

from baker.config.project import Config
from baker.errors import BakerError, MissingRecipeError, SecretError, suggest
from baker.formats.table import Table
from baker.recipes.code import trust_for
from baker.recipes.copier_settings import OWN_EXTENSIONS, CopierSettings, read_copier_settings
from baker.recipes.facts import Inspector
from baker.recipes.files import read_tree
from baker.recipes.recipe import Recipe
from baker.recipes.resolved import ResolvedRecipe, resolve_facts
from baker.report import Report
from baker.sources.fetch import newest_of
from baker.sources.trust import Code, Trust
from baker.sources.url import parse_url
from baker.sync.inputs.answers_file import find_answers_file
from baker.sync.inputs.choose_recipe import choose_recipe, pin_named, recipe_as_pinned
from baker.sync.lock.lock import Pin, pin_of
from baker.sync.request import Request
from baker.sync.setup import Setup


class UnansweredError(BakerError):
    """A recipe's question has neither an answer nor a default."""

    questions: Mapping[str, Mapping[str, Any]] = {}


def resolve_recipe(
    setup: Setup, config: Config, request: Request
) -> tuple[ResolvedRecipe, Pin | None, Trust]:
    """Also gives what the lock will say of the recipe, and the trust that its code has."""
    lock, worktree = setup.locks.committed, setup.draft.worktree
    assert worktree
    old_pin = pin_named(lock, config.recipe) or next(iter(lock.pins), None)
    pin, trust = old_pin, trust_for(None, granted=False)
    try:
        recipe = choose_recipe(setup, config, request)
        trust = trust_for(recipe, granted=request.trust, agreed=request.trusted)
        new_pin = pin_of(recipe, None if request.recipe else config.recipe)
        pin = old_pin or new_pin
        answered = _answered(recipe, setup, config, trust)
        if _migrate(answered, setup, config, trust, is_check=request.is_check):
            pin = new_pin
        else:
            # Taken without them, the update would leave its migrations behind for good.
            setup.report.warn("The update waits until you trust its migrations")
            recipe = recipe_as_pinned(pin, worktree)
            answered = _answered(recipe, setup, config, trust)
    except MissingRecipeError as error:
        setup.report.warn_of(error)
        return ResolvedRecipe(), pin, trust
    found = resolve_facts(recipe, config, Inspector(worktree, setup.report), setup.report)
    if not found:
        return ResolvedRecipe(), pin, trust
    return found._replace(settings=answered.settings, answers=answered.answers), pin, trust


def _answered(recipe: Recipe, setup: Setup, config: Config, trust: Trust) -> ResolvedRecipe:
    settings = read_copier_settings(recipe)
    _require_trusted_extensions(recipe, settings, trust)
    _check_answers(settings, config, setup.report)
    if not settings.data:
        return ResolvedRecipe(recipe)
    if tasks := settings.items("_tasks"):
        commands = (task.get("command") if isinstance(task, dict) else task for task in tasks)
        setup.report.note(f"baker runs no Copier task: {'; '.join(map(str, commands))}.")
    known = {**find_answers_file(setup.draft).answers, **config.answers}
    answers = {name: known[name] for name in settings.questions if name in known}
    missing = {
        name: question
        for name, question in settings.questions.items()
        if name not in answers and "default" not in question and "when" not in question
    }
    if first := next(iter(missing), None):
        remedy = f"Pass --data {first}=VALUE, or set it under [answers] in baker.toml."
        error = UnansweredError(f"the recipe needs an answer to '{first}'", remedy)
        error.questions = missing
        raise error
    return ResolvedRecipe(recipe, settings, json.loads(json.dumps(answers, default=str)))


def _check_answers(settings: CopierSettings, config: Config, report: Report) -> None:
    questions, table = settings.questions, config.table.table("answers")
    for name, value in config.answers.items():
        if name not in questions:
            remedy = suggest(name, questions) if questions else "Remove it."
            report.warn_of(table.error(name, f"the recipe asks no '{name}'", remedy))
        elif settings.is_secret(name) or _secrets_in(name, value, table):
            cause = f"the answer to '{name}' is a secret, and would be committed"
            remedy = "Have the recipe use a variable."
            if not settings.is_secret(name):
                listed = json.dumps(
                    [*table.strings("not_secret"), *_secrets_in(name, value, table)]
                )
                remedy += f" If it is no secret, put not_secret = {listed} under [answers]."
            raise table.error(name, cause, remedy).as_kind(SecretError)


def _secrets_in(name: str, value: Any, answers: Table) -> list[str]:
    """The fingerprints of those that are not overruled."""
    from baker.redact import labels_by_fingerprint

    return list(labels_by_fingerprint([f"{name}={value}"], answers.strings("not_secret")))


def _require_trusted_extensions(recipe: Recipe, settings: CopierSettings, trust: Trust) -> None:
    if foreign := [name for name in settings.extensions if name not in OWN_EXTENSIONS]:
        # An extension can load any of the recipe's files, so the yes is for all of them.
        state = recipe.revision.commit if recipe.revision else _digest_of(recipe)
        if not trust.allows(Code(f"Jinja extensions (at {state})", "\n".join(foreign))):
            cause = "The recipe's extensions are not trusted, so its text is left as it is"
            raise MissingRecipeError(cause, "`baker sync --trust` accepts them.")


def _digest_of(recipe: Recipe) -> str:
    from hashlib import sha256

    files = read_tree(recipe.template_root or recipe.folder, recipe.label, Report())
    return sha256(repr(sorted(files.items())).encode()).hexdigest()[:32]


def _migrate(
    answered: ResolvedRecipe, setup: Setup, config: Config, trust: Trust, *, is_check: bool
) -> bool:
    """Run the migrations that are due. False if they are not trusted."""
    recipe = answered.recipe
    if not (recipe and (revision := recipe.revision) and answered.settings.items("_migrations")):
        return True
    tags = [
        pin.tag
        for pin in setup.locks.committed.pins
        if pin.url and parse_url(pin.url).repository == revision.url.repository
    ]
    if not tags or revision.tag in tags:
        return True
    from baker.recipes import migrations

    # A plain `copier update` may have run them already.
    copiers_tag = str(find_answers_file(setup.draft).answers.get("_commit", ""))
    old_tag = newest_of([*tags, copiers_tag]) or tags[0]
    if not (due := migrations.due_migrations(answered.settings, old_tag, revision)):
        return True
    if is_check:
        setup.report.note(f"The update to {revision.tag} has migrations; a check runs none.")
        return True
    if not trust.allows(migrations.migration_code(due, revision)):
        return False
    core = {"name": config.name, "recipe": recipe.name, "agents": config.agents}
    migrations.migrate(answered, old_tag, {**answered.answers, **core}, setup.draft, setup.report)
    return True
