"""Run git in a checkout or a worktree."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from baker.errors import BakerError
from baker.places import git_environment
from baker.project.worktree import Worktree


def inherited_variables() -> dict[str, str]:
    """This process's environment, less what would point git at another repository."""
    return git_environment()


def run_git(
    folder: Path, *arguments: str, stdin: str = "", seconds: int | None = None
) -> subprocess.CompletedProcess[str]:
    """git never asks for a password here. The caller checks the exit status."""
    try:
        return subprocess.run(
            ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments],
            env=inherited_variables() | {"GIT_TERMINAL_PROMPT": "0"},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except FileNotFoundError:
        raise BakerError("git is not installed", "Install git and put it on PATH.") from None


def ignored_among(root: Path, paths: Iterable[str]) -> set[str]:
    return Worktree(root).ignored(paths)
