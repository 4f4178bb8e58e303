"""The checkouts of a project's repository, read from git's own files since that is quicker."""

from __future__ import annotations

import os

from baker.places import folders_up_to_repository
from baker.transcripts.files import first_bytes


def other_checkouts(root: str) -> list[str]:
    """The project's top folder in each other worktree of its repository."""
    top = folders_up_to_repository(root)[-1]
    common = os.path.join(top, ".git")
    if os.path.isfile(common):
        own = os.path.join(top, _first_line(common).removeprefix("gitdir:").strip())
        common = os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "commondir"))))
    tops = [os.path.dirname(common)] if os.path.basename(common) == ".git" else []
    try:
        with os.scandir(os.path.join(common, "worktrees")) as records:
            for record in records:
                if pointer := _first_line(os.path.join(record.path, "gitdir")):
                    tops.append(os.path.dirname(os.path.join(record.path, pointer)))
    except OSError:
        pass
    below = os.path.relpath(root, top)
    roots = {os.path.realpath(os.path.join(each, below)) for each in tops}
    return sorted(filter(os.path.isdir, roots - {root}))


def _first_line(path: str) -> str:
    return os.fsdecode(first_bytes(path, 4096).partition(b"\0")[0]).partition("\n")[0].strip()
