"""What `handoff` and `resume` share: make the brief, keep it, and copy it."""

from contextlib import suppress
from pathlib import Path

from baker.agents import agent_named
from baker.cli.output import is_terminal, say, warning
from baker.continuity.brief import Brief, title_of
from baker.continuity.handoff import Handoff, gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Search
from baker.errors import BakerError
from baker.project.root import require_root

_SKIPS_SHOWN = 5


def gather_here(source: str | None) -> Handoff:
    agent = agent_named(source).name if source else None
    root = require_root(Path.cwd())
    repository = RepositoryState(str(root))
    search = Search(str(root), agent)
    return gather(root, search, search.latest(), repository)


def require_something(handoff: Handoff, source: str | None) -> None:
    for message in handoff.skipped[:_SKIPS_SHOWN]:
        warning(f"skipped {message}")
    if len(handoff.skipped) > _SKIPS_SHOWN:
        warning(f"skipped {len(handoff.skipped) - _SKIPS_SHOWN} more; `--json` lists them.")
    if handoff.is_empty:
        places = "".join(f"\n  {place}" for place in handoff.searched)
        remedy = "If the agent uses another folder, list it under [transcripts] in config.toml."
        raise BakerError("there is nothing to hand over", f"{remedy} baker looked in:{places}")
    if source and not handoff.found:
        warning(f"no session of {source} was found, so the brief comes from the other sources.")


def keep(handoff: Handoff, brief: Brief) -> str | None:
    """Store the brief, so that the next one can build on it. Returns its file."""
    try:
        return HandoffLog(str(handoff.root)).save(brief.id, brief.text, handoff.task)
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
