"""Render the core template and a recipe, or take the result from the cache."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from baker.errors import BakerError, in_file
from baker.formats.text import MEGABYTE, decode, read_bytes, to_lf
from baker.scaffold.recipes.lookup import data_folder
from baker.scaffold.recipes.recipe import FILE_COUNT_LIMIT, TOTAL_SIZE_LIMIT, File
from baker.scaffold.render.cache import cached

INSTRUCTIONS = "AGENTS.md"
SKILLS = ".agents/skills"
_EXTENSIONS = {
    b"baker_block": "baker_jinja.BakerExtension",
    b"now": "jinja2_time.TimeExtension",
    b"": "baker.scaffold.render.copy_job.WithoutFileAccess",
}


class Render(NamedTuple):
    """Two layers, so that nothing a recipe does can alter the core's settings files."""

    core: dict[str, File]
    # AGENTS.md, and the recipe's own files and skills.
    recipe: dict[str, File]


def render(answers: Mapping[str, Any], sources: Mapping[str, File], label: str) -> Render:
    """`sources` are a recipe's files, and `label` its folder as messages show it."""
    layers = cached(_inputs(answers, sources), lambda: _run_copier(answers, sources, label))
    return Render(
        *(
            {path: File(text.encode("latin-1"), mode) for path, (text, mode) in layer.items()}
            for layer in layers
        )
    )


def _inputs(answers: Mapping[str, Any], sources: Mapping[str, File]) -> Iterator[bytes]:
    yield json.dumps(answers).encode()
    for path, file in sources.items():
        yield from (os.fsencode(path), file.content, bytes([file.executable]))
    data = data_folder()
    yield (data / "copier.yml").read_bytes()
    for path, full_path in _walk(data / "template"):
        with open(full_path, "rb") as template:
            yield from (path.encode(), template.read())


def _run_copier(answers: Mapping[str, Any], sources: Mapping[str, File], label: str) -> Any:
    from baker.scaffold.render.sandbox import run_job, scratch_folder

    with scratch_folder() as scratch:
        origins = _build_recipe_template(scratch / "recipe", answers["recipe"], sources, label)
        # The answers file needs a source that a teammate could fetch, and these have none.
        core_exclusions = [f"/{INSTRUCTIONS}", "/.copier-answers.yml"]
        layers = [
            {"source": str(data_folder()), "output": "out/core", "exclude": core_exclusions},
            {"source": str(scratch / "recipe"), "output": "out/recipe", "exclude": []},
        ]
        try:
            run_job("copy_job", scratch, {"layers": layers, "answers": answers})
        except BakerError as error:
            error.line = error.line if error.path in origins else None
            error.path = f"{label}/{origins[error.path]}" if error.path in origins else label
            raise
        return [_collect(scratch / "out" / layer, label) for layer in ("core", "recipe")]


def _build_recipe_template(
    folder: Path, name: str, sources: Mapping[str, File], label: str
) -> dict[str, str]:
    """Lay a recipe out as a Copier template. Returns each file's path in the recipe."""
    block = f"recipes/{name}/agents.md"
    frame = f"template/{INSTRUCTIONS}.jinja"
    files = {block: File(b""), frame: File((data_folder() / frame).read_bytes())}
    origins = {}
    templates = b""
    for path, file in sources.items():
        area, _, rest = path.partition("/")
        place = {"files": f"template/{rest}", "skills": f"template/{SKILLS}/{rest}"}.get(
            area, block
        )
        with in_file(f"{label}/{path}"):
            if area != "agents.md" and not rest:
                raise BakerError("this must be a folder", "Make it one, or remove it.")
            if place in (frame, frame.removesuffix(".jinja")):
                raise BakerError(f"{INSTRUCTIONS} is baker's to compose", "Use agents.md instead.")
            if place == block or place.endswith(".jinja"):
                file = file._replace(content=to_lf(decode(file.content).body).encode())
                templates += file.content
        files[place], origins[place] = file, path
    # An extension is loaded only where it may be used: jinja2-time is slow to import.
    extensions = [extension for word, extension in _EXTENSIONS.items() if word in templates]
    settings = {"_subdirectory": "template", "_jinja_extensions": extensions}
    files["copier.yml"] = File(json.dumps(settings).encode())
    for place, file in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(file.content)
        (folder / place).chmod(0o755 if file.executable else 0o644)
    return origins


def _collect(folder: Path, label: str) -> dict[str, tuple[str, bool]]:
    files = {}
    size = 0
    for path, full_path in _walk(folder):
        with in_file(f"{label}: the rendered {path}"):
            content = read_bytes(Path(full_path)) or b""
        files[path] = (content.decode("latin-1"), bool(os.stat(full_path).st_mode & 0o100))
        size += len(content)
        if size > TOTAL_SIZE_LIMIT or len(files) > FILE_COUNT_LIMIT:
            limits = f"{TOTAL_SIZE_LIMIT // MEGABYTE} MB or {FILE_COUNT_LIMIT} files"
            cause = f"the render is over the limit of {limits}"
            raise BakerError(cause, "Make the recipe smaller.", path=label)
    return files


def _walk(folder: Path) -> list[tuple[str, str]]:
    """Each file's path below `folder`, and its full path."""
    start = len(str(folder)) + 1
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted((path[start:].replace(os.sep, "/"), path) for path in paths)
