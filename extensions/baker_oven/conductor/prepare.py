"""Make a ticket's worktree ready for an agent or for `verify`."""

from pathlib import Path

from baker.api import BakerError
from baker_oven.branches.copies import copy_into, copy_plainly, files_to_copy
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import NeedsPersonError, Ticket
from baker_oven.conductor.jobs import Step
from baker_oven.conductor.merged import as_it_stands
from baker_oven.records import read_record, write_record


def ensure_worktree(checkout: Checkout, ticket: Ticket) -> Path:
    kept = checkout.ticket_folder(ticket.key)
    kept.mkdir(parents=True, exist_ok=True)
    if checkout.branches and not checkout.branches.worktree(ticket.key).is_made():
        # First, since the conductor may be killed just after the worktree is made.
        (kept / "prepared").unlink(missing_ok=True)
    worktree, is_new = checkout.workspace.ensure(ticket)
    if is_new:
        (kept / "prepared").unlink(missing_ok=True)
    checkout.end_watch(worktree)
    return worktree


def build_on_others(checkout: Checkout, ticket: Ticket) -> None:
    """Bring in the work of its parent, of its blockers and, for an epic, of its children."""
    record = checkout.ticket_folder(ticket.key) / "blockers.json"
    built_on = read_record(record).get("merged", [])
    if branches := checkout.branches:
        if branches.worktree(ticket.key).unfinished():
            return
        # The record goes when the ticket is done, and it may have been sent back since.
        built_on += [
            key for key in branches.foundations(ticket.key) if _holds(branches, ticket, key)
        ]
    for blocker in ticket.blockers:
        if blocker.state == "cancelled" and blocker.key not in built_on:
            raise NeedsPersonError(
                f"Its blocker {blocker.key} was cancelled. If it can go on without that, "
                "remove the blocker and unfreeze it."
            )
    others = [each for each in (*ticket.blockers, *ticket.children) if each.state == "done"]
    if ticket.parent and ticket.parent.state != "cancelled" and ticket.parent.key not in built_on:
        others.insert(0, ticket.parent)
    for other in others:
        # A blocker that was sent back and finished again has new work.
        if other.key not in built_on or _can_take_more(checkout, ticket, other):
            checkout.workspace.build_on(ticket, as_it_stands(checkout, other))
            built_on = sorted({*built_on, other.key})
            write_record(record, merged=built_on)


def set_up_steps(checkout: Checkout, key: str, worktree: Path, steps: list[Step]) -> list[Step]:
    """`after_create` if it is still needed, then the steps. All that they leave is noted."""
    mark = checkout.ticket_folder(key) / "prepared"
    if not mark.exists():
        copy_files(checkout, worktree)
        if not (install := checkout.steps("after_create", mark=str(mark))):
            mark.touch()
        steps = install + steps
    return checkout.watched(worktree, steps)


def copy_files(checkout: Checkout, worktree: Path) -> None:
    copy = copy_into if checkout.branches else copy_plainly
    try:
        copy(worktree, checkout.root, files_to_copy(checkout.root, checkout.settings.copy))
    except BakerError as error:
        raise NeedsPersonError(str(error)) from None


def _holds(branches: Branches, ticket: Ticket, other: str) -> bool:
    first = branches.foundations(ticket.key)[other][0]
    return branches.git.is_ancestor(first, f"refs/heads/{ticket.branch}")


def _can_take_more(checkout: Checkout, ticket: Ticket, other: Ticket) -> bool:
    if not checkout.branches or not checkout.branches.known_tip(other.key, other.branch):
        return False
    return not checkout.branches.worktree(ticket.key).uncommitted()
