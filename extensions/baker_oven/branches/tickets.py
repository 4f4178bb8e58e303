"""A checkout's ticket branches, each with its worktree."""

from pathlib import Path

from baker_oven.branches.history import History
from baker_oven.branches.leftovers import Leftovers
from baker_oven.branches.worktree import Worktree


class Branches(History):
    def __init__(self, root: Path, worktrees: Path, base: str) -> None:
        super().__init__(root, worktrees.parent, base)
        self._worktrees = worktrees
        # What went wrong without stopping the work, until someone reports it.
        self._problems: list[str] = []

    def worktree(self, key: str) -> Worktree:
        return Worktree(self.git.folder, self._worktrees / key)

    def make_worktree(self, key: str, branch: str, *, may_be_pushed: bool) -> None:
        if not self.local_tip(branch):
            # A ticket that was moved here from another machine has its work on the remote.
            start = (may_be_pushed and self.find(branch)) or self.base.tip()
            self.git.must("branch", "--no-track", branch, start)
        self._problems += self.worktree(key).make(branch)

    def remove_worktree(self, key: str) -> bool:
        return self.worktree(key).remove(self._archive(key))

    def undo_side_effects(self, key: str) -> None:
        if (worktree := self.worktree(key)).is_made():
            Leftovers(worktree.path).undo_side_effects(self._archive(key))

    def fetch(self) -> None:
        self._problems += filter(None, [self.base.fetch()])

    def look_upstream(self) -> list[str]:
        """Fetch, for a command. Returns what a person should know of the base."""
        return list(filter(None, [self.base.fetch(), self.base.divergence()]))

    def take_problems(self) -> list[str]:
        problems, self._problems = self._problems, []
        return problems

    def bring_in_base(self, key: str, branch: str) -> list[str]:
        """Returns the files that conflict, and has then changed nothing."""
        return self.worktree(key).merge(*self._base_merge(key, branch))

    def begin_base_merge(self, key: str, branch: str) -> None:
        self.worktree(key).begin_merge(*self._base_merge(key, branch))

    def _base_merge(self, key: str, branch: str) -> tuple[str, str, str]:
        base = self.base.tip()
        stand_in = self.base_to_merge(key, self.local_tip(branch), base)
        return base, f"Merge branch '{self.base.name}' into {branch}", stand_in

    def _archive(self, key: str) -> Path:
        return self._worktrees.parent / "archive" / f"{key}-leftovers"
