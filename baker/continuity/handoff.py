"""Gather the sources of a brief. Any one of them is enough."""

from pathlib import Path
from typing import Any, NamedTuple

from baker.continuity.dialogue import conversation_of
from baker.continuity.excerpt import one_line
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.hot_note import HOT_NOTE, HotNote, read_hot_note
from baker.continuity.new_task import is_new_task
from baker.continuity.record import record_name, write_record
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Found, Search
from baker.continuity.stored_task import task_in
from baker.continuity.task import Task, task_of
from baker.errors import BakerError
from baker.formats.table import Table
from baker.formats.text import read_bytes
from baker.json_fields import string
from baker.places import CONFIG_FILE
from baker.private_files import CHECKPOINTS
from baker.project.paths import resolve_inside
from baker.transcripts.lookup import belongs_to
from baker.transcripts.session import BRIEF, Session
from baker.transcripts.worktrees import other_checkouts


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
    # The other worktree in which the session worked last, if it did. `git` is then about that one.
    worktree: str
    # The candidates that were passed over, not yet redacted.
    later: list[Session]
    also_cut_off: list[Session]

    @property
    def is_empty(self) -> bool:
        return not (self.found or self.hot_note or self.saved_time)


def gather(root: Path, search: Search, found: Found | None, repository: RepositoryState) -> Handoff:
    """`found` is completed. Its record is written here, since the brief has to name that file."""
    worktree = _worktree_of(found.session, str(root)) if found else ""
    if worktree:
        repository = RepositoryState(worktree)
    task = _task(found, str(root), search.skipped) if found else None
    hot_note = read_hot_note(Path(worktree), search.skipped) if worktree else None
    hot_note = hot_note or read_hot_note(root, search.skipped)
    checkpoint = search.checkpoints[0] if search.checkpoints and not worktree else {}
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
        worktree=one_line(worktree, 300),
        later=search.later,
        also_cut_off=search.also_cut_off,
    )


def _task(found: Found, root: str, skipped: list[str]) -> Task:
    conversation = conversation_of(found, root, skipped)
    log = HandoffLog(root)
    briefs = [(brief_id, text) for kind, text, brief_id in conversation if kind == BRIEF]
    brief_id, text = briefs[-1] if briefs else (log.brief_given_to(found.session), "")
    earlier = log.task_in(brief_id) or (task_in(text) if text else None)
    if not earlier and found.session.continues:
        earlier = Task(found.session.first_request, [])
    task = task_of(found.session, conversation, earlier)
    # The user never asked for a brief that a start hook gave, and may have had other work in mind.
    if earlier and not briefs and not found.session.continues:
        own = task_of(found.session, conversation, None)
        if is_new_task(own, earlier):
            task = own._replace(set_aside=earlier.request)
    try:
        write_record(root, found, conversation, earlier.record if earlier else "")
    except OSError:
        # Storing the brief fails in the same way, and says why.
        return task
    return task._replace(record=record_name(found))


def _worktree_of(session: Session, root: str) -> str:
    folder = session.last_folder or session.folder
    if belongs_to(folder, root):
        return ""
    return next((top for top in other_checkouts(root) if belongs_to(folder, top)), "")


def _project_name(root: Path) -> str:
    """A broken baker.toml is no reason to lose the task."""
    try:
        content = read_bytes(resolve_inside(root, CONFIG_FILE)) or b""
        return Table.parse(CONFIG_FILE, content).string("name", root.name)
    except BakerError:
        return root.name
