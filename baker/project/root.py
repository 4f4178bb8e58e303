"""Find the project that a folder belongs to."""

from pathlib import Path

from baker.errors import BakerError
from baker.places import CONFIG_FILE, folders_up_to_repository, project_folder


def candidate_roots(start: Path) -> list[Path]:
    return list(map(Path, folders_up_to_repository(str(start))))


def find_root(start: Path) -> Path | None:
    folder = project_folder(str(start))
    return Path(folder) if folder else None


def require_root(start: Path) -> Path:
    if root := find_root(start):
        return root
    raise BakerError(
        f"no {CONFIG_FILE} in {start} or above it", "Run `baker init` at the top of the project."
    )
