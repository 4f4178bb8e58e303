"""What the clients' sandboxes need of this machine and of a worktree."""

import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from baker.api.git import run_git

_PACKAGES = {"bwrap": "bubblewrap"}
_READ_ONLY = ("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev")
# What a commit changes. git's config and hooks stay closed.
_FOR_COMMITS = ("objects", "refs", "logs", "reftable", "worktrees")


def why_unavailable(*helpers: str) -> str | None:
    """`helpers` are the programs that the client needs on Linux, besides bubblewrap."""
    needed = ["sandbox-exec"] if sys.platform == "darwin" else ["bwrap", *helpers]
    if missing := [_PACKAGES.get(name, name) for name in needed if not shutil.which(name)]:
        return f"this machine lacks {' and '.join(missing)}"
    if "bwrap" not in needed:
        return None
    # Containers and some distributions refuse the namespaces that it needs.
    trial = subprocess.run(
        [*_READ_ONLY, "true"], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    return f"bubblewrap fails here ({trial.stderr.strip()[:200]})" if trial.returncode else None


def bubblewrap(writable: Sequence[str], closed: Sequence[str]) -> list[str]:
    """What goes before a command to let it write only there, and in the temporary folders."""
    words = [*_READ_ONLY, "--share-net", "--cap-drop", "ALL"]
    for folder in ("/tmp", tempfile.gettempdir(), *writable):
        words += ["--bind-try", folder, folder]
    for path in closed:
        words += ["--ro-bind-try", path, path]
    return [*words, "--"]


def folders_for_commits(worktree: Path) -> list[str]:
    repository = git_folder(worktree, "--git-common-dir")
    folders = [repository / name for name in _FOR_COMMITS if repository]
    return [str(folder) for folder in folders if folder.is_dir()]


def git_folder(worktree: Path, option: str) -> Path | None:
    """`option` is one of `git rev-parse`. A workspace addon's folder may be no git worktree."""
    answer = run_git(worktree, "rev-parse", option)
    return None if answer.returncode else (worktree / answer.stdout.rstrip("\n")).resolve()


def remove_mount_points(worktree: Path) -> None:
    """A sandbox that is killed leaves empty, read-only files such as .bashrc. None is work."""
    left = [
        path.relative_to(worktree).as_posix()
        for path in (*worktree.glob(".*"), *worktree.glob(".claude/*"))
        if (facts := path.lstat()).st_mode == stat.S_IFREG | 0o444 and not facts.st_size
    ]
    if left:
        # git leaves those that it tracks.
        run_git(worktree, "--literal-pathspecs", "clean", "--force", "-x", "--", *left)
