"""What git knows about a project's files."""

import os
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from baker.errors import BakerError
from baker.places import GIT_LOCATION_VARIABLES

_LIST_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def start_git(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    environment = {k: v for k, v in os.environ.items() if k not in GIT_LOCATION_VARIABLES}
    try:
        return subprocess.Popen(
            ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise BakerError("git is not installed", "Install git and put it on PATH.") from None


def is_in_repository(folder: Path) -> bool:
    """Whether a repository at or above `folder` would track it."""
    process = start_git(folder, "check-ignore", "--quiet", ".")
    process.communicate()
    return process.returncode == 1


def init_repository(folder: Path) -> None:
    process = start_git(folder, "init", "--quiet")
    _, errors = process.communicate()
    if process.returncode:
        raise BakerError(f"git init failed: {os.fsdecode(errors).strip()}", "Run it yourself.")


class Worktree:
    """The files that a teammate's clone would have. Listing starts at once, in the background."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listing_process = start_git(root, *_LIST_FILES)
        self._has_repository = True
        self._missing_is_ignored: dict[str, bool] = {}

    def shares(self, path: str) -> bool:
        """Whether the file is tracked, or untracked and not ignored."""
        return os.fsencode(path) in self._paths

    def files(self) -> list[str]:
        return sorted(map(os.fsdecode, self._paths - {b""}))

    def shares_below(self, folder: str) -> bool:
        return b"\0%b/" % os.fsencode(folder) in self._listing

    def has_path_ending(self, ending: str) -> bool:
        """Whether some shared file or folder has this path, from the root or from further down."""
        name = os.fsencode(ending)
        forms = (before + name + after for before in (b"\0", b"/") for after in (b"\0", b"/"))
        return any(form in self._listing for form in forms)

    def files_named(self, name: str) -> list[str]:
        """Shared files of that name below the root folder."""
        listing, ending = self._listing, b"/%b\0" % os.fsencode(name)
        found = set()
        offset = listing.find(ending)
        while offset >= 0:
            start = listing.rfind(b"\0", 0, offset) + 1
            found.add(os.fsdecode(listing[start : offset + len(ending) - 1]))
            offset = listing.find(ending, offset + 1)
        return sorted(found)

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that git ignores, or would if they existed."""
        unshared = {path for path in paths if not self.shares(path)}
        known = self._missing_is_ignored
        if unknown := sorted(unshared - known.keys()):
            request = b"".join(b"./%b\0" % os.fsencode(path) for path in unknown)
            reply = self._run(("check-ignore", "--no-index", "-z", "--stdin"), request)
            matches = set(os.fsdecode(reply).split("\0"))
            known.update({path: f"./{path}" in matches for path in unknown})
        return {path for path in unshared if known[path]}

    @cached_property
    def _paths(self) -> set[bytes]:
        return set(self._listing.split(b"\0"))

    @cached_property
    def _listing(self) -> bytes:
        listing, _ = self._listing_process.communicate()
        if self._listing_process.returncode or not (listing or is_in_repository(self.root)):
            self._has_repository = False
            listing = self._run(_LIST_FILES, b"")
        return b"\0" + listing

    def _run(self, arguments: tuple[str, ...], request: bytes) -> bytes:
        if self._has_repository:
            return start_git(self.root, *arguments).communicate(request)[0]
        # With an empty repository lent to it, git reads the ignore files of a plain folder too.
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="baker-") as lent:
            os.mkdir(f"{lent}/objects")
            os.mkdir(f"{lent}/refs")
            Path(lent, "HEAD").write_bytes(b"ref: refs/heads/main\n")
            process = start_git(self.root, f"--git-dir={lent}", "--work-tree=.", *arguments)
            return process.communicate(request)[0]
