"""After a git merge, which branch's lock goes with a unit.

Git joins both branches' bases in the lock, while a person may have settled a conflict in a
generated file by taking one side whole. What the other side brought would then pass for text that
the user deleted or edited back.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from baker.config.project import Config
from baker.errors import BakerError
from baker.formats.text import decode
from baker.places import LOCK_FILE
from baker.project.git import run_git
from baker.project.worktree import Worktree
from baker.sync.lock.format import parse_lock
from baker.sync.lock.lock import Lock, by_address
from baker.sync.lock.locks import History
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind, Wanted

# What shows that an operation is under way, and git's name for the commit that it brings in.
_UNDER_WAY = {
    "MERGE_HEAD": "MERGE_HEAD",
    "CHERRY_PICK_HEAD": "CHERRY_PICK_HEAD",
    "rebase-merge": "REBASE_HEAD",
    "rebase-apply": "REBASE_HEAD",
}
_EARLIER_LOCKS = 5


class GitMerge(NamedTuple):
    # The lock of each side, by its commit.
    sides: Mapping[str, Lock]
    # The merge's own commit. None while the merge is under way.
    result: str | None

    def history(
        self, address: Address, current: str | None, text_at: Callable[[str], str | None]
    ) -> History | None:
        """None if the merge does not explain `current`. `text_at` reads the unit at a commit."""
        if self.result and text_at(self.result) != current:
            return None
        alike = [lock for commit, lock in self.sides.items() if text_at(commit) == current]
        bases = tuple(base for lock in alike for base in lock.bases.get(address, ()))
        was_deleted_before = current is None and bases
        return History(bases, bool(bases)) if len(alike) == 1 or was_deleted_before else None


def find_merge(worktree: Worktree, paths: Iterable[str]) -> GitMerge | None:
    """The merge that is under way, or the one that last changed the lock or these files."""
    if not worktree.is_tracked:
        return None
    root, result = worktree.root, None
    reply = run_git(root, "rev-parse", "--git-dir", "--verify", "--quiet", "HEAD", answers=(0, 1))
    folder_name, *head = os.fsdecode(reply).splitlines()
    if not head:
        return None
    git_folder = root / folder_name
    incoming = (commit for sign, commit in _UNDER_WAY.items() if (git_folder / sign).exists())
    commits = ["HEAD", *dict.fromkeys(incoming)]
    if len(commits) == 1:
        question = ("rev-list", "-1", "--first-parent", "HEAD", "--", LOCK_FILE)
        result = run_git(root, "--literal-pathspecs", *question, *paths).decode().strip()
        commits = run_git(root, "rev-parse", f"{result}^@").decode().split() if result else []
    sides = _locks_at(commits, worktree) if len(commits) == 2 else {}
    return GitMerge(sides, result) if len(sides) == 2 else None


def doubt_joined_servers(setup: Setup, config: Config, wanted: Wanted) -> Setup:
    """A rebase or a squash leaves no merge to look at, but the lock itself shows it.

    If the servers in baker.toml have changed since the lock was written, and yet it has them all,
    then git put it together from two. A file may then lack a server, or have an earlier version.
    """
    lock, worktree = setup.locks.committed, setup.draft.worktree
    if dict(lock.settings).get("mcp") == dict(config.digests())["mcp"] or not worktree:
        return setup
    servers = {a: unit.text for a, unit in wanted.units.items() if a.kind is Kind.SERVER}
    locked = [base for base in lock.all_bases() if base.address.kind is Kind.SERVER]
    is_joined = (
        {server.name for server in config.servers} <= {address.key[-1] for address in servers}
        and {base.address for base in locked} == servers.keys()
        and {(base.address, base.text) for base in locked} >= servers.items()
    )
    if not (servers and is_joined and worktree.is_tracked):
        return setup
    question = ("rev-list", f"-{_EARLIER_LOCKS}", "HEAD", "--", LOCK_FILE)
    commits = run_git(worktree.root, *question, answers=(0, 128)).decode().split()
    earlier = (base for old in _locks_at(commits, worktree).values() for base in old.all_bases())
    bases = by_address([*lock.all_bases(), *(base for base in earlier if base.address in servers)])
    doubtful = lock.maybe_unwritten.union(servers)
    return setup.with_lock(lock._replace(bases=bases, maybe_unwritten=doubtful))


def _locks_at(commits: Iterable[str], worktree: Worktree) -> dict[str, Lock]:
    locks = {}
    for commit in commits:
        with suppress(BakerError):
            if content := worktree.content_at(commit, LOCK_FILE):
                locks[commit] = parse_lock(decode(content).body)
    return locks
