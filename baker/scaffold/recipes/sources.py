"""A recipe's files, read within limits and never from outside its folder."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from baker.errors import BakerError
from baker.formats.text import MEGABYTE
from baker.project.folders import JUNK
from baker.project.paths import resolve_inside
from baker.report import Report
from baker.scaffold.recipes.recipe import (
    COPIER_FILE,
    FILE_COUNT_LIMIT,
    TOTAL_SIZE_LIMIT,
    File,
    Recipe,
    read_file,
)

BLOCK = "agents.md"
QUESTIONS = "questions.yml"
_PARTS = ("skills", "files", BLOCK)


def read_sources(recipe: Recipe, report: Report) -> dict[str, File]:
    """agents.md, files/ and skills/, with what is inherited. Parents' blocks are in recipes/."""
    sources = {}
    if parent := recipe.parent:
        sources = read_sources(parent, report)
        sources[f"recipes/{parent.name}/{BLOCK}"] = sources.get(BLOCK, File(b""))
    return sources | read_tree(recipe.folder, recipe.label, report, _PARTS)


def read_tree(
    folder: Path, label: str, report: Report, tops: Iterable[str] | None = None
) -> dict[str, File]:
    files: dict[str, File] = {}
    size = 0
    if tops is None:
        tops = sorted(set(os.listdir(folder)) - JUNK, reverse=True)
    for path in _paths(folder, tops):
        try:
            resolve_inside(folder, path)
        except BakerError:
            cause = "this path leads out of the recipe or into .git, so baker skips it"
            report.problem(BakerError(cause, "Use a copy.", path=f"{label}/{path}"))
            continue
        files[path] = read_file(folder, label, path)
        size += len(files[path].content)
        refuse_if_large(size, len(files), label)
    return files


def refuse_if_large(size: int, count: int, label: str, what: str = "recipe") -> None:
    if size > TOTAL_SIZE_LIMIT or count > FILE_COUNT_LIMIT:
        limits = f"{TOTAL_SIZE_LIMIT // MEGABYTE} MB or {FILE_COUNT_LIMIT} files"
        cause = f"the {what} is over the limit of {limits}"
        raise BakerError(cause, "Make the recipe smaller.", path=label)


def settings_file(recipe: Recipe) -> Path | None:
    """Where the author's Copier questions and migrations are, if there are any."""
    if recipe.template_root:
        return recipe.template_root / COPIER_FILE
    files = (recipe.folder / name for name in (QUESTIONS, COPIER_FILE))
    return next(filter(os.path.exists, files), None)


def _paths(folder: Path, tops: Iterable[str]) -> Iterator[str]:
    pending = [path for path in tops if os.path.lexists(folder / path)]
    followed = set()
    while pending:
        path = pending.pop()
        real = (folder / path).resolve() if os.path.isdir(folder / path) else None
        if real is None or not real.is_relative_to(folder) or path.endswith("/.git"):
            yield path
        elif real not in followed:
            followed.add(real)
            names = sorted(set(os.listdir(real)) - (JUNK - {".git"}), reverse=True)
            pending += [f"{path}/{name}" for name in names]
