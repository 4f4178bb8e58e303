"""Fill a worktree's submodules from the user's own checkout.

Each is a clone of its own. git's way would tie it to the checkout's path, and need the network.
"""

from pathlib import Path

from baker_oven.branches.base import FETCH_SECONDS
from baker_oven.branches.git import NO_HOOKS, Git

_GITLINK = "160000"


def fill_submodules(worktree: Path, checkout: Path) -> list[str]:
    """Each goes to the commit that the branch records. Returns what went wrong."""
    problems = []
    for path, commit in _recorded(worktree).items():
        own, source = Git(worktree / path), checkout / path
        if not (source / ".git").exists():
            # The user's own is empty, as when the base has only just added it.
            update = ("submodule", "update", "--init", "--recursive", "--", path)
            ended = Git(worktree).run(*update, seconds=FETCH_SECONDS)
        else:
            if not (own.folder / ".git").exists():
                _clone(source, own)
            _fetch(own, commit, source)
            ended = own.run(*NO_HOOKS, "checkout", "--quiet", "--detach", commit)
            problems += fill_submodules(own.folder, source)
        if ended.returncode:
            problems.append(f"The submodule {path} is not filled: {' '.join(ended.stderr.split())}")
    return problems


def save_submodule_commits(worktree: Path, checkout: Path) -> bool:
    """Copy commits made in them to the checkout's own. False if some would have no other home."""
    are_safe = True
    for path in _recorded(worktree):
        own, source = Git(worktree / path), checkout / path
        if not (own.folder / ".git").exists():
            continue
        are_safe &= save_submodule_commits(own.folder, source)
        for commit in set(own.must("rev-parse", "HEAD", "--branches").split()):
            if not (source / ".git").exists():
                are_safe &= not own.must("rev-list", "-1", commit, "--not", "--remotes")
            elif not Git(source).commit_of(commit):
                Git(source).must("fetch", str(own.folder), f"{commit}:refs/baker/kept/{commit}")
    return are_safe


def _recorded(worktree: Path) -> dict[str, str]:
    if not (worktree / ".gitmodules").exists():
        return {}
    entries = (line.partition("\t") for line in Git(worktree).paths("ls-files", "--stage", "-z"))
    return {path: facts.split()[1] for facts, _, path in entries if facts.startswith(_GITLINK)}


def _clone(source: Path, own: Git) -> None:
    Git(source).must("clone", "--quiet", "--no-checkout", ".", str(own.folder))
    if address := Git(source).run("remote", "get-url", "origin").stdout.strip():
        own.must("remote", "set-url", "origin", "--", address)


def _fetch(own: Git, commit: str, source: Path) -> None:
    for place in (str(source), "origin"):
        if not own.commit_of(commit):
            own.run("fetch", "--", place, commit, seconds=FETCH_SECONDS)
