"""A recipe folder: recipe.toml, agents.md, skills/ and files/."""

import os
import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from baker.agents.server import Server
from baker.errors import BakerError, in_file
from baker.formats.table import Table
from baker.formats.text import MEGABYTE, read_bytes
from baker.project.paths import resolve_inside
from baker.scaffold.recipes.probe import Fact, Probe, read_facts, read_probe
from baker.scaffold.report import Report
from baker.scaffold.servers import read_servers

NAME = r"[A-Za-z0-9]+(?:[_.-][A-Za-z0-9]+)*"
MANIFEST = "recipe.toml"
TOTAL_SIZE_LIMIT = 20 * MEGABYTE
FILE_COUNT_LIMIT = 2000
JUNK = {".DS_Store", ".git", ".venv", "Thumbs.db", "__pycache__", "node_modules"}
_KEYS = (
    "name",
    "version",
    "description",
    "gitignore",
    "install",
    "detect",
    "facts",
    "mcp",
    "warnings",
)


class Origin(StrEnum):
    """Where recipes come from, in the order of lookup."""

    PROJECT = "project"
    PERSONAL = "personal"
    BUILT_IN = "built-in"


class File(NamedTuple):
    content: bytes
    executable: bool = False


class Detection(NamedTuple):
    probe: Probe
    unless: tuple[Probe, ...]
    priority: int


class Recipe(NamedTuple):
    name: str
    origin: Origin
    folder: Path
    # The folder as messages show it.
    label: str
    version: int
    description: str
    gitignore: tuple[str, ...]
    installers: tuple[str, ...]
    detection: Detection | None
    facts: tuple[Fact, ...]
    # Each server with the condition under which a project gets it.
    servers: tuple[tuple[Server, Probe | None], ...]
    # By the name of a fact, what to tell the user while that fact is true.
    warnings: dict[str, str]
    table: Table


def load_recipe(folder: Path, origin: Origin, label: str) -> Recipe:
    table = Table.parse(f"{label}/{MANIFEST}", _read(folder, label, MANIFEST).content)
    table.allow_only(*_KEYS)
    table.refuse_misplaced("gitignore")
    install = table.table("install")
    install.allow_only("run")
    servers = read_servers(table, "when_file", "when_contains", "when_package")
    return Recipe(
        # The folder names the recipe, so a copied one works before its `name` is changed.
        name=label.rpartition("/")[2],
        origin=origin,
        folder=folder,
        label=label,
        version=table.integer("version", 1),
        description=table.string("description", ""),
        gitignore=tuple(
            line for text in table.strings("gitignore") for line in text.splitlines() if line
        ),
        installers=install.strings("run"),
        detection=_read_detection(table.table("detect")) if "detect" in table else None,
        facts=read_facts(table),
        servers=tuple(zip(servers, map(_read_condition, table.tables("mcp")), strict=True)),
        warnings=table.string_map("warnings"),
        table=table,
    )


def read_sources(recipe: Recipe, report: Report) -> dict[str, File]:
    """agents.md and everything under files/ and skills/, by path inside the recipe."""
    sources: dict[str, File] = {}
    size = 0
    for path in _source_paths(recipe.folder):
        try:
            resolve_inside(recipe.folder, path)
        except BakerError:
            cause = "this path leads out of the recipe or into .git, so baker skips it"
            report.problem(BakerError(cause, "Use a copy.", path=f"{recipe.label}/{path}"))
            continue
        sources[path] = _read(recipe.folder, recipe.label, path)
        size += len(sources[path].content)
        if size > TOTAL_SIZE_LIMIT or len(sources) > FILE_COUNT_LIMIT:
            limits = f"{TOTAL_SIZE_LIMIT // MEGABYTE} MB or {FILE_COUNT_LIMIT} files"
            cause = f"the recipe is over the limit of {limits}"
            raise BakerError(cause, "Make it smaller.", path=recipe.label)
    return sources


def is_recipe_name(name: str) -> bool:
    return re.fullmatch(NAME, name) is not None


def _source_paths(folder: Path) -> Iterator[str]:
    pending = [path for path in ("skills", "files", "agents.md") if os.path.lexists(folder / path)]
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


def _read(folder: Path, label: str, path: str) -> File:
    try:
        target = resolve_inside(folder, path)
    except BakerError as error:
        error.path = f"{label}/{path}"
        raise
    with in_file(f"{label}/{path}"):
        content = read_bytes(target)
        if content is None:
            raise BakerError("the file is missing, or is a broken link", "Add it or remove it.")
    return File(content, bool(target.stat().st_mode & 0o100))


def _read_detection(table: Table) -> Detection:
    return Detection(
        probe=read_probe(table, "unless", "priority")._replace(then=True),
        unless=tuple(read_probe(each)._replace(then=True) for each in table.tables("unless")),
        priority=table.integer("priority", 0),
    )


def _read_condition(table: Table) -> Probe | None:
    files, packages = table.strings("when_file"), table.strings("when_package")
    contains = table.string("when_contains", "")
    if contains and not files:
        raise table.error("when_contains", "'when_contains' needs a file", "Add when_file.")
    return Probe(files, "", packages, contains, then=True) if files or packages else None
