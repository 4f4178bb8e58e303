"""Make a selected recipe ready to render: its answers, its extensions and its migrations."""

import json
from collections.abc import Mapping
from typing import Any

from baker.errors import BakerError, SecretError, suggest
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.answers_file import AnswersFile
from baker.scaffold.config import Config
from baker.scaffold.draft import Draft
from baker.scaffold.goal import Ingredients
from baker.scaffold.lock import Lock
from baker.scaffold.plan import Code
from baker.scaffold.recipes.copier_settings import (
    OWN_EXTENSIONS,
    CopierSettings,
    read_copier_settings,
)
from baker.scaffold.recipes.recipe import Recipe
from baker.scaffold.remote.fetch import newest_of
from baker.scaffold.remote.source import parse_source
from baker.scaffold.selection import Selection, as_locked
from baker.scaffold.trust import Trust


class UnansweredError(BakerError):
    """A recipe's question has neither an answer nor a default."""

    questions: Mapping[str, Mapping[str, Any]] = {}


class Preparation:
    def __init__(
        self, config: Config, file: AnswersFile, project: tuple[Draft, Worktree], report: Report
    ) -> None:
        self._config = config
        self._file = file
        self._project = project
        self._report = report

    def prepare(
        self, selection: Selection, lock: Lock, trust: Trust, *, preview: bool
    ) -> tuple[Selection, Ingredients]:
        """An update whose migrations are not trusted waits, or they would never be run."""
        if not (recipe := selection.recipe):
            return selection, Ingredients()
        settings = read_copier_settings(recipe)
        if not settings.data:
            self._answers(settings)
            return selection, Ingredients(recipe)
        if not self._may_load_extensions(recipe, settings, trust):
            absence = "The recipe's extensions are not trusted, so its text is left as it is."
            sources = lock.recipes[:1] or selection.sources
            return Selection(
                None, sources, f"{absence} `baker sync --trust` accepts them."
            ), Ingredients()
        given = Ingredients(recipe, settings, self._answers(settings))
        if tasks := settings.items("_tasks"):
            commands = (task.get("command") if isinstance(task, dict) else task for task in tasks)
            self._report.note(f"baker runs no Copier task: {'; '.join(map(str, commands))}.")
        if not self._migrate(given, lock, trust, preview):
            self._report.warn("The update waits until you trust its migrations.")
            old = as_locked(lock, self._project[1])
            return self.prepare(old, lock._replace(recipes=()), trust, preview=preview)
        return selection, given

    def _answers(self, settings: CopierSettings) -> dict[str, Any]:
        config, questions = self._config, settings.questions
        for name, value in config.answers.items():
            table = config.table.table("answers")
            if name not in questions:
                remedy = suggest(name, questions) if questions else "Remove it."
                self._report.warn(str(table.error(name, f"the recipe asks no '{name}'", remedy)))
            elif settings.is_secret(name) or _holds_secret(name, value):
                cause = f"the answer to '{name}' is a secret, and would be committed"
                raise SecretError(
                    **vars(table.error(name, cause, "Have the recipe use a variable."))
                )
        known = {**self._file.answers, **config.answers}
        answers = {name: known[name] for name in questions if name in known}
        required = {n: q for n, q in questions.items() if "default" not in q and "when" not in q}
        if missing := [name for name in required if name not in answers]:
            remedy = f"Pass --data {missing[0]}=VALUE, or set it under [answers] in baker.toml."
            error = UnansweredError(f"the recipe needs an answer to '{missing[0]}'", remedy)
            error.questions = {name: required[name] for name in missing}
            raise error
        return dict(json.loads(json.dumps(answers, default=str)))

    def _may_load_extensions(self, recipe: Recipe, settings: CopierSettings, trust: Trust) -> bool:
        foreign = [name for name in settings.extensions if name not in OWN_EXTENSIONS]
        if not foreign:
            return True
        # An extension can load any of the recipe's files, so the yes is for all of them.
        state = recipe.revision.commit if recipe.revision else _digest_of(recipe)
        return trust.lets_run(Code(f"Jinja extensions (at {state})", "\n".join(foreign)))

    def _migrate(self, given: Ingredients, lock: Lock, trust: Trust, preview: bool) -> bool:
        recipe, revision = given.recipe, given.recipe and given.recipe.revision
        if not (recipe and revision and given.settings.items("_migrations")):
            return True
        own = [
            s
            for s in lock.recipes
            if s.source and parse_source(s.source).repository == revision.url
        ]
        if not own or any(source.tag == revision.tag for source in own):
            return True
        from baker.scaffold.remote import migrations

        # A plain `copier update` may have run them already.
        reached = [source.tag for source in own] + [str(self._file.answers.get("_commit", ""))]
        old_tag = newest_of(reached) or own[0].tag
        if not (due := migrations.due_migrations(given.settings, old_tag, revision)):
            return True
        if preview:
            self._report.note(f"The update to {revision.tag} has migrations; a check runs none.")
            return True
        if not trust.lets_run(migrations.migration_code(due, revision)):
            return False
        config = self._config
        answers = {
            **given.answers,
            "name": config.name,
            "recipe": recipe.name,
            "agents": config.agents,
        }
        tags = (old_tag, revision.tag)
        migrations.migrate(recipe, tags, given.settings, answers, self._project, self._report)
        return True


def _holds_secret(name: str, value: Any) -> bool:
    from baker.redact import find_secrets

    return bool(find_secrets(f"{name}={value}"))


def _digest_of(recipe: Recipe) -> str:
    from hashlib import sha256

    from baker.scaffold.recipes.sources import read_tree

    files = read_tree(recipe.template_root or recipe.folder, recipe.label, Report())
    return sha256(repr(sorted(files.items())).encode()).hexdigest()[:32]
