"""What a recipe's author tells Copier: questions, migrations, tasks and extensions."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from baker.cache import cached
from baker.errors import BakerError, in_file
from baker.formats import values
from baker.formats.text import decode
from baker.recipes.files import settings_file
from baker.recipes.recipe import Recipe, read_file

CORE_QUESTIONS = ("name", "recipe", "agents", "hooks", "facts", "servers", "graph", "oven")
_BOOKKEEPING = ("recipe_index", "skill_copies", "skill_mirrors")
# The rest would run code, read the project or write links.
_HARMLESS_OPTIONS = (
    "_subdirectory",
    "_exclude",
    "_envops",
    "_templates_suffix",
    "_min_copier_version",
)
_JOINED_OPTIONS = ("_exclude", "_jinja_extensions", "_secret_questions", "_skip_if_exists")
_INCLUDE_LIMIT = 20
OWN_EXTENSIONS = ("baker_jinja.BakerExtension", "jinja2_time.TimeExtension")


class CopierSettings(NamedTuple):
    data: dict[str, Any]
    # The file, as messages show it.
    label: str = ""

    @property
    def questions(self) -> dict[str, dict[str, Any]]:
        """The author's own."""
        names = (name for name in self.data if name not in (*CORE_QUESTIONS, *_BOOKKEEPING))
        pairs = ((name, self.data[name]) for name in names if not name.startswith("_"))
        return {name: v if isinstance(v, dict) else {"default": v} for name, v in pairs}

    @property
    def extensions(self) -> list[str]:
        return list(map(str, self.items("_jinja_extensions")))

    def offered_agents(self, agents: Iterable[str]) -> list[str]:
        """Those that the template's own question offers. An old export lacks the newer agents."""
        choices = values.get(self.data, ("agents", "choices"))
        if not isinstance(choices, list) or not all(isinstance(c, str) for c in choices):
            return list(agents)
        return [name for name in agents if name in choices]

    def items(self, option: str) -> list[Any]:
        value = self.data.get(option) or []
        return value if isinstance(value, list) else [value]

    def without_code(self) -> dict[str, Any]:
        return {k: v for k, v in self.data.items() if k[:1] != "_" or k in _HARMLESS_OPTIONS}

    def is_secret(self, name: str) -> bool:
        return bool(self.questions[name].get("secret")) or name in self.items("_secret_questions")


def read_copier_settings(recipe: Recipe) -> CopierSettings:
    if not (file := settings_file(recipe)):
        return CopierSettings({})
    label = repository_label(recipe)

    def read() -> Any:
        data = _merged(_documents(file.parent, label, file.name, []), f"{label}/{file.name}")
        return json.loads(json.dumps(data, default=str, skipkeys=True))

    # With a commit to go by, a warm run need not import the YAML parser.
    data = cached("parsed", [b"settings", bytes(file)], read) if recipe.revision else read()
    return CopierSettings(data, f"{label}/{file.name}")


def repository_label(recipe: Recipe) -> str:
    """The top of the recipe's repository, as messages show it."""
    inner = recipe.folder.relative_to(recipe.template_root or recipe.folder)
    return recipe.label.removesuffix(f"/{inner.as_posix()}")


def _documents(folder: Path, label: str, path: str, seen: list[str]) -> list[Any]:
    from baker.formats import yaml

    def include(pattern: str) -> list[Any]:
        if len(seen) > _INCLUDE_LIMIT or pattern.startswith("/") or ".." in pattern:
            cause = f"'{pattern}' leads out of the recipe, or past {_INCLUDE_LIMIT} includes"
            raise BakerError(cause, "Correct the !include.")
        names = (file.relative_to(folder).as_posix() for file in sorted(folder.glob(pattern)))
        return [each for name in names for each in _documents(folder, label, name, seen)]

    seen.append(path)
    with in_file(f"{label}/{path}"):
        text = decode(read_file(folder, label, path).content).body
        documents = yaml.load_documents(text, include)
    return [each for one in documents for each in (one if isinstance(one, list) else [one]) if each]


def _merged(documents: list[Any], label: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for document in documents:
        if not isinstance(document, dict):
            raise BakerError("this holds no keys and values", "Correct it.", path=label, line=1)
        for key, value in document.items():
            is_joined = key in _JOINED_OPTIONS and isinstance(value, list)
            merged[str(key)] = [*merged.get(key, []), *value] if is_joined else value
    return merged
