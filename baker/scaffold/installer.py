"""Run a recipe's installer, which makes the stack's own files before baker adds its."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from baker.errors import BakerError
from baker.scaffold.recipes.recipe import Recipe

_NAME = r"\{\{\s*\.?[Nn]ame\s*\}\}"


class Installer(NamedTuple):
    # As the recipe has it.
    command: str
    arguments: list[str]


def choose_installer(recipe: Recipe, name: str) -> Installer | None:
    """The first of the recipe's commands whose program is installed."""
    candidates = [Installer(run, _arguments(recipe, run, name)) for run in recipe.installers]
    for candidate in candidates:
        if shutil.which(candidate.arguments[0]):
            return candidate
    if not candidates:
        return None
    programs = " or ".join(candidate.arguments[0] for candidate in candidates)
    raise BakerError(
        f"the recipe '{recipe.name}' needs {programs}, which is not installed",
        "Install it, or pass --bare to get only baker's files.",
    )


def run_installer(installer: Installer, folder: Path) -> None:
    """A command that takes the name makes the folder; any other runs inside it."""
    program, *rest = installer.arguments
    place = folder.parent if re.search(_NAME, installer.command) else folder
    place.mkdir(parents=True, exist_ok=True)
    status = subprocess.run([shutil.which(program) or program, *rest], cwd=place).returncode
    if status == 0 and folder.is_dir():
        return
    cause = f"failed with exit code {status}" if status else f"made no folder {folder.name}"
    has_leftovers = folder.is_dir() and any(folder.iterdir())
    remedy = (
        f"Remove {folder.name} and try again, or run `baker init` in it." if has_leftovers else ""
    )
    raise BakerError(
        f"{program} {cause}, so baker added nothing", remedy or "Fix the cause and try again."
    )


def _arguments(recipe: Recipe, command: str, name: str) -> list[str]:
    """Split first and fill in the name afterwards, so that it stays one argument."""
    install = recipe.table.table("install")
    try:
        words = shlex.split(re.sub(_NAME, "{{name}}", command))
    except ValueError as error:
        raise install.error("run", f"cannot read the command: {error}", "Fix its quotes.") from None
    if not words or {"&&", "||", "|", ";", ">"} & set(words):
        remedy = "Give one command. baker runs no shell, so put several steps in a script."
        raise install.error("run", "this is not a single command", remedy)
    return [word.replace("{{name}}", name) for word in words]
