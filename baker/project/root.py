"""Find the project that a folder belongs to."""

from collections.abc import Iterator
from pathlib import Path

from baker.errors import BakerError

CONFIG_FILE = "baker.toml"


def candidate_roots(start: Path) -> Iterator[Path]:
    """The folder and its parents, up to the top of its git repository or worktree."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def find_root(start: Path) -> Path | None:
    return next((root for root in candidate_roots(start) if (root / CONFIG_FILE).exists()), None)


def require_root(start: Path) -> Path:
    if root := find_root(start):
        return root
    raise BakerError(
        f"no {CONFIG_FILE} in {start} or above it", "Run `baker init` at the top of the project."
    )
