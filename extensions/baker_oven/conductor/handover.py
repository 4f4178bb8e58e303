"""What an agent is told: its ticket, and the brief of a run that was cut off."""

import subprocess
import sys
from pathlib import Path

from baker.continuity.brief import write_brief
from baker.continuity.handoff import gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Search
from baker.transcripts import READERS
from baker.transcripts.accounts import account_folder, named_account
from baker_oven.conductor.contract import Profile, Ticket

SKILL = ".agents/skills/work-ticket"
# Some agents take the prompt as one argument, which Linux limits to 128 KB.
_BODY_BYTES, _DISCUSSION_BYTES = 40_000, 30_000


def prompt_for(ticket: Ticket, base: str, brief: str) -> str:
    body = ticket.body.encode()[:_BODY_BYTES].decode(errors="ignore")
    discussion = ticket.discussion.encode()[-_DISCUSSION_BYTES:].decode(errors="ignore")
    is_cut = (body, discussion) != (ticket.body, ticket.discussion)
    parts = [
        f"Work the `{ticket.state}` state of the ticket {ticket.key}, and only that state. "
        f"Read {SKILL}/SKILL.md and follow it, with the method `{ticket.method}`. "
        f"You are on the branch {ticket.branch}, which started from {base}. Nobody is watching.",
        f"# {ticket.key}: {ticket.title}",
        body,
        discussion and f"## Comments\n\n{discussion}",
        "This is shortened. Read the whole ticket first." * is_cut,
        brief
        and f"The last run stopped early. Its work is in this folder: go on from it.\n\n{brief}",
    ]
    return "\n\n".join(filter(None, parts))


def brief_from(worktree: Path, profile: Profile | None, since: float) -> str:
    """Takes a checkpoint too, since few agents run their hooks at a limit."""
    root, harness = str(worktree.resolve()), profile.harness if profile else ""
    search = Search(root, harness if harness in READERS else None)
    if profile and profile.config_dir and account_folder(harness):
        search.places = [(harness, named_account(harness, profile.config_dir))]
    found = search.latest()
    found = found if found and found.session.updated >= since - 1 else None
    handoff = gather(Path(root), search, found, RepositoryState(root))
    brief = write_brief(handoff)
    HandoffLog(root).save(brief.id, brief.text, handoff.task)
    checkpoint = [sys.executable, "-P", "-m", "baker", "checkpoint", "--quiet"]
    subprocess.run(checkpoint, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    return brief.text
