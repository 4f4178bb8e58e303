"""Write a recipe out as a repository that plain Copier can use, and a team can fork."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from baker.errors import BakerError
from baker.formats.structured import Structured
from baker.formats.text import decode
from baker.formats.values import get
from baker.report import Report
from baker.scaffold.authoring.index import INDEX, index_entry, index_text
from baker.scaffold.authoring.start import own_files, starter_files
from baker.scaffold.draft import Draft
from baker.scaffold.plan import Plan
from baker.scaffold.recipes.recipe import COPIER_FILE, MANIFEST, File, Recipe, data_folder
from baker.scaffold.recipes.sources import BLOCK, QUESTIONS, read_sources, read_tree
from baker.scaffold.render.layers import SKILLS, extensions_for, place_of

_SKILLS = f"template/{SKILLS}/"
_INCLUDE = f"---\n!include {QUESTIONS}\n".encode()
_DELIMITERS = (b"{{", b"{%", b"{#", b"\r", b"\0")


def plan_export(recipe: Recipe, folder: Path) -> Plan:
    """Into an earlier export, it renews the recipe and what is derived, and keeps the rest."""
    draft, report = Draft(folder), Report()
    old_copies = _copies_in(draft)
    is_renewal = draft.read(INDEX) is not None
    for path, file in _frame(recipe, report).items():
        is_replaced = path == COPIER_FILE and not is_renewal
        if is_replaced or (draft.read(path) is None and not is_renewal):
            draft.write(path, file.content, executable=file.executable)
    for path, file in _recipe_files(recipe, report):
        draft.write(path, file.content, executable=file.executable)
    sources = {BLOCK: File(b"")} | read_sources(recipe, report)
    if draft.read(BLOCK) is None:
        draft.write(BLOCK, sources[BLOCK].content)
    core = _paths_in(draft, "template") - old_copies
    skills = {path.removeprefix(_SKILLS): path for path in core if path.startswith(_SKILLS)}
    copies = {}
    for path, file in sources.items():
        place, name = place_of(path), path.removeprefix("skills/")
        if path.startswith("skills/") and place not in core and _may_be_included(path, file):
            skills[name] = _where_exported(recipe, path)
        elif f"{place}.jinja" in core or place in core:
            report.warn(f"Plain Copier cannot merge {path} with the core's, and leaves it out.")
        elif place != path:
            copies[place] = file
            copies |= {f"template/.claude/skills/{name}": file} if name != path else {}
    for path in old_copies - copies.keys():
        draft.write(path, None)
    for path, file in copies.items():
        draft.write(path, file.content, executable=file.executable)
    if extensions := extensions_for(sources):
        report.warn(f"The recipe uses {', '.join(extensions)}: plain Copier needs it and --trust.")
    entry = index_entry(recipe, BLOCK, skills, copies)
    draft.write(
        INDEX, index_text("`baker recipe export`", {recipe.name: entry}, extensions).encode()
    )
    problems = tuple(report.problems.values())
    return Plan(folder, draft.changes(), problems=problems, warnings=tuple(report.warnings))


def _frame(recipe: Recipe, report: Report) -> dict[str, File]:
    """Everything around the recipe. It is the team's once it is written."""
    core = recipe.template_root or data_folder()
    files = read_tree(core, recipe.label, report, [COPIER_FILE, "template"])
    copies = _copies_in(Draft(core))
    settings = files[COPIER_FILE].content
    files[COPIER_FILE] = File(settings + _INCLUDE * (_INCLUDE[4:] not in settings))
    return {p: f for p, f in files.items() if p not in copies} | starter_files(
        "export", recipe.name
    )


def _recipe_files(recipe: Recipe, report: Report) -> Iterator[tuple[str, File]]:
    yield from own_files(recipe, recipe.name, report).items()
    parent = recipe.parent
    while parent:
        files = read_tree(parent.folder, parent.label, report, [MANIFEST, BLOCK, "skills", "files"])
        yield from ((f"recipes/{parent.name}/{path}", file) for path, file in files.items())
        parent = parent.parent


def _where_exported(recipe: Recipe, path: str) -> str:
    owner = recipe
    while owner.parent and not (owner.folder / path).exists():
        owner = owner.parent
    return path if owner is recipe else f"recipes/{owner.name}/{path}"


def _may_be_included(path: str, file: File) -> bool:
    """Then it needs no copy. But Copier renders what it includes, and gives it no mode."""
    with suppress(UnicodeDecodeError):
        file.content.decode()
        has_syntax = path.endswith(".jinja") or any(mark in file.content for mark in _DELIMITERS)
        return not (file.executable or has_syntax)
    return False


def _paths_in(draft: Draft, folder: str) -> set[str]:
    on_disk = (path for path in (draft.root / folder).rglob("*") if path.is_file())
    paths = {path.relative_to(draft.root).as_posix() for path in on_disk}
    return paths | {path for path in draft.created_paths() if path.startswith(f"{folder}/")}


def _copies_in(draft: Draft) -> set[str]:
    with suppress(BakerError, AttributeError, TypeError):
        index = Structured(INDEX, decode(draft.read(INDEX) or b"").body).data
        entries = get(index, ("recipe_index", "default")).values()
        return {p for entry in entries for p in entry["copies"] if p.startswith("template/")}
    return set()
