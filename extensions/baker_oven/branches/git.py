"""git's plumbing, in one folder."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from baker.api import BakerError
from baker.api.git import run_git

# Hooks may be files that an agent has edited, and would run outside its sandbox.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
# A signing program may wait for a passphrase that nobody is there to type.
_SIGNING_SECONDS = 120
_STAND_IN_AUTHOR = ("-c", "user.name=baker", "-c", "user.email=baker@localhost")


class GitError(BakerError):
    """git refused, in the words of this message."""


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(
        self, *arguments: str, stdin: str = "", seconds: int | None = None
    ) -> subprocess.CompletedProcess[str]:
        # A list of files must name them exactly, even where a name is not UTF-8.
        errors = "surrogateescape" if {"-z", "--pathspec-file-nul"} & set(arguments) else "replace"
        try:
            return run_git(self.folder, *arguments, stdin=stdin, seconds=seconds, errors=errors)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(arguments, 1, "", f"no answer in {seconds} seconds")

    def must(self, *arguments: str, stdin: str = "", seconds: int | None = None) -> str:
        if (ended := self.run(*arguments, stdin=stdin, seconds=seconds)).returncode:
            raise GitError(f"git failed: {(ended.stderr or ended.stdout).strip()}")
        return ended.stdout.removesuffix("\n")

    def paths(self, *arguments: str) -> list[str]:
        """For a command that is given -z."""
        return list(filter(None, self.must(*arguments).split("\0")))

    def commit_of(self, name: str) -> str:
        """Empty if there is none."""
        return self.run("rev-parse", "-q", "--verify", f"{name}^{{commit}}").stdout.strip()

    def tree_of(self, commit: str) -> str:
        return self.must("rev-parse", f"{commit}^{{tree}}")

    def own_file(self, name: str) -> Path:
        """In git's own folder."""
        return self.folder / self.must("rev-parse", "--git-path", name)

    def is_on(self, setting: str) -> bool:
        return self.run("config", "--type=bool", setting).stdout.strip() == "true"

    def is_ancestor(self, older: str, newer: str) -> bool:
        return (
            older == newer or not self.run("merge-base", "--is-ancestor", older, newer).returncode
        )

    def merge_trees(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree and the files that conflict. No worktree is touched."""
        ended = self.run("merge-tree", "--write-tree", "--name-only", "-z", ours, theirs)
        if ended.returncode > 1 or not ended.stdout:
            raise GitError(f"git cannot merge: {ended.stderr.strip()}")
        tree, *conflicts = filter(None, ended.stdout.partition("\0\0")[0].split("\0"))
        return tree, conflicts or (["a renamed folder"] if ended.returncode else [])

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """As the user, and signed if their commits are. `commit-tree` does not look for itself."""
        signing = ["--gpg-sign"] if self.is_on("commit.gpgSign") else []
        arguments = ["commit-tree", tree, *signing, *_as_parents(parents)]
        return self.must(*arguments, stdin=f"{message.strip()}\n", seconds=_SIGNING_SECONDS)

    def stand_in(self, tree: str, parents: Sequence[str]) -> str:
        """A commit to calculate with, which no branch will hold."""
        return self.must(*_STAND_IN_AUTHOR, "commit-tree", tree, *_as_parents(parents), "-m", "-")

    def run_hook(self, name: str, *arguments: str, seconds: int | None = None) -> str:
        """A sentence and the hook's last output, or nothing if it did not fail."""
        ended = self.run("hook", "run", "--ignore-missing", name, "--", *arguments, seconds=seconds)
        output = (ended.stdout + ended.stderr).strip()[-1500:]
        return (
            f"{name} exited with {ended.returncode}.\n{output}".strip() if ended.returncode else ""
        )


def _as_parents(commits: Sequence[str]) -> list[str]:
    return [word for commit in dict.fromkeys(commits) for word in ("-p", commit)]
