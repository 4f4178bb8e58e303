"""The state of the working tree, from git, without ever taking its index lock."""

from __future__ import annotations

import os
import time

from baker.continuity.excerpt import one_line
from baker.continuity.pipes import PipeReader
from baker.json_fields import Record
from baker.places import GIT_LOCATION_VARIABLES, folders_up_to_repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILES_KEPT = 40
_DEADLINE_SECONDS = 2.0
# SIGKILL could leave a lock file behind.
_SIGTERM = 15
# --no-optional-locks alone does not keep `git diff` from refreshing the index.
_OPTIONS = (
    "--no-optional-locks --literal-pathspecs -c diff.autoRefreshIndex=false -c core.fsmonitor=false"
)
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_BRANCH_LINE = "# branch.head "
# How many fields precede the path in each kind of line of `git status --porcelain=v2`.
_FIELDS = {"1": 8, "2": 9, "u": 10, "?": 1}


class _Git:
    def __init__(self, root: str) -> None:
        self._command = ["git", "-C", root, *_OPTIONS.split()]
        self._environment = {k: v for k, v in os.environ.items() if k not in GIT_LOCATION_VARIABLES}

    def start(self, arguments: str, *paths: str) -> _Call:
        return _Call([*self._command, *arguments.split(), *paths], self._environment)


class _Call:
    """A command that runs in the background from the moment that this is made."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._output, writer = os.pipe()
        try:
            self._pid = _spawn(command, environment, writer)
        finally:
            os.close(writer)
        self._reader = PipeReader(self._output)
        self.is_complete = False

    def fields(self, deadline: float) -> list[str]:
        """The whole NUL-ended fields that arrived in time."""
        self.is_complete = self._reader.wait(deadline)
        if not self.is_complete:
            os.kill(self._pid, _SIGTERM)
        return self._reader.data.decode(errors="surrogateescape").split("\0")[:-1]


class RepositoryState:
    """git starts at once, and works while the caller reads a transcript."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._git = _Git(root)
        self._top = folders_up_to_repository(root)[-1]
        self._deadline = time.monotonic() + _DEADLINE_SECONDS
        self._calls = []
        if os.path.exists(os.path.join(self._top, ".git")):
            try:
                status = "status --porcelain=v2 --branch --no-ahead-behind -z -unormal -- ."
                log = "log -1 -z --no-show-signature --format=%h%x00%s"
                self._calls = [self._git.start(status), self._git.start(log)]
            except OSError:
                # git is not installed; the other sources still work.
                self._calls = []

    def result(self) -> Record | None:
        if not self._calls:
            return None
        status, log = self._calls
        lines = status.fields(self._deadline)
        if status.is_complete and not lines:
            return None
        heads = (line for line in lines[:4] if line.startswith(_BRANCH_LINE))
        branch = next(heads, "").removeprefix(_BRANCH_LINE)
        count, files = self._changed_files(lines)
        logged = log.fields(self._deadline)
        commit = {"id": logged[0], "subject": one_line(logged[1], 200)} if len(logged) > 1 else None
        self._add_line_counts(files, has_commit=bool(logged))
        for file in files:
            file["path"] = one_line(file["path"], 200)
        return {
            "branch": None if branch in ("", "(detached)") else one_line(branch, 200),
            "commit": commit,
            "operation": self._operation(),
            "changed": count,
            "files": files,
            "complete": status.is_complete,
        }

    def _changed_files(self, lines: list[str]) -> tuple[int, list[Record]]:
        prefix = os.path.join(self._root, "")[len(os.path.join(self._top, "")) :]
        count, files = 0, []
        remaining = iter(lines)
        for line in remaining:
            if (kind := line[:1]) not in _FIELDS:
                continue
            if kind == "2":
                # A rename is followed by the old path.
                next(remaining, None)
            count += 1
            if count <= FILES_KEPT:
                path = line.split(" ", _FIELDS[kind])[-1][len(prefix) :] or "."
                code = "??" if kind == "?" else line[2:4].replace(".", "")
                files.append({"status": code, "path": path, "added": None, "removed": None})
        return count, files

    def _add_line_counts(self, files: list[Record], *, has_commit: bool) -> None:
        """Diff only what status reported: a whole diff would scan a large tree a second time."""
        tracked = {file["path"]: file for file in files if file["status"] != "??"}
        if not tracked or time.monotonic() > self._deadline:
            return
        flags = "--numstat -z --relative --no-renames --no-ext-diff --no-textconv"
        diff = self._git.start(f"diff {flags} {'HEAD' if has_commit else '--cached'} --", *tracked)
        for line in diff.fields(self._deadline):
            added, removed, path = line.split("\t", 2)
            if path in tracked and added.isdecimal():
                tracked[path].update(added=int(added), removed=int(removed))

    def _operation(self) -> str | None:
        folder = os.path.join(self._top, ".git")
        if os.path.isfile(folder):
            with open(folder, errors="replace") as pointer:
                folder = os.path.join(self._top, pointer.readline().removeprefix("gitdir:").strip())
        for marker, operation in _OPERATIONS.items():
            if os.path.exists(os.path.join(folder, marker)):
                return operation
        return None


def came_with_clone(root: str, *paths: str) -> set[str]:
    """The files at or below `paths` that git tracks and that nothing here has changed."""
    try:
        listing = _Git(root).start("ls-files -z -t --cached --modified --", *paths)
    except OSError:
        return set()
    lines = listing.fields(time.monotonic() + _DEADLINE_SECONDS)
    tracked = {line[2:] for line in lines if line.startswith("H ")}
    return tracked - {line[2:] for line in lines if line.startswith("C ")}


def _spawn(command: list[str], environment: dict[str, str], output: int) -> int:
    if not hasattr(os, "posix_spawnp"):
        from subprocess import DEVNULL, Popen

        return Popen(command, env=environment, stdin=DEVNULL, stdout=output, stderr=DEVNULL).pid
    # Importing subprocess would add a third to the hook's time.
    actions: list[Any] = [
        (os.POSIX_SPAWN_DUP2, output, 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    return os.posix_spawnp(command[0], command, environment, file_actions=actions)
