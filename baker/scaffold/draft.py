"""The project as it would be: reads fall through to the disk, and writes stay in memory."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from baker.errors import BakerError, MachineError, in_file
from baker.formats.text import SIZE_LIMIT, read_bytes
from baker.home import home_label
from baker.project.paths import resolve_inside
from baker.scaffold.plan import Change


class Draft:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._targets: dict[str, Path] = {}
        self._originals: dict[Path, bytes | None] = {}
        self._changes: dict[Path, Change] = {}

    def target(self, path: str) -> Path:
        if path not in self._targets:
            self._targets[path] = resolve_inside(self.root, path)
        return self._targets[path]

    def real_path(self, path: str) -> str:
        """The name under which git knows the file."""
        return str(self.target(path))[len(os.path.join(self.root, "")) :].replace(os.sep, "/")

    def read(self, path: str, limit: int = SIZE_LIMIT) -> bytes | None:
        target = self.target(path)
        if target in self._changes:
            return self._changes[target].after
        if target not in self._originals:
            with in_file(path):
                try:
                    self._originals[target] = read_bytes(target, limit)
                except BakerError as error:
                    # One message for a file in a folder's place, not one for each path below it.
                    if blocker := next(filter(os.path.isfile, target.parents), None):
                        error.path = os.path.normpath(
                            path + "/.." * (target.parents.index(blocker) + 1)
                        )
                        error.cause = "baker needs a folder here, and this is a file"
                    raise
        return self._originals[target]

    def is_link(self, path: str) -> bool:
        return os.path.islink(self.root / path)

    def is_executable(self, path: str) -> bool:
        target = self.target(path)
        if target in self._changes and self._changes[target].executable:
            return True
        return target.is_file() and bool(target.stat().st_mode & stat.S_IXUSR)

    def created_paths(self) -> list[str]:
        return [change.path for change in self._changes.values() if change.before is None]

    def write(
        self, path: str, content: bytes | None, *details: str, executable: bool = False
    ) -> None:
        """Give the file new content, or delete it with None."""
        target = self.target(path)
        is_same = content == self.read(path) and (not executable or self.is_executable(path))
        if is_same or (content is None and self.is_link(path)):
            return
        self.require_writable(path)
        old = self._changes.get(target) or Change(path, target, self._originals[target], None)
        mode = old.mode
        if executable and old.before is not None and not self.is_executable(path):
            mode = stat.S_IMODE(target.stat().st_mode)
            mode |= (mode & 0o444) >> 2
        self._changes[target] = old._replace(
            after=content,
            mode=mode,
            executable=old.executable or executable,
            details=old.details + details,
        )

    def require_writable(self, path: str) -> None:
        """A rename would replace a read-only file without complaint, so look at its mode."""
        target = self.target(path)
        if target.exists() and not _is_writable(target):
            remedy = "Make it writable (chmod u+w) and run baker again."
            raise MachineError("the file is read-only", remedy, path=path)
        folder = next(parent for parent in target.parents if parent.exists())
        if not _is_writable(folder):
            remedy = "Make the folder writable and run baker again."
            raise MachineError(f"the folder {folder.name} is read-only", remedy, path=path)

    def changes(self, ignored: Collection[str] = ()) -> tuple[Change, ...]:
        return tuple(
            change._replace(ignored=change.path in ignored)
            for change in self._changes.values()
            if change.before != change.after or change.mode is not None
        )


class HomeDraft(Draft):
    """The user's own files, named by full path or with ~. People keep dotfiles behind links."""

    def __init__(self) -> None:
        super().__init__(Path("/"))

    def target(self, path: str) -> Path:
        return Path(os.path.realpath(os.path.expanduser(path)))

    def real_path(self, path: str) -> str:
        return home_label(self.target(path))

    def is_link(self, path: str) -> bool:
        return os.path.islink(os.path.expanduser(path))


def _is_writable(path: Path) -> bool:
    # For root, os.access says yes to everything.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & stat.S_IWUSR)
