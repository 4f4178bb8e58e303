"""What each ticket's branch was built on, and what of that the base has taken since."""

from pathlib import Path
from typing import Any

from baker_oven.branches.base import FETCH_SECONDS, Base
from baker_oven.branches.git import Git
from baker_oven.records import read_record, write_record

MERGED = "refs/baker/merged/"
_OLDEST_COMMITS_ASKED = 200


class History:
    def __init__(self, root: Path, state: Path, base: str) -> None:
        self.git = Git(root)
        self.base = Base(self.git, base)
        self._records = state / "branches"

    def local_tip(self, branch: str) -> str:
        return self.git.commit_of(f"refs/heads/{branch}")

    def kept_tip(self, key: str) -> str:
        return self.git.commit_of(MERGED + key)

    def known_tip(self, key: str, branch: str) -> str:
        return self.local_tip(branch) or self.kept_tip(key)

    def find(self, branch: str) -> str:
        """Its commit here, or else on a remote. Empty if neither has it."""
        if not self.local_tip(branch):
            self.fetch_branches(branch)
        return self.fetched_tip(branch)

    def fetch_branches(self, pattern: str) -> None:
        for remote in self.git.must("remote").split():
            wanted = f"+refs/heads/{pattern}:refs/remotes/{remote}/{pattern}"
            self.git.run("fetch", "--no-tags", "--", remote, wanted, seconds=FETCH_SECONDS)

    def fetched_tip(self, branch: str) -> str:
        """As `find`, from what has been fetched."""
        listing = (
            "for-each-ref",
            "--count=1",
            "--format=%(objectname)",
            f"refs/remotes/*/{branch}",
        )
        return self.local_tip(branch) or self.git.must(*listing)

    def foundations(self, key: str) -> dict[str, list[str]]:
        """By ticket, the commits of other tickets that this one's branch was built on."""
        return dict(self._read(key).get("foundations", {}))

    def note_foundation(self, key: str, other: str, commit: str) -> None:
        known = self.foundations(key)
        # What the other was built on comes with it. That may be this ticket, if it is an epic.
        for name, commits in (self.foundations(other) | {other: [commit]}).items():
            if name != key:
                known[name] = list(dict.fromkeys([*known.get(name, ()), *commits]))
        self._write(key, foundations=known)

    def landing(self, key: str) -> str:
        """The base's commit that took this ticket's work, if one has."""
        return str(self._read(key).get("landed", ""))

    def keep_merged(self, key: str, tip: str, landed: str) -> None:
        """`landed` is empty for a ticket that had nothing to merge."""
        self._write(key, landed=landed)
        if tip:
            self.git.must("update-ref", MERGED + key, tip)

    def forget_merged(self, key: str) -> None:
        if "landed" in self._read(key):
            write_record(self._records / f"{key}.json", foundations=self.foundations(key))

    def merged_branches(self) -> dict[str, str]:
        """By ticket, the branches that hold nothing but what was merged."""
        listing = ("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/oven", MERGED)
        tips = dict(line.split() for line in self.git.must(*listing).splitlines())
        found = {}
        for branch in (
            ref.removeprefix("refs/heads/") for ref in tips if not ref.startswith(MERGED)
        ):
            key = "-".join(branch.removeprefix("oven/").split("-")[:2])
            if tips.get(MERGED + key) == tips[f"refs/heads/{branch}"] and "landed" in self._read(
                key
            ):
                found[key] = branch
        return found

    def copied_work(self, key: str, tip: str, base: str) -> dict[str, str]:
        """Commits of merged tickets that the branch holds and the base does not, as after a squash.

        Each comes with the base's commit that took its work.
        """
        if not (unmerged := self.git.must("rev-list", "--reverse", tip, f"^{base}").split()):
            return {}
        sharing = [f"--contains={commit}" for commit in unmerged[:_OLDEST_COMMITS_ASKED]]
        listing = ("for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", *sharing, MERGED)
        candidates = [line.split() for line in self.git.must(*listing).splitlines()]
        # A branch that was rebased by hand no longer has the commits that this one was built on.
        for other, commits in self.foundations(key).items():
            candidates += [[other, commit] for commit in commits if commit in unmerged]
        landings = {commit: self.landing(other) for other, commit in candidates if other != key}
        return {commit: landed for commit, landed in landings.items() if landed}

    def base_to_merge(self, key: str, tip: str, base: str) -> str:
        """The base, or a stand-in for it that descends from the work that it took as a copy.

        Without that, git would take the work for new, and bring back what the base has dropped.
        """
        copied = self.copied_work(key, tip, base)
        unseen = [c for c, landed in copied.items() if not self.git.is_ancestor(landed, tip)]
        return self.git.stand_in(f"{base}^{{tree}}", [base, *unseen]) if unseen else base

    def shares_unmerged_work(self, tip: str, other: str, base: str) -> bool:
        shared = self.git.run("merge-base", "--all", tip, other).stdout.split()
        return not all(self.git.is_ancestor(commit, base) for commit in shared)

    def _read(self, key: str) -> dict[str, Any]:
        return read_record(self._records / f"{key}.json")

    def _write(self, key: str, **fields: Any) -> None:
        if (known := self._read(key)) != known | fields:
            write_record(self._records / f"{key}.json", **known | fields)
