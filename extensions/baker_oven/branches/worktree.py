"""One worktree: make it, merge into it, commit in it and remove it."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil

from baker.api import BakerError
from baker_oven.branches.git import NO_HOOKS, Git
from baker_oven.branches.leftovers import LEFTOVERS_FILE, Leftovers
from baker_oven.branches.submodules import fill_submodules, save_submodule_commits
from baker_oven.records import read_record, write_record

_HOOK_SECONDS, _COMMIT_SECONDS = 300, 120
_UNFINISHED = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
# Only those of the oven's own merges, which name a commit. A document may show others.
_CONFLICT_MARKS = re.compile(rb"^>{7} [0-9a-f]{40}", re.MULTILINE)
_CONFLICTED, _HALF_MADE = "baker-conflicts.json", "baker-half-made"
_FROM_LIST = ("--pathspec-from-file=-", "--pathspec-file-nul")
# The user's settings for their own merges would stash an agent's work, or refuse the base.
_MERGE = (*NO_HOOKS, "merge", "--no-autostash", "--no-verify-signatures", "--no-squash")


class Worktree:
    def __init__(self, checkout: Path, path: Path) -> None:
        self._checkout, self.path = Git(checkout), path
        self.git = Git(path)

    def is_made(self) -> bool:
        """git writes the index last, so one with none was cut off while it was checked out."""
        self._wait_for_checkout()
        return self._is_registered() and self._own_file(_HALF_MADE) is None

    def make(self, *start: str) -> list[str]:
        """`start` is a branch, or --detach and a commit. Returns what went wrong but can wait."""
        if not (self.path / ".git").exists():
            # git still lists one that was deleted by hand. Pruning would touch the user's own too.
            self._checkout.run("worktree", "remove", "--force", "--force", str(self.path))
            self._checkout.must("worktree", "add", "--no-checkout", str(self.path), *start)
        half_made = self.git.own_file(_HALF_MADE)
        half_made.touch()
        self.git.own_file("index.lock").unlink(missing_ok=True)
        self._checkout.run("worktree", "unlock", str(self.path))
        self.git.must("reset", "--hard", "--quiet", "--no-recurse-submodules")
        problems = fill_submodules(self.path, self._checkout.folder)
        head = self.git.commit_of("HEAD")
        failure = self.git.run_hook(
            "post-checkout", "0" * len(head), head, "1", seconds=_HOOK_SECONDS
        )
        Leftovers(self.path).note_all()
        half_made.unlink()
        return [*problems, failure] if failure else problems

    def branch(self) -> str:
        return self.git.must("branch", "--show-current")

    def unfinished(self) -> str:
        """The word for a merge or a rebase that is in progress, or nothing."""
        return next((word for name, word in _UNFINISHED.items() if self._own_file(name)), "")

    def uncommitted(self) -> list[str]:
        return Leftovers(self.path).sort()[0]

    def conflicts(self) -> list[str]:
        return self.git.paths("diff", "--name-only", "--diff-filter=U", "-z")

    def unresolved(self) -> list[str]:
        """The files that conflicted in the last merge, and still have git's markers."""
        paths = {*self.conflicts(), *read_record(self.git.own_file(_CONFLICTED)).get("paths", ())}
        files = {name: self.path / name for name in sorted(paths)}
        return [
            n for n, f in files.items() if f.is_file() and _CONFLICT_MARKS.search(f.read_bytes())
        ]

    def merge(self, commit: str, message: str, stand_in: str = "") -> list[str]:
        """Returns the files that conflict, and has then changed nothing."""
        head, target = self.git.commit_of("HEAD"), commit
        if self.git.is_ancestor(stand_in or commit, head):
            return []
        if not self.git.is_ancestor(head, commit):
            tree, conflicts = self.git.merge_trees(head, stand_in or commit)
            if conflicts:
                return conflicts
            if self.git.is_ancestor(commit, head) and tree == self.git.tree_of(head):
                return []
            target = self.git.commit(tree, [head, commit], message)
        self._make_way(f"{head}..{target}")
        self.git.must(*_MERGE, "--ff-only", target)
        fill_submodules(self.path, self._checkout.folder)
        return []

    def begin_merge(self, commit: str, message: str, stand_in: str = "") -> None:
        """Leave it for an agent to finish."""
        if self.unfinished() or self.git.is_ancestor(stand_in or commit, "HEAD"):
            return
        self._make_way(f"HEAD...{commit}")
        ended = self.git.run(*_MERGE, "--no-ff", "--no-commit", stand_in or commit)
        if not self.unfinished():
            raise BakerError(f"git cannot begin the merge: {ended.stderr.strip()}")
        write_record(self.git.own_file(_CONFLICTED), paths=self.conflicts())
        self.git.own_file("MERGE_HEAD").write_text(f"{commit}\n")
        self.git.own_file("MERGE_MSG").write_text(f"{message}\n", "utf-8")
        fill_submodules(self.path, self._checkout.folder)

    def restart_from(self, commit: str) -> None:
        """For a branch that has no commits of its own."""
        self._make_way(f"HEAD..{commit}")
        self.git.must("reset", "--keep", commit)
        fill_submodules(self.path, self._checkout.folder)

    def commit_work(self, message: str) -> str:
        """All but the leftovers. Returns git's account of it."""
        if marked := self.unresolved():
            raise BakerError(f"conflict markers are still in {', '.join(marked)}", "Resolve them.")
        # One that is staged and gone would match no pathspec.
        staged_gone = self.git.paths(
            "diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z"
        )
        if work := [
            p for p in self.uncommitted() if p not in staged_gone or (self.path / p).exists()
        ]:
            adding = ("--literal-pathspecs", "add", "--all", "--force", *_FROM_LIST)
            self.git.must(*NO_HOOKS, *adding, stdin="\0".join(work))
        return self.git.must(
            *NO_HOOKS, "commit", "--file=-", stdin=message, seconds=_COMMIT_SECONDS
        )

    def remove(self, archive: Path) -> bool:
        """Returns False, and keeps it, if any work would be lost. Leftovers go to `archive`."""
        if (self.path / ".git").exists() and self.is_made():
            leftovers = Leftovers(self.path)
            work, left = leftovers.sort()
            # With no branch checked out, only the worktree may know of its commits.
            if work or self.unfinished() or not self.branch() or self._own_file("locked"):
                return False
            if not self.save_submodule_commits():
                return False
            # A person may have made one of them while a hook ran.
            for path in set(left) - set(leftovers.copied()):
                if (self.path / path).exists():
                    (archive / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(self.path / path, archive / path)
        self.destroy()
        return not self.path.exists()

    def destroy(self) -> None:
        self._checkout.run("worktree", "remove", "--force", "--force", str(self.path))

    def save_submodule_commits(self) -> bool:
        return save_submodule_commits(self.path, self._checkout.folder)

    def _make_way(self, span: str) -> None:
        Leftovers(self.path).discard(
            self.git.paths("diff", "--name-only", "--no-renames", "-z", span)
        )

    def _is_registered(self) -> bool:
        if not (self.path / ".git").exists():
            return False
        return bool(self._own_file("index") or self._own_file(LEFTOVERS_FILE))

    def _own_file(self, name: str) -> Path | None:
        path = self.git.own_file(name)
        return path if path.exists() else None

    def _wait_for_checkout(self) -> None:
        """The git of a conductor that was killed may still be at it."""
        while (self.path / ".git").exists() and not self._own_file("index") and self._has_git():
            time.sleep(0.2)

    def _has_git(self) -> bool:
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.name() == "git" and self.path.samefile(process.cwd()):
                    return True
        return False
