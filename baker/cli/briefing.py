"""What `handoff` and `resume` share: make the brief, keep it, and copy it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from baker.agents import agent_named
from baker.cli.output import is_terminal, say, warn_of_skipped, warning
from baker.continuity.brief import LENGTH_LIMIT, Brief, clock, title_of
from baker.continuity.brief_marks import brief_id_in, closing_mark
from baker.continuity.excerpt import clean
from baker.continuity.handoff import Handoff, gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Search
from baker.continuity.task import Task
from baker.errors import BakerError, in_file
from baker.formats.text import decode, read_bytes
from baker.project.root import require_root

_OTHERS_SHOWN = 4
_LARGEST_BRIEF = 1024 * 1024
_FROM_A_FILE = (
    "This brief came in a file, perhaps from another machine. The record and the uncommitted "
    "changes that it names may not be here, so check with `git status`."
)


def gather_here(source: str | None, session_id: str | None) -> Handoff:
    agent = agent_named(source).name if source else None
    root = require_root(Path.cwd())
    repository = RepositoryState(str(root))
    search = Search(str(root), agent)
    if session_id is None:
        found = search.chosen()
    else:
        from baker.continuity.catalogue import Catalogue

        found = search.completed(Catalogue(str(root), agent).named(session_id))
    return gather(root, search, found, repository)


def other_candidates(handoff: Handoff) -> list[dict[str, Any]]:
    sessions = [*handoff.later, *handoff.also_cut_off]
    if not sessions:
        return []
    from baker.continuity.catalogue import summary_of

    return list(map(summary_of, sessions))


def read_brief(file: str) -> Brief:
    """A brief that `baker handoff` wrote, here or on another machine."""
    with in_file(file):
        content = read_bytes(os.path.expanduser(file), _LARGEST_BRIEF)
        if content is None:
            raise BakerError("there is no such file", "Write one with `baker handoff -o FILE`.")
        text = clean(decode(content).body)
        if not (brief_id := brief_id_in(text)):
            raise BakerError("this is not a brief", "Write one with `baker handoff -o FILE`.")
        if len(text) > 3 * LENGTH_LIMIT:
            cause = f"it has {len(text):,} characters, and the limit is {3 * LENGTH_LIMIT:,}"
            raise BakerError(cause, "Shorten what was added to the brief.")
    # What the user added after the end mark stays there, and counts as their own words.
    brief, _, added = text.partition(closing_mark(brief_id))
    marked = f"{brief.strip()}\n{_FROM_A_FILE}\n{closing_mark(brief_id)}{added.rstrip()}\n"
    return Brief(brief_id, marked)


def require_something(handoff: Handoff, source: str | None) -> None:
    warn_of_skipped(handoff.skipped)
    if others := other_candidates(handoff):
        say("For one of these other sessions, add --session ID:", to_stderr=True)
        for other in others[:_OTHERS_SHOWN]:
            about = f"{other['agent']}, {other['ending']}, {clock(other['updated'])}"
            say(f"  {other['id']} ({about}): {other['title']}", to_stderr=True)
    if handoff.is_empty:
        places = "".join(f"\n  {place}" for place in handoff.searched)
        remedy = "If the agent uses another folder, list it under [transcripts] in config.toml."
        raise BakerError("there is nothing to hand over", f"{remedy} baker looked in:{places}")
    if source and not handoff.found:
        warning(f"no session of {source} was found, so the brief comes from the other sources.")


def keep(root: Path, brief: Brief, task: Task | None) -> str | None:
    """Store the brief, so that the next one can build on it. Returns its file."""
    try:
        return HandoffLog(str(root)).save(brief.id, brief.text, task)
    except OSError as error:
        warning(f"cannot store the brief in .baker/checkpoints: {error.strerror}.")
        return None


def copy(brief: Brief, stored: str | None) -> bool:
    import pyperclip

    try:
        pyperclip.copy(brief.text)
    except pyperclip.PyperclipException:
        where = f" The brief is in {stored}." if stored else ""
        warning(f"there is no clipboard here (on Linux, install wl-clipboard or xclip).{where}")
        return False
    say("The brief is on the clipboard.", to_stderr=True)
    return True


def hand_over_by_clipboard(agent: str, brief: Brief, stored: str | None) -> None:
    say(f"{title_of(agent)} takes no opening prompt: paste the brief as your first message.")
    if not copy(brief, stored) and not stored:
        say(brief.text)
    # A full-screen agent would wipe that message at once.
    if is_terminal():
        with suppress(EOFError):
            input("Press Enter to start it. ")
