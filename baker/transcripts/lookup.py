"""Look for a project's sessions in one account, without trusting what its folders hold."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator

from baker.json_fields import parse, string
from baker.transcripts.files import UnreadableError, first_bytes
from baker.transcripts.session import Session, is_inside

_CWD_FIELD = rb'"cwd": ?"[^"\\]*(?:\\.[^"\\]*)*"'


class Depth:
    """How much of a transcript's end is read, in bytes."""

    def __init__(self, in_full: int, skimmed: int) -> None:
        self.in_full = in_full
        # Searched only for what the user said, since one turn can fill megabytes.
        self.skimmed = skimmed


# Hooks read the first, and a handoff the second.
QUICK = Depth(192 * 1024, 3 * 1024 * 1024)
THOROUGH = Depth(640 * 1024, 7 * 1024 * 1024)


class Lookup:
    def __init__(
        self, agent: str, account: str, root: str, depth: Depth, skipped: list[str]
    ) -> None:
        self.agent = agent
        self.account = account
        # The project's top folder, with links resolved.
        self.root = root
        self.depth = depth
        self._skipped = skipped
        # An account may hold thousands of sessions, but they name few folders.
        self._our_folders: dict[str, bool] = {}

    def new_session(self, session_id: str, folder: str, path: str) -> Session:
        return Session(self.agent, self.account, session_id, folder, path)

    def skip(self, path: str, why: str | Exception) -> None:
        """Tell the user that `path` was not read."""
        message = f"{path}: {getattr(why, 'strerror', None) or why}"
        if message not in self._skipped[-1:]:
            self._skipped.append(message)

    def is_ours(self, folder: str) -> bool:
        """Whether a session that started in `folder` is the project's."""
        if folder not in self._our_folders:
            self._our_folders[folder] = _belongs_to(folder, self.root)
        return self._our_folders[folder]

    def without_other_projects(self, paths: Iterable[str], size: int) -> Iterator[str]:
        """Drop each file whose first `size` bytes give another project's folder as `cwd`."""
        find_field = re.compile(_CWD_FIELD).search
        is_kept: dict[bytes, bool] = {}
        for path in paths:
            match = find_field(first_bytes(path, size))
            cwd_field = match[0] if match else b""
            if cwd_field not in is_kept:
                folder = string(parse(b"{%b}" % cwd_field), "cwd")
                is_kept[cwd_field] = not folder or self.is_ours(folder)
            if is_kept[cwd_field]:
                yield path

    def children(self, *parts: str) -> list[str]:
        """The paths in a folder, which is given in full or from the account's top."""
        folder = os.path.join(self.account, *parts)
        try:
            if os.path.islink(folder):
                _require_inside(folder, self.account)
            prefix = os.path.join(folder, "")
            return [prefix + name for name in os.listdir(folder)]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValueError) as error:
            self.skip(folder, error)
            return []

    def load_each(
        self,
        paths: Iterable[str],
        load: Callable[[Lookup, str], Session | None],
        inside: str = "",
    ) -> Iterator[Session]:
        """Load the transcripts that are files inside the account, or inside the folder given."""
        for path in paths:
            try:
                require_file(path, inside or self.account)
                session = load(self, path)
            except (OSError, ValueError) as error:
                self.skip(path, error)
            else:
                if session:
                    yield session


def require_file(path: str, inside: str) -> None:
    _require_inside(path, inside)
    if not os.path.isfile(path):
        raise UnreadableError("not a regular file")


def is_name(text: str) -> bool:
    """Whether an id from a hook can stand as one part of a path."""
    return text not in ("", ".", "..") and not any(mark in text for mark in "/\\\0")


def _require_inside(path: str, folder: str) -> None:
    if not is_inside(os.path.realpath(path), os.path.realpath(folder)):
        raise UnreadableError(f"a link that leads out of {folder}")


def _belongs_to(folder: str, root: str) -> bool:
    try:
        # Resolving links is slow, and a folder that is gone has none to follow.
        if not folder.startswith(root) and not os.access(folder, os.F_OK):
            return False
        if not os.path.isabs(folder):
            return False
        folder = os.path.realpath(folder)
    except ValueError:
        # No folder has this name: it holds a NUL, or half a surrogate pair.
        return False
    if not is_inside(folder, root):
        return False
    while folder != root:
        # A worktree or another project may sit inside this one; each has its own sessions.
        if any(os.path.lexists(os.path.join(folder, name)) for name in (".git", "baker.toml")):
            return False
        folder = os.path.dirname(folder)
    return True
