"""A git worktree for each ticket. Nothing here resets, forces or deletes a branch."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from baker.api.git import run_git
from baker_oven.conductor.contract import NeedsPersonError, Ticket

_FETCH_SECONDS = 60


class GitWorktrees:
    def __init__(self, checkout: Path, folder: Path, base: str) -> None:
        self._checkout, self._folder, self._base = checkout, folder, base

    def missing_from_base(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not self._exists(f"{self._base}:{path}")]

    def ensure(self, ticket: Ticket) -> tuple[Path, bool]:
        path = self._folder / ticket.key
        if (path / ".git").exists():
            # It has none in mid-rebase, which the next agent can finish.
            branch = self._git("-C", str(path), "branch", "--show-current").stdout.strip()
            if branch not in ("", ticket.branch):
                raise NeedsPersonError(f"{path} is on {branch}. Switch it to {ticket.branch}.")
            return path, False
        # git still lists one that was deleted by hand. Pruning would touch the user's own too.
        self._git("worktree", "remove", str(path))
        if not self._exists(f"refs/heads/{ticket.branch}"):
            # A ticket that was moved here from another machine has its work on the remote.
            fetched = ticket.state != "qualification" and self._find(ticket.branch)
            self._must("branch", "--no-track", ticket.branch, fetched or self._base)
        added = self._git("worktree", "add", str(path), ticket.branch)
        if added.returncode:
            raise NeedsPersonError(f"Its worktree cannot be made: {added.stderr.strip()}")
        return path, True

    def build_on(self, ticket: Ticket, blocker: Ticket) -> None:
        if not (theirs := self._find(blocker.branch)):
            if not blocker.has_runs:
                return
            raise NeedsPersonError(
                f"Neither this checkout nor its remote has {blocker.branch}. Push it; or, if it is "
                f"merged, remove the blocker {blocker.key}. Then unfreeze this ticket."
            )
        ours = f"refs/heads/{ticket.branch}"
        if self._is_ancestor(theirs, ours):
            return
        if not self._is_ancestor(ours, theirs):
            # Made apart from the worktree, which a conflict therefore leaves as it was.
            merge = self._git("merge-tree", "--write-tree", "--name-only", ours, theirs)
            tree, *conflicts = merge.stdout.partition("\n\n")[0].splitlines() or [""]
            if merge.returncode:
                raise NeedsPersonError(
                    f"{blocker.branch} conflicts with this ticket's branch in "
                    f"{', '.join(conflicts) or merge.stderr.strip()}. Merge it by hand in "
                    f"{self._folder / ticket.key}, then unfreeze this ticket."
                )
            message = f"Merge {blocker.branch}"
            theirs = self._must("commit-tree", tree, "-p", ours, "-p", theirs, "-m", message)
        self._must("-C", str(self._folder / ticket.key), "merge", "--ff-only", theirs)

    def remove(self, key: str) -> bool:
        path = self._folder / key
        # With no branch checked out, only the worktree may know of its commits.
        if path.exists() and self._git("-C", str(path), "symbolic-ref", "-q", "HEAD").returncode:
            return False
        self._git("-c", "status.showUntrackedFiles=normal", "worktree", "remove", str(path))
        return not path.exists()

    def _find(self, branch: str) -> str | None:
        if self._exists(own := f"refs/heads/{branch}"):
            return own
        for remote in self._must("remote").split():
            tracking = f"refs/remotes/{remote}/{branch}"
            self._git("fetch", "--", remote, f"+{own}:{tracking}", seconds=_FETCH_SECONDS)
            if self._exists(tracking):
                return tracking
        return None

    def _exists(self, name: str) -> bool:
        return not self._git("cat-file", "-e", name).returncode

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return not self._git("merge-base", "--is-ancestor", older, newer).returncode

    def _must(self, *arguments: str) -> str:
        if (ended := self._git(*arguments)).returncode:
            raise OSError(f"git failed: {ended.stderr.strip()}")
        return ended.stdout.strip()

    def _git(self, *arguments: str, seconds: int | None = None) -> subprocess.CompletedProcess[str]:
        return run_git(self._checkout, *arguments, seconds=seconds)
