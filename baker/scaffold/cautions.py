"""Consequences of a plan that its list of files does not show."""

import os

from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.draft import Draft
from baker.scaffold.lock import LOCK_FILE
from baker.scaffold.mirror import COPIES, source_of


def caution_on_adoption(worktree: Worktree, report: Report) -> None:
    if worktree.ignored([LOCK_FILE]):
        report.warn(f"git ignores {LOCK_FILE}. Teammates need it: commit it with `git add -f`.")
    memory = worktree.root / "memory"
    if worktree.shares_below("memory") and not os.path.exists(memory / "MEMORY.md"):
        report.warn("memory/ already holds other files. Agents' notes will go beside them.")


def caution_on_removals(draft: Draft, report: Report) -> None:
    for change in draft.changes():
        if change.path == ".gitignore" and change.before:
            kept = {line.strip() for line in (change.after or b"").splitlines()}
            rules = [line.strip() for line in change.before.decode().splitlines()]
            if lost := [
                r for r in rules if r and r[0] not in "#!\ufeff" and r.encode() not in kept
            ]:
                report.note(f".gitignore loses baker's rules for {', '.join(lost)}.")
        elif change.path.startswith(COPIES) and change.after is None:
            source = source_of(change.path)
            if change.path.endswith("/SKILL.md") and not os.path.lexists(draft.root / source):
                report.note(f"{change.path} is the last copy, and goes because {source} is gone.")
