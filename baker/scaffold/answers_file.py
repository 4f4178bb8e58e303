"""Copier's answers file, with which a teammate can run `copier update` and no baker."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from baker.errors import BakerError
from baker.formats.text import decode, newline_of, with_newline
from baker.scaffold.draft import Draft
from baker.scaffold.render.cache import cached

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


def write_answers(draft: Draft, file: AnswersFile, answers: Mapping[str, Any]) -> None:
    if json.loads(json.dumps(answers)) != file.answers:
        lines = (f"{key}: {json.dumps(v, ensure_ascii=False)}\n" for key, v in answers.items())
        newline = newline_of((draft.read(file.path) or b"").decode())
        draft.write(file.path, with_newline(_HEADER + "".join(lines), newline).encode())


def _read(draft: Draft, path: str) -> dict[str, Any] | None:
    """None for a file that cannot be read."""

    def parse() -> Any:
        from baker.formats import yaml

        data = yaml.load(decode(content or b"").body)
        return json.loads(json.dumps(data, default=str, skipkeys=True))

    with suppress(BakerError):
        content = draft.read(path)
        # The cache spares a warm sync the import of the YAML parser.
        data = cached([b"answers", content], parse) if content else {}
        return data if isinstance(data, dict) else None
    return None
