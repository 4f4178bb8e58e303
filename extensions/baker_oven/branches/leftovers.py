"""Tell an agent's uncommitted work from what `copy`, hooks and `verify` left in its worktree.

Run as a program, this ends the watch on the working folder.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_IFREG
from typing import Any

from baker_oven.branches.git import Git
from baker_oven.records import read_record, write_record

LEFTOVERS_FILE = "baker-leftovers.json"
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")


class Leftovers:
    def __init__(self, worktree: Path) -> None:
        self._git = Git(worktree)
        # In git's folder, so that it goes with the worktree.
        self._file = self._git.own_file(LEFTOVERS_FILE)

    def note_copied(self, paths: Iterable[str]) -> None:
        """These are never work, even after an edit."""
        self._write(copied=sorted({*self.copied(), *paths}))

    def copied(self) -> list[str]:
        return list(read_record(self._file).get("copied", ()))

    def note_all(self) -> None:
        """For a new worktree, in which nobody has worked."""
        self._write(work_before=[], is_set_up=True)
        self.end_watch()

    def begin_watch(self, *, is_set_up: bool) -> None:
        """Whatever changes from now until `end_watch` is a leftover."""
        self.end_watch()
        self._write(work_before=self.sort()[0], is_set_up=is_set_up)

    def end_watch(self) -> None:
        record = read_record(self._file)
        if (work := record.get("work_before")) is None:
            return
        left = {path: self._fingerprint(path) for path in _changes(self._git).keys() - set(work)}
        new = {path for path in left if left[path] != record.get("left", {}).get(path)}
        earlier = set(record.get("side_effects", ())) & (left.keys() - new)
        side_effects = earlier if record["is_set_up"] else earlier | new
        self._write(left=left, side_effects=sorted(side_effects), work_before=None)

    def undo_side_effects(self, archive: Path) -> None:
        """Restore the tracked files that `verify` or `after_run` rewrote, as a formatter does.

        Otherwise the next `verify` would pass on files that the commit does not have.
        """
        side_effects, statuses = (
            read_record(self._file).get("side_effects", ()),
            _changes(self._git),
        )
        rewritten = [path for path in side_effects if statuses.get(path, "??") != "??"]
        # A person may have made one of these edits while `verify` ran.
        for path in (each for each in rewritten if (self._git.folder / each).is_file()):
            (archive / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._git.folder / path, archive / path)
        if rewritten:
            self.discard(rewritten)

    def sort(self) -> tuple[list[str], list[str]]:
        """The uncommitted work, and the leftovers."""
        record, work, left = read_record(self._file), [], []
        known, copied = record.get("left", {}), set(record.get("copied", ()))
        for path, status in _changes(self._git).items():
            is_no_work = status == "??" and (_is_within(path, copied) or self._is_mount_point(path))
            if is_no_work or (path in known and known[path] == self._fingerprint(path)):
                left.append(path)
            else:
                work.append(path)
        return work, left

    def discard(self, paths: Collection[str]) -> None:
        """Those of them that are leftovers. A hook or `verify` makes them again."""
        statuses = _changes(self._git)
        for path in set(self.sort()[1]) & set(paths):
            if statuses[path] == "??":
                (self._git.folder / path).unlink(missing_ok=True)
            else:
                self._git.must(
                    "--literal-pathspecs", "restore", "--staged", "--worktree", "--", path
                )

    def _is_mount_point(self, name: str) -> bool:
        """A sandbox covers files such as .bashrc with empty, read-only ones."""
        with suppress(OSError):
            facts = (self._git.folder / name).lstat()
            return name.startswith(".") and (facts.st_mode, facts.st_size) == (S_IFREG | 0o444, 0)
        return False

    def _fingerprint(self, name: str) -> str:
        path = self._git.folder / name
        if path.is_symlink():
            return f"link to {os.readlink(path)}"
        if (path / ".git").exists():
            inner = Git(path)
            files = [self._fingerprint(f"{name}/{each}") for each in _changes(inner)]
            return " ".join([inner.commit_of("HEAD"), *files])
        if not path.is_file():
            return "gone"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _write(self, **fields: Any) -> None:
        write_record(self._file, **read_record(self._file) | fields)


def _changes(git: Git) -> dict[str, str]:
    return {line[3:]: line[:2] for line in git.paths(*_STATUS, "--ignore-submodules=none")}


def _is_within(path: str, places: set[str]) -> bool:
    return not places.isdisjoint([path, *(folder.as_posix() for folder in Path(path).parents)])


if __name__ == "__main__":
    Leftovers(Path.cwd()).end_watch()
