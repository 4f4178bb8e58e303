"""Give a worktree the files that git does not: those in `copy`, and ignored instructions."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from baker.api import BakerError
from baker.api.git import ignored_among
from baker_oven.branches.git import Git
from baker_oven.branches.leftovers import Leftovers

_ALWAYS_WANTED = (".agents", "WORKFLOW.md", "baker.toml")
_INSTRUCTIONS = re.compile(r"(.*/)?(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md")
_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def files_to_copy(root: Path, patterns: Sequence[str]) -> list[str]:
    named = []
    for pattern in patterns:
        # A name such as `app/[id]/.env` is no pattern.
        found = [root / pattern] if (root / pattern).exists() else sorted(root.glob(pattern))
        named += [
            p.relative_to(root).as_posix() for p in found if ".git" not in p.relative_to(root).parts
        ]
    return list(dict.fromkeys([*named, *ignored_instructions(root)]))


def ignored_instructions(root: Path) -> list[str]:
    # Imported here, since it loads much of baker, and only a new worktree needs it.
    from baker.api.instructions import generated_instructions

    if not (root / ".git").exists():
        return []
    ignored = [path.rstrip("/") for path in Git(root).paths(*_IGNORED)]
    found = {p for p in ignored if _INSTRUCTIONS.fullmatch(p) or p.split("/")[0] in _ALWAYS_WANTED}
    # git also lists a folder that merely has nothing but ignored files in it.
    found |= ignored_among(root, generated_instructions(root))
    return sorted(path for path in found if (root / path).exists())


def copy_into(worktree: Path, root: Path, paths: Iterable[str]) -> None:
    """The copies never count as an agent's work, and stay out of its commits."""
    if missing := [each for path in paths for each in _missing(root, worktree, path)]:
        Leftovers(worktree).note_copied(missing)
        copy_plainly(worktree, root, missing)
    _keep_out_of_commits(worktree, Leftovers(worktree).copied())


def copy_plainly(worktree: Path, root: Path, paths: Iterable[str]) -> None:
    """What the worktree has already stays as it is."""
    for path in [each for named in paths for each in _missing(root, worktree, named)]:
        source, target = root / path, worktree / path
        if not target.resolve().is_relative_to(worktree.resolve()):
            raise BakerError(f"{path} is a link that leaves the worktree")
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target)


def _missing(root: Path, worktree: Path, path: str) -> list[str]:
    source, target = root / path, worktree / path
    if not target.exists():
        return [path] if source.exists() else []
    if not (source.is_dir() and target.is_dir()) or source.is_symlink():
        return []
    inside = (f"{path}/{each.name}" for each in source.iterdir() if each.name != ".git")
    return [found for each in inside for found in _missing(root, worktree, each)]


def _keep_out_of_commits(worktree: Path, paths: Sequence[str]) -> None:
    """An agent's own `git add -A` must not take a secret that its branch does not ignore yet."""
    if exposed := sorted(set(paths) - ignored_among(worktree, paths)):
        exclude = Git(worktree).own_file("info/exclude")
        exclude.parent.mkdir(exist_ok=True)
        lines = ["/" + re.sub(r"([*?\[\\ ])", r"\\\1", path) for path in exposed]
        with exclude.open("a", encoding="utf-8") as file:
            file.write("\n".join(["", "# Copied into the oven's worktrees", *lines, ""]))
