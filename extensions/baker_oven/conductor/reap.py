"""Clear away a finished ticket's worktree. Branches, and worktrees with changes, always stay."""

import logging
import shutil
from collections.abc import Collection

from baker.api.sessions import HOT_NOTE
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Ticket

log = logging.getLogger(__name__)


def finished_tickets(checkout: Checkout, busy: Collection[str]) -> list[Ticket]:
    keys = {path.name for path in checkout.folder.glob("tickets/*")} - set(busy)
    return checkout.remote.closed_among(keys)


def reap(checkout: Checkout, ticket: Ticket) -> None:
    job, worktree = checkout.job(f"{ticket.key}.done"), checkout.worktrees / ticket.key
    steps = checkout.steps("after_done")
    if steps and ticket.state == "done" and worktree.is_dir() and not job.notes():
        variables = checkout.variables(ticket.key, ticket.state)
        job.start(checkout.executor, steps, worktree, variables, ticket=ticket.key)
    if job.is_running():
        return
    job.stop()
    if failure := job.failure("after_done"):
        log.warning("%s: its worktree is kept, since %s", ticket.key, " ".join(failure.split()))
    elif not remove_worktree(checkout, ticket.key):
        log.warning("%s: its worktree is kept, since it has work that no branch holds", ticket.key)
    shutil.rmtree(checkout.ticket_folder(ticket.key))
    job.discard()


def remove_worktree(checkout: Checkout, key: str) -> bool:
    # git ignores the note, so it would delete it without a word.
    if (note := checkout.worktrees / key / HOT_NOTE).is_file():
        (checkout.folder / "archive").mkdir(exist_ok=True)
        shutil.copyfile(note, checkout.folder / "archive" / f"{key}-hot.md")
    return checkout.workspace.remove(key)
