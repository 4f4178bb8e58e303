"""The files that a plan is being made for: a project's, or those in the user's home."""

from typing import NamedTuple

from baker.changes.draft import Draft
from baker.project.worktree import Worktree
from baker.report import Report
from baker.sync.lock.lock import Lock
from baker.sync.lock.locks import Locks, read_locks


class Setup(NamedTuple):
    """Each step of planning returns a new value. Only the draft and the report accumulate."""

    draft: Draft
    locks: Locks
    report: Report

    def with_lock(self, committed: Lock) -> "Setup":
        return self._replace(locks=self.locks._replace(committed=committed))


def open_project(worktree: Worktree) -> Setup:
    worktree.require_listing()
    draft = Draft(worktree.root, worktree)
    return Setup(draft, read_locks(draft), Report())
