"""Copier's answers file, with which a teammate can run `copier update` and no baker."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from baker.cache import cached
from baker.changes.draft import Draft
from baker.config.project import Config
from baker.errors import BakerError
from baker.formats.text import decode, newline_of, with_newline
from baker.recipes.resolved import ResolvedRecipe
from baker.sync.setup import Setup

USUAL_NAME = ".copier-answers.yml"
_SECOND_NAME = ".copier-answers.baker.yml"
_HEADER = "# Copier keeps its answers here for `copier update`. Do not edit.\n"


class AnswersFile(NamedTuple):
    path: str
    # Empty when the file does not exist.
    answers: dict[str, Any]


def find_answers_file(draft: Draft) -> AnswersFile:
    """The usual name may belong to another template, which asked other questions."""
    if own := _read(draft, _SECOND_NAME):
        return AnswersFile(_SECOND_NAME, own)
    usual = _read(draft, USUAL_NAME)
    if usual == {} or (usual and usual.keys() >= {"name", "agents"}):
        return AnswersFile(USUAL_NAME, usual)
    return AnswersFile(_SECOND_NAME, {})


def update_answers_file(
    setup: Setup, config: Config, resolved: ResolvedRecipe, own_answers: Mapping[str, Any]
) -> None:
    """It is kept only while it can name a template and a tag that a teammate could fetch."""
    if not (recipe := resolved.recipe):
        return
    file, revision, stored = find_answers_file(setup.draft), recipe.revision, setup.locks.stored
    if revision and revision.tag and recipe.template_root and not revision.url.is_in_home:
        answers = {
            "_commit": revision.tag,
            "_src_path": revision.url.for_copier,
            "name": config.name,
            "agents": resolved.settings.offered_agents(config.agents),
        }
        if revision.url.inner:
            answers["recipe"] = revision.url.inner
        _write(setup.draft, file, {**answers, **own_answers})
    elif file.answers and stored and any(pin.owns_core and pin.tag for pin in stored.pins):
        setup.draft.write(file.path, None)


def _write(draft: Draft, file: AnswersFile, answers: Mapping[str, Any]) -> None:
    if json.loads(json.dumps(answers)) != file.answers:
        lines = (_as_yaml(key, value) for key, value in answers.items())
        newline = newline_of((draft.read(file.path) or b"").decode())
        draft.write(file.path, with_newline(_HEADER + "".join(lines), newline).encode())


def _as_yaml(key: str, value: Any) -> str:
    """A list has one item on each line, which formatters leave alone however long it is."""
    if isinstance(value, list) and value:
        items = (f"  - {json.dumps(item, ensure_ascii=False)}\n" for item in value)
        return f"{key}:\n{''.join(items)}"
    return f"{key}: {json.dumps(value, ensure_ascii=False)}\n"


def _read(draft: Draft, path: str) -> dict[str, Any] | None:
    """None for a file that cannot be read."""

    def parse() -> Any:
        from baker.formats import yaml

        data = yaml.load(decode(content or b"").body)
        return json.loads(json.dumps(data, default=str, skipkeys=True))

    with suppress(BakerError):
        content = draft.read(path)
        # The cache spares a warm sync the import of the YAML parser.
        data = cached("parsed", [b"answers", content], parse) if content else {}
        return data if isinstance(data, dict) else None
    return None
