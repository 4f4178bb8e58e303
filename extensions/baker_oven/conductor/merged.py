"""Notice the work that the base has taken, and clear its branches away."""

import logging
from dataclasses import replace

from baker.api import BakerError
from baker_oven import states
from baker_oven.branches.git import GitError
from baker_oven.branches.landing import find_landing
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Ticket
from baker_oven.conductor.reap import clear_merged_branches

log = logging.getLogger(__name__)


def notice_merges(checkout: Checkout) -> list[Ticket]:
    """Returns the done tickets that are still not merged."""
    if not checkout.reviewing_remote:
        return []
    with checkout.worktrees_lock:
        tickets = [as_it_stands(checkout, t) for t in checkout.reviewing_remote.unmerged_tickets()]
        clear_merged_branches(checkout)
    return [ticket for ticket in tickets if not ticket.is_merged]


def as_it_stands(checkout: Checkout, ticket: Ticket) -> Ticket:
    """The server may not know yet that it is merged, or this checkout may not."""
    if not (branches := checkout.branches) or ticket.state != "done":
        return ticket
    if ticket.is_merged:
        if branches.git.commit_of(ticket.merged_commit) and not branches.landing(ticket.key):
            branches.keep_merged(ticket.key, tip_of(branches, ticket), ticket.merged_commit)
        return ticket
    if not (landed := landing_of(checkout, ticket)):
        return ticket
    if problem := record_merge(checkout, ticket, "hand", tip_of(branches, ticket), landed):
        log.warning("%s: %s", ticket.key, problem)
    return replace(ticket, is_merged=True, merged_commit=landed)


def landing_of(checkout: Checkout, ticket: Ticket) -> str:
    """The base's commit that took a done ticket's work, if one has."""
    # One with no commits is in the base from the start, and can still be sent back.
    if not (branches := checkout.branches) or ticket.verdict in ("empty", states.DUE):
        return ""
    base = branches.base.tip()
    if not (tip := tip_of(branches, ticket)):
        # Its branch was deleted here before any commit of it was recorded.
        is_known_here = checkout.reviewing_remote and ticket.is_own and ticket.has_runs
        return base if is_known_here and not ticket.checked_commit else ""
    try:
        return branches.landing(ticket.key) or find_landing(branches, ticket.key, tip, base)
    except GitError:
        # As when the base's history was rewritten. The plan of merges says so.
        return ""


def tip_of(branches: Branches, ticket: Ticket) -> str:
    """Its last commit, even if its branch has been deleted. Empty if this checkout lacks it."""
    if tip := branches.known_tip(ticket.key, ticket.branch):
        return tip
    return ticket.checked_commit and branches.git.commit_of(ticket.checked_commit)


def record_merge(checkout: Checkout, ticket: Ticket, how: str, tip: str, landed: str) -> str:
    """Returns a warning if the server could not be told. The next look at the base tells it."""
    assert checkout.branches
    checkout.branches.keep_merged(ticket.key, tip, landed)
    log.info("%s: it is merged", ticket.key)
    try:
        if checkout.reviewing_remote:
            checkout.reviewing_remote.report_merge(ticket.key, how, landed)
    except BakerError as error:
        return f"The server was not told that it is merged: {error}"
    return ""
