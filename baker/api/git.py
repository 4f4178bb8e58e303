"""Run git in a checkout or a worktree."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from baker.places import git_environment
from baker.project.git import start_git
from baker.project.worktree import Worktree


def inherited_variables() -> dict[str, str]:
    """This process's environment, less what would point git at another repository."""
    return git_environment()


def run_git(
    folder: Path,
    *arguments: str,
    stdin: str = "",
    seconds: int | None = None,
    errors: str = "replace",
) -> subprocess.CompletedProcess[str]:
    """git never asks for a password here. The caller checks the exit status."""
    with start_git(folder, *arguments) as process:
        try:
            streams = process.communicate(stdin.encode(errors=errors), seconds)
        finally:
            process.kill()
    output, complaints = (stream.decode(errors=errors) for stream in streams)
    return subprocess.CompletedProcess(arguments, process.returncode, output, complaints)


def ignored_among(root: Path, paths: Iterable[str]) -> set[str]:
    return Worktree(root).ignored(paths)
