"""A git worktree for each ticket."""

from collections.abc import Sequence
from pathlib import Path

from baker.api.git import ignored_among
from baker_oven.branches.git import GitError
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.contract import NeedsPersonError, Ticket


class GitWorktrees:
    def __init__(self, checkout: Path, folder: Path, base: str) -> None:
        self._checkout = checkout
        # With this, the conductor also checks commits, keeps up with the base, and merges.
        self.branches = Branches(checkout, folder, base)

    def missing_from_base(self, paths: Sequence[str]) -> list[str]:
        git = self.branches.git
        try:
            base = self.branches.base.tip()
        except GitError:
            return list(paths)
        missing = [path for path in paths if git.run("cat-file", "-e", f"{base}:{path}").returncode]
        # Those that git ignores are copied into each worktree.
        copied = ignored_among(self._checkout, missing)
        return [
            path for path in missing if not (path in copied and (self._checkout / path).exists())
        ]

    def ensure(self, ticket: Ticket) -> tuple[Path, bool]:
        worktree = self.branches.worktree(ticket.key)
        try:
            if is_new := not worktree.is_made():
                may_be_pushed = ticket.state != "qualification"
                self.branches.make_worktree(ticket.key, ticket.branch, may_be_pushed=may_be_pushed)
            branch = worktree.branch()
        except GitError as error:
            raise NeedsPersonError(f"Its worktree cannot be made: {error}") from None
        # It has none in mid-rebase, which the next agent can finish.
        if branch not in ("", ticket.branch):
            raise NeedsPersonError(f"{worktree.path} is on {branch}. Switch it to {ticket.branch}.")
        return worktree.path, is_new

    def build_on(self, ticket: Ticket, blocker: Ticket) -> None:
        try:
            if blocker.is_merged:
                self._build_on_base(ticket, blocker)
            elif theirs := self.branches.find(blocker.branch):
                self._build_on_commit(ticket, blocker, theirs)
            elif blocker.state == "done" and blocker.has_runs and blocker.verdict != "empty":
                raise NeedsPersonError(
                    f"Neither this checkout nor its remote has {blocker.branch}. Push it; or, if "
                    f"it is merged, run `baker oven merge --mark {blocker.key}`. Then unfreeze "
                    "this ticket."
                )
        except GitError as error:
            raise NeedsPersonError(
                f"The work of {blocker.key} cannot be brought in: {error}"
            ) from None

    def remove(self, key: str) -> bool:
        try:
            return self.branches.remove_worktree(key)
        except GitError:
            return False

    def _build_on_base(self, ticket: Ticket, blocker: Ticket) -> None:
        branches, landed = self.branches, blocker.merged_commit
        if landed and not branches.git.commit_of(landed):
            raise NeedsPersonError(
                f"{blocker.key} was merged on another machine, and {branches.base.name} here lacks "
                "that. Push it there, then unfreeze this ticket."
            )
        if landed and not branches.git.is_ancestor(landed, f"refs/heads/{ticket.branch}"):
            # The check after `working` has an agent resolve any conflict.
            branches.bring_in_base(ticket.key, ticket.branch)

    def _build_on_commit(self, ticket: Ticket, blocker: Ticket, theirs: str) -> None:
        branches, worktree = self.branches, self.branches.worktree(ticket.key)
        branches.note_foundation(ticket.key, blocker.key, theirs)
        if not (conflicts := worktree.merge(theirs, f"Merge branch '{blocker.branch}'")):
            return
        if branches.git.is_ancestor(branches.local_tip(ticket.branch), branches.base.tip()):
            # It is the base that has moved away from the blocker.
            worktree.restart_from(theirs)
            return
        raise NeedsPersonError(
            f"{blocker.branch} conflicts with this ticket's branch in {', '.join(conflicts)}. "
            f"Merge it by hand in {worktree.path}, then unfreeze this ticket."
        )
