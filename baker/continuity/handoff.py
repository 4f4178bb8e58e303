"""Gather the sources of a brief. Any one of them is enough."""

from pathlib import Path
from typing import Any, NamedTuple

from baker.continuity.excerpt import one_line
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.hot_note import HOT_NOTE, HotNote, read_hot_note
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Found, Search
from baker.continuity.task import Task, task_of
from baker.errors import BakerError
from baker.formats.table import Table
from baker.formats.text import read_bytes
from baker.json_fields import string
from baker.places import CONFIG_FILE
from baker.private_files import CHECKPOINTS
from baker.project.paths import resolve_inside


class Handoff(NamedTuple):
    root: Path
    name: str
    found: Found | None
    task: Task | None
    hot_note: HotNote | None
    git: dict[str, Any] | None
    # The branch of the last checkpoint, and when that was taken.
    saved_branch: str
    saved_time: str
    skipped: list[str]
    searched: list[str]

    @property
    def is_empty(self) -> bool:
        return not (self.found or self.hot_note or self.saved_time)


def gather(root: Path, search: Search, found: Found | None, repository: RepositoryState) -> Handoff:
    task = None
    if found:
        task = task_of(found.session, HandoffLog(str(root)).task_given_to(found.session))
    hot_note = read_hot_note(root, search.skipped)
    checkpoint = search.checkpoints[0] if search.checkpoints else {}
    places = [f"{account} ({agent})" for agent, account in search.places]
    return Handoff(
        root=root,
        name=one_line(_project_name(root), 100),
        found=found,
        task=task,
        hot_note=hot_note,
        git=repository.result(),
        saved_branch=one_line(string(checkpoint, "git", "branch"), 200),
        saved_time=one_line(string(checkpoint, "time"), 40),
        skipped=[one_line(message, 400) for message in dict.fromkeys(search.skipped)],
        searched=[str(root / HOT_NOTE), str(root / CHECKPOINTS), *places],
    )


def _project_name(root: Path) -> str:
    """A broken baker.toml is no reason to lose the task."""
    try:
        content = read_bytes(resolve_inside(root, CONFIG_FILE)) or b""
        return Table.parse(CONFIG_FILE, content).string("name", root.name)
    except BakerError:
        return root.name
