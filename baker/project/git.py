"""Run git in a project. A git that fails is an error, and never counts as an answer."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from baker.errors import MachineError
from baker.places import folders_up_to_repository, git_environment

Process = subprocess.Popen[bytes]


def start_git(folder: Path, *arguments: str) -> Process:
    """It never asks for a password."""
    try:
        return subprocess.Popen(
            ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments],
            env=git_environment() | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise MachineError("git is not installed", "Install git and put it on PATH.") from None


def output_of(process: Process, given: bytes = b"", answers: Collection[int] = (0,)) -> bytes:
    """`answers` are the exit codes that do not mean a failure."""
    output, errors = process.communicate(given)
    if process.returncode not in answers:
        # Git's own words hold the remedy, such as the command that marks a folder as safe.
        words = " ".join(os.fsdecode(errors).removeprefix("fatal: ").split())
        raise MachineError(
            "git failed here, so baker cannot tell which files are shared and which are private",
            f"Mend that first. git says: {words or f'exit code {process.returncode}'}",
        )
    return output


def run_git(
    folder: Path, *arguments: str, given: bytes = b"", answers: Collection[int] = (0,)
) -> bytes:
    return output_of(start_git(folder, *arguments), given, answers)


def has_repository(folder: Path) -> bool:
    """Whether git would find a .git from here. It may still refuse what it finds."""
    folders = folders_up_to_repository(str(folder))
    marker = Path(folders[-1], ".git")
    if not marker.exists():
        return False
    ceilings = filter(None, os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep))
    stops_early = not set(folders[1:]).isdisjoint(map(os.path.realpath, ceilings))
    if not os.environ.get("GIT_DISCOVERY_ACROSS_FILESYSTEM"):
        stops_early |= marker.parent.stat().st_dev != folder.stat().st_dev
    if stops_early:
        return False
    # Some agents' sandboxes leave an empty .git behind, and git looks past it.
    if marker.is_dir() and not any(marker.iterdir()):
        return marker.parent != marker.parent.parent and has_repository(marker.parent.parent)
    return True


def is_in_repository(folder: Path) -> bool:
    """Whether a repository at or above `folder` would track it."""
    return has_repository(folder) and not run_git(folder, "check-ignore", ".", answers=(0, 1))


def init_repository(folder: Path) -> None:
    run_git(folder, "init", "--quiet")
