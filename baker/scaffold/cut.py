"""Cut a render into units."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from baker.agents import MCP_FILES, SETTINGS_FILES
from baker.errors import BakerError, in_file
from baker.formats import blocks
from baker.formats.structured import Structured
from baker.formats.text import decode
from baker.places import CONFIG_FILE
from baker.report import Report
from baker.scaffold.entries import cut_entries
from baker.scaffold.recipes.recipe import File
from baker.scaffold.render.layers import INSTRUCTIONS
from baker.scaffold.render.template import Render
from baker.scaffold.units import Address, Kind, Unit, digest, is_digest, text_or_digest

_SEEDS = (CONFIG_FILE, "WORKFLOW.md")
_SEED_FOLDER = "memory/"


class Wanted(NamedTuple):
    units: dict[Address, Unit]
    # What a missing file with blocks or entries starts from.
    files: dict[str, bytes]


def cut(render: Render, recipe_servers: Collection[str], label: str, report: Report) -> Wanted:
    wanted = Wanted({}, {})
    for path, file in _core_of(render, label).items():
        wanted.files[path] = file.content
        with in_file(f"{label}: the rendered {path}"):
            for unit in _cut_file(path, file):
                kind, key = unit.address.kind, unit.address.key
                is_recipes = (kind is Kind.SERVER and key[-1] in recipe_servers) or (
                    kind is Kind.BLOCK and key[0].startswith("recipe:")
                )
                wanted.units[unit.address] = unit._replace(from_recipe=is_recipes)
    for path, file in render.recipe.items():
        with in_file(f"{label}: the rendered {path}"):
            units = list(_cut_file(path, file))
        with report.catching(), in_file(f"{label}/files/{path}"):
            _check_recipe_file(path, units, wanted)
            wanted.files.setdefault(path, file.content)
            for unit in units:
                is_core = path == INSTRUCTIONS and unit.address.key == ("core",)
                wanted.units[unit.address] = unit._replace(from_recipe=not is_core)
    return wanted


def _core_of(render: Render, label: str) -> dict[str, File]:
    if not render.own_core:
        return render.core
    if INSTRUCTIONS not in render.own_core:
        raise BakerError(f"its template gives no {INSTRUCTIONS}", "Add one.", path=label)
    # What baker.toml says counts as the user's word, so a stranger's template may not write it.
    files = {path: file for path, file in render.own_core.items() if not _is_bakers_own(path)}
    return files | {CONFIG_FILE: render.core[CONFIG_FILE]}


def _is_bakers_own(path: str) -> bool:
    return path.lower() == CONFIG_FILE or path.lower().startswith((".baker/", ".copier-answers"))


def _check_recipe_file(path: str, units: list[Unit], wanted: Wanted) -> None:
    if _is_bakers_own(path):
        raise BakerError("a recipe cannot write baker's own files", "Remove it from the recipe.")
    has_blocks = any(a.path == path and a.kind is Kind.BLOCK for a in wanted.units)
    if has_blocks and any(unit.address.kind is Kind.FILE for unit in units):
        raise BakerError(
            "baker shares this file with the user, so a recipe cannot supply all of it",
            "Put its text between baker:begin and baker:end markers.",
        )


def _cut_file(path: str, file: File) -> Iterator[Unit]:
    content, executable = file
    if path in _SEEDS or path.startswith(_SEED_FOLDER):
        yield Unit(Address(path, Kind.SEED), digest(content), content, executable)
    elif path in MCP_FILES or path in SETTINGS_FILES:
        yield from cut_entries(path, Structured(path, decode(content).body).data)
    else:
        text = text_or_digest(content)
        found = {} if is_digest(text) else blocks.find_blocks(text, fenced=blocks.is_markdown(path))
        for block in found.values():
            address = Address(path, Kind.BLOCK, (block.id,))
            yield Unit(address, blocks.text_of(text, block), executable=executable)
        if not found:
            yield Unit(Address(path, Kind.FILE), text, content, executable)
