"""Where a checkout's conductor keeps things. The place follows the checkout when that is moved."""

import os
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from baker.api.git import run_git
from baker.api.home import make_state_folder
from baker_oven.client.local_server import oven_folder
from baker_oven.records import read_record, write_record


class Place(NamedTuple):
    folder: Path
    # Where the checkout was when it got this place.
    first_root: Path

    @property
    def name(self) -> str:
        return f"{self.first_root.name[:60]}-{self.folder.name[:6]}"


def place_of(root: Path) -> Place:
    marker = _marker(root)
    marked = read_record(marker).get("place", "") if marker else ""
    # The marked one is not free for a copy of a checkout.
    names = (_usual_name(root, attempt) for attempt in count())
    name = (
        marked if marked and _is_free(marked, root) else next(n for n in names if _is_free(n, root))
    )
    folder = oven_folder() / "checkouts" / name
    known = read_record(folder / "checkout.json")
    first_root = known.get("first_root", str(root))
    if known.get("root") != str(root):
        make_state_folder(folder)
        if known:
            # Each worktree points at the checkout's old path.
            run_git(root, "worktree", "repair")
        write_record(folder / "checkout.json", root=str(root), first_root=first_root)
    if marker and marked != name:
        write_record(marker, place=name)
    return Place(folder, Path(first_root))


def _usual_name(root: Path, attempt: int) -> str:
    return sha256(os.fsencode(root) + b"+" * attempt).hexdigest()[:12]


def _is_free(name: str, root: Path) -> bool:
    owner = read_record(oven_folder() / "checkouts" / name / "checkout.json").get("root", str(root))
    marker = None if owner == str(root) else _marker(Path(owner))
    return not marker or read_record(marker).get("place") != name


def _marker(root: Path) -> Path | None:
    """In git's folder, which moves with the checkout and is not cloned."""
    if not (root / ".git").exists():
        return None
    folder = run_git(root, "rev-parse", "--absolute-git-dir").stdout.removesuffix("\n")
    return Path(folder, "baker-oven.json") if folder else None
