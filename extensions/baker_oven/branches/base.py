"""The base branch: where it is, and moving it forward."""

import subprocess
import tempfile
import time
from pathlib import Path

from baker.api.git import inherited_variables
from baker_oven.branches.git import Git, GitError

FETCH_SECONDS = 60
_SECONDS_AFTER_FAILURE = 300


class Base:
    def __init__(self, git: Git, name: str) -> None:
        self._git, self.name, self.ref = git, name, f"refs/heads/{name}"
        self._next_fetch = 0.0

    def tip(self) -> str:
        """Its upstream's, when the local branch is only behind that."""
        local, upstream, _, _ = self._describe()
        if not (local := local or self._git.commit_of(self.name)):
            raise GitError(f"there is no branch {self.name}", "Correct `base` in baker.toml.")
        ahead = upstream and self._git.commit_of(upstream)
        return ahead if ahead and self._git.is_ancestor(local, ahead) else local

    def divergence(self) -> str:
        """A warning, if it and its upstream each have commits that the other lacks."""
        local, upstream, _, _ = self._describe()
        if not (theirs := upstream and self._git.commit_of(upstream)):
            return ""
        if self._git.is_ancestor(local, theirs) or self._git.is_ancestor(theirs, local):
            return ""
        name = upstream.removeprefix("refs/remotes/")
        return (
            f"{self.name} and {name} have diverged, so tickets do not get what is new on {name}. "
            f"Merge that into {self.name}, and push."
        )

    def fetch(self) -> str:
        """Returns what went wrong, if anything. Work goes on without the network."""
        _, upstream, remote, theirs = self._describe()
        if not upstream or remote == "." or time.monotonic() < self._next_fetch:
            return ""
        quietly = ("--no-tags", "--no-write-fetch-head", "--no-auto-maintenance")
        wanted = f"+{theirs}:{upstream}"
        ended = self._git.run("fetch", *quietly, "--", remote, wanted, seconds=FETCH_SECONDS)
        if not ended.returncode:
            return ""
        self._next_fetch = time.monotonic() + _SECONDS_AFTER_FAILURE
        return f"{self.name} could not be fetched from {remote}: {' '.join(ended.stderr.split())}"

    def advance(self, commit: str) -> None:
        """Only ever a fast-forward. If git refuses, nothing has moved."""
        if not (folder := self._checked_out_in()):
            # Unlike update-ref, this refuses a branch that is being rebased.
            quietly = ("--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance")
            self._git.must("fetch", *quietly, ".", f"{commit}:{self.ref}")
            return
        careful = ("--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
        command = ["git", "-C", folder, "merge", "--ff-only", "--no-squash", *careful, commit]
        # In its own session it finishes even if baker is killed, so no checkout is half moved.
        with tempfile.TemporaryFile("w+", errors="replace") as words:
            status = subprocess.Popen(
                command,
                env=inherited_variables(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=words,
                start_new_session=True,
            ).wait()
            words.seek(0)
            if status:
                raise GitError(f"git will not move {self.name} in {folder}: {words.read().strip()}")

    def _checked_out_in(self) -> str:
        for entry in self._git.must("worktree", "list", "--porcelain", "-z").split("\0\0"):
            first, *facts = entry.split("\0")
            folder = first.removeprefix("worktree ")
            if f"branch {self.ref}" in facts and Path(folder).is_dir():
                return folder
        return ""

    def _describe(self) -> list[str]:
        """Its commit, its upstream's ref here, that remote, and the branch's ref there."""
        fields = "%(refname) %(objectname) %(upstream) %(upstream:remotename) %(upstream:remoteref)"
        for line in self._git.must("for-each-ref", f"--format={fields}", self.ref).splitlines():
            ref, *facts = line.split(" ")
            if ref == self.ref:
                return facts
        return ["", "", "", ""]
