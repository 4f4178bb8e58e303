"""Run a recipe's installer, which makes the stack's own files before baker adds its."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from baker.errors import BakerError
from baker.project.paths import resolve_inside
from baker.recipes.recipe import Recipe

_NAME = r"\{\{\s*\.?[Nn]ame\s*\}\}"


class Step(NamedTuple):
    arguments: list[str]
    # Then it runs in the parent folder, and makes the project's.
    makes_folder: bool


class Installer(NamedTuple):
    # As the recipe has them.
    commands: tuple[str, ...]
    steps: list[Step]
    # Starting files, for a stack whose own tool writes none.
    files: dict[str, str]


def installers_of(recipe: Recipe, name: str) -> list[Installer]:
    files = recipe.table.table("install").string_map("files")
    return [
        Installer(commands, [_step(recipe, command, name) for command in commands], files)
        for commands in recipe.installers
    ]


def choose_installer(recipe: Recipe, name: str) -> Installer | None:
    """The first whose program is installed."""
    from plumbum import local

    candidates = installers_of(recipe, name)
    programs = [candidate.steps[0].arguments[0] for candidate in candidates]
    for candidate, program in zip(candidates, programs, strict=True):
        if program in local:
            return candidate
    if not candidates:
        return None
    raise BakerError(
        f"the recipe '{recipe.name}' needs {' or '.join(programs)}, which is not installed",
        "Install it, or pass --bare to get only baker's files.",
    )


def run_installer(installer: Installer, folder: Path, announce: Callable[[str], None]) -> None:
    from plumbum import RETCODE, CommandNotFound, local

    for (program, *rest), makes_folder in installer.steps:
        place = folder.parent if makes_folder else folder
        place.mkdir(parents=True, exist_ok=True)
        announce(shlex.join([program, *rest]))
        try:
            with local.cwd(place):
                status = local[program][rest] & RETCODE(FG=True)
        except CommandNotFound:
            raise BakerError(f"{program} is not installed", "Install it and try again.") from None
        if status or not folder.is_dir():
            cause = f"failed with exit code {status}" if status else f"made no folder {folder.name}"
            remedy = "Fix the cause and try again."
            if folder.is_dir() and any(folder.iterdir()):
                remedy = f"Remove {folder.name} and try again, or run `baker init` in it."
            raise BakerError(f"{program} {cause}, so baker added nothing", remedy)
    for path, text in installer.files.items():
        if not (target := resolve_inside(folder, path)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(text.encode())


def _step(recipe: Recipe, command: str, name: str) -> Step:
    """Split first and fill in the name afterwards, so that it stays one argument."""
    install = recipe.table.table("install")
    try:
        words = shlex.split(re.sub(_NAME, "{{name}}", command))
    except ValueError as error:
        raise install.error("run", f"cannot read the command: {error}", "Fix its quotes.") from None
    if not words or {"&&", "||", "|", ";", ">"} & set(words):
        remedy = 'baker runs no shell. Write several steps as run = [["first", "second"]].'
        raise install.error("run", "this is not a single command", remedy)
    makes_folder = bool(re.search(_NAME, command)) and not install.flag("inside")
    return Step([word.replace("{{name}}", name) for word in words], makes_folder)
