"""Render the core template and a recipe, or take the result from the cache."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from baker.errors import BakerError, in_file
from baker.formats.text import read_bytes
from baker.report import Report
from baker.scaffold.recipes.copier_settings import CopierSettings
from baker.scaffold.recipes.recipe import File, Recipe, data_folder
from baker.scaffold.recipes.sources import read_tree, refuse_if_large
from baker.scaffold.render import layers
from baker.scaffold.render.cache import cached
from baker.scaffold.render.layers import ANSWERS_DUMP, INSTRUCTIONS
from baker.scaffold.render.merge import waiting_merger


class Input(NamedTuple):
    answers: Mapping[str, Any]
    recipe: Recipe | None
    sources: Mapping[str, File]
    settings: CopierSettings
    # Whether the project has text from an earlier render.
    may_merge: bool

    @property
    def label(self) -> str:
        return self.recipe.label if self.recipe else "the core"


class Render(NamedTuple):
    """In layers, so that nothing a recipe does can alter baker's own settings files unseen."""

    core: dict[str, File]
    # The recipe's files and skills, and AGENTS.md unless the next layer has it.
    recipe: dict[str, File]
    # From a recipe's own template, which takes the core's place.
    own_core: dict[str, File]
    # To the author's questions, defaults included.
    answers: dict[str, Any]


def render(given: Input) -> Render:
    core, recipe, own_core = (
        {path: File(text.encode("latin-1"), mode) for path, (text, mode) in layer.items()}
        for layer in cached(_inputs(given), lambda: _run_copier(given))
    )
    answers = json.loads(recipe.pop(ANSWERS_DUMP).content)
    return Render(core, recipe, own_core, {k: v for k, v in answers.items() if k[0] != "_"})


def _inputs(given: Input) -> Iterator[bytes]:
    yield json.dumps([given.answers, given.settings.data], default=str).encode()
    files, recipe = dict(given.sources), given.recipe
    if recipe and recipe.template_root and recipe.revision:
        yield recipe.revision.commit.encode()
    elif recipe and recipe.template_root:
        files |= read_tree(recipe.template_root, recipe.label, Report())
    for path, file in files.items():
        yield from (os.fsencode(path), file.content, bytes([file.executable]))
    data = data_folder()
    yield (data / "copier.yml").read_bytes()
    for path, full_path in _walk(data / "template"):
        with open(full_path, "rb") as template:
            yield from (path.encode(), template.read())


def _run_copier(given: Input) -> Any:
    from baker.scaffold.render.sandbox import Job, scratch_folder

    answers, recipe, sources, settings, _ = given
    owner = recipe if recipe and recipe.template_root else None
    # baker writes the answers file itself, since Copier would name a folder of this machine.
    no_answers = ["/.copier-answers.yml"]
    with scratch_folder() as scratch, ExitStack() as resources:
        child = Job("copy_job", scratch, BAKER_RENDER="1")
        resources.callback(child.stop)
        if given.may_merge:
            waiting_merger()
        origins = layers.lay_out_recipe(
            scratch / "recipe", sources, settings, given.label, whole=not owner
        )
        jobs = {"core": (data_folder(), [f"/{INSTRUCTIONS}", *no_answers])}
        jobs["recipe"] = (scratch / "recipe", [])
        if owner:
            origins |= layers.lay_out_own_core(scratch / "own", owner, sources, settings)
            jobs["own"] = (scratch / "own", no_answers)
        job = [{"source": str(s), "output": f"out/{n}", "exclude": x} for n, (s, x) in jobs.items()]
        try:
            child.run({"layers": job, "answers": answers})
        except BakerError as error:
            error.line = error.line if error.path in origins else None
            error.path = origins.get(error.path or "", given.label)
            raise
        return [_collect(scratch / "out" / name, given.label) for name in ("core", "recipe", "own")]


def _collect(folder: Path, label: str) -> dict[str, tuple[str, bool]]:
    files = {}
    size = 0
    for path, full_path in _walk(folder):
        with in_file(f"{label}: the rendered {path}"):
            content = read_bytes(full_path) or b""
        files[path] = (content.decode("latin-1"), bool(os.stat(full_path).st_mode & 0o100))
        size += len(content)
        refuse_if_large(size, len(files), label, "render")
    return files


def _walk(folder: Path) -> list[tuple[str, str]]:
    """Each file's path below `folder`, and its full path."""
    start = len(str(folder)) + 1
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted((path[start:].replace(os.sep, "/"), path) for path in paths)
