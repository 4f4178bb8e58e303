"""A ticket's own change: what its branch adds to the base and to the work that it was built on."""

import subprocess
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from baker.api.git import inherited_variables
from baker.api.secrets import redact
from baker_oven.branches.git import Git
from baker_oven.branches.history import History

_DIFF_BYTES, _COMMITS_LISTED, _FILES_LISTED = 200_000, 200, 200
# The user's settings for people's diffs would change its form, or run programs.
_DIFF = ("-c", "core.quotePath=false", "diff-tree", "-r", "--find-renames")


class Span(NamedTuple):
    # What the branch would be without the ticket's own commits.
    start: str
    tip: str
    commits: list[dict[str, str]]
    is_empty: bool


def own_span(history: History, key: str, tip: str, blockers: Mapping[str, str]) -> Span:
    """`blockers` are keys with their branches."""
    git, base = history.git, history.base.tip()
    copied = history.copied_work(key, tip, base)
    # A branch from another machine has no record here of what it was built on.
    known = history.foundations(key) or {
        other: [theirs]
        for other in blockers
        if (theirs := history.known_tip(other, blockers[other]))
    }
    others = []
    for other, built_on in known.items():
        # An epic builds on its children, which hold its own commits. Those must not be hidden.
        lent = [c for c in history.foundations(other).get(key, ()) if not git.is_ancestor(c, base)]
        others += [
            commit for commit in built_on if not any(git.is_ancestor(c, commit) for c in lent)
        ]
    limits = ["--ignore-missing", tip, "--not", base, *others, *copied]
    listing = git.must(
        "rev-list", "--boundary", "--no-commit-header", "--format=%m %H %P%x00%s", *limits
    )
    commits, edges = [], []
    for line in filter(None, listing.split("\n")):
        facts, _, subject = line.partition("\0")
        mark, commit, *parents = facts.split()
        if mark == "-":
            edges.append(commit)
        elif len(parents) < 2:
            commits.append({"id": commit, "subject": subject})
    start = _joined(git, edges, base, copied) if edges else tip
    return Span(start, tip, commits[::-1], not commits and git.tree_of(start) == git.tree_of(tip))


def describe(git: Git, span: Span, *, is_bounded: bool) -> dict[str, Any]:
    """A bounded one is also redacted, since it leaves this machine."""
    stat = ("--stat=100", f"--stat-count={_FILES_LISTED}")
    diffstat = git.must(*_DIFF, *stat, span.start, span.tip)
    command = ["git", "-C", str(git.folder), *_DIFF, "--patch", span.start, span.tip]
    with subprocess.Popen(command, env=inherited_variables(), stdout=subprocess.PIPE) as process:
        assert process.stdout
        # A secret that the cut divides would not be found, so more is read than is kept.
        patch = process.stdout.read(2 * _DIFF_BYTES if is_bounded else -1)
        process.kill()
    diff, commits = patch.decode(errors="replace"), span.commits
    is_cut = is_bounded and len(patch) > _DIFF_BYTES
    if is_bounded:
        diff = redact(diff)
        diff = diff[:_DIFF_BYTES].rpartition("\n")[0] + "\n" if is_cut else diff
        commits = [c | {"subject": redact(c["subject"])[:200]} for c in commits[-_COMMITS_LISTED:]]
    return {
        "commit": span.tip,
        "commits": commits,
        "diffstat": diffstat,
        "diff": diff,
        "is_cut": is_cut,
    }


def _joined(git: Git, edges: Sequence[str], base: str, copied: Mapping[str, str]) -> str:
    """One commit with all that the ticket's own commits grew from."""
    if len(edges) == 1:
        return edges[0]
    tips = git.must("merge-base", "--independent", *edges).split()
    joined, *others = sorted(tips, key=lambda commit: not git.is_ancestor(commit, base))
    if taken := [commit for commit, landed in copied.items() if git.is_ancestor(landed, joined)]:
        joined = git.stand_in(f"{joined}^{{tree}}", [joined, *taken])
    for other in others:
        joined = git.stand_in(git.merge_trees(joined, other)[0], [joined, other])
    return joined
