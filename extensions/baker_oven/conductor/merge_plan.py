"""The order in which finished tickets can be merged, and what would be in their way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from baker_oven import states
from baker_oven.branches.git import GitError
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Ticket
from baker_oven.conductor.merged import tip_of
from baker_oven.conductor.scratch import git_branches


@dataclass
class Candidate:
    ticket: Ticket
    # Empty if this checkout does not have its branch.
    tip: str
    # The finished tickets that must be merged first.
    after: list[str] = field(default_factory=list)
    # Why it cannot be merged now.
    obstacle: str = ""
    # The files that will conflict once the tickets before it are merged, and with what.
    # With no files, those are tickets that it needs, and that will conflict.
    conflicts: list[str] = field(default_factory=list)
    conflicts_with: list[str] = field(default_factory=list)


def plan_merges(
    checkout: Checkout, unmerged: Sequence[Ticket], named: Collection[str] = ()
) -> list[Candidate]:
    """Those that are named and all that they need, or else all."""
    branches = git_branches(checkout)
    base = branches.base.tip()
    if any(ticket.has_runs and not branches.local_tip(ticket.branch) for ticket in unmerged):
        branches.fetch_branches("oven/*")
    # Not `tip_of`: a branch that a person has deleted is not merged for them.
    candidates = {t.key: Candidate(t, branches.fetched_tip(t.branch)) for t in unmerged}
    for candidate in candidates.values():
        _relate(checkout, candidate, candidates, base, is_named=candidate.ticket.key in named)
    plan: dict[str, Candidate] = {}

    def visit(key: str, way: tuple[str, ...]) -> None:
        if key not in plan and key not in way:
            candidate = candidates[key]
            for earlier in candidate.after:
                visit(earlier, (*way, key))
            if stuck := [k for k in candidate.after if k in plan and plan[k].obstacle]:
                candidate.obstacle = candidate.obstacle or f"It waits for {', '.join(stuck)}."
            plan[key] = candidate

    for key in candidates:
        if key in named or not named:
            visit(key, ())
    _foresee_conflicts(branches, list(plan.values()), base)
    return list(plan.values())


def work_held(checkout: Checkout, ticket: Ticket, tip: str, base: str) -> list[Ticket]:
    """The other unmerged tickets whose commits its branch holds, even if no link says so now."""
    branches = git_branches(checkout)
    linked = {each.key: each for each in filter(None, (*ticket.blockers, ticket.parent))}
    theirs = {key: [tip_of(branches, each)] for key, each in linked.items()}
    held = [
        linked.get(key) or checkout.remote.ticket(key)
        for key, commits in (theirs | branches.foundations(ticket.key)).items()
        if tip and not branches.landing(key)
        if any(commit and branches.shares_unmerged_work(tip, commit, base) for commit in commits)
    ]
    return [each for each in held if not each.is_merged]


def _relate(
    checkout: Checkout,
    own: Candidate,
    candidates: dict[str, Candidate],
    base: str,
    *,
    is_named: bool,
) -> None:
    ticket = own.ticket
    if not own.tip and ticket.has_runs and ticket.verdict != "empty":
        own.obstacle = (
            f"Neither this checkout nor its remote has {ticket.branch}. Push it; or, if it is "
            f"merged, run `baker oven merge --mark {ticket.key}`."
        )
    if ticket.ticket_type == "epic":
        parents = {key: each.ticket.parent for key, each in candidates.items()}
        own.after += [key for key, parent in parents.items() if parent and parent.key == ticket.key]
    held = work_held(checkout, ticket, own.tip, base)
    if (dropped := [each.key for each in held if each.state == "cancelled"]) and not is_named:
        own.obstacle = f"It holds work of {dropped[0]}, which is cancelled. Name it to merge it."
    # An epic finishes after its children, so they cannot wait for it.
    for other in (*ticket.blockers, *(each for each in held if each.ticket_type != "epic")):
        if other.key in candidates and other.key not in own.after:
            own.after.append(other.key)
        elif other.state in states.OPEN:
            own.obstacle = f"It waits for {other.key}, which is in {other.state}."


def _foresee_conflicts(branches: Branches, plan: Sequence[Candidate], base: str) -> None:
    git, result = branches.git, base
    changed_by: dict[str, set[str]] = {}
    for candidate in (each for each in plan if each.tip and not each.obstacle):
        key, tip = candidate.ticket.key, candidate.tip
        stuck = [each.ticket.key for each in plan if each.conflicts_with]
        candidate.conflicts_with = [each for each in candidate.after if each in stuck]
        if candidate.conflicts_with:
            continue
        try:
            tree, candidate.conflicts = git.merge_trees(
                branches.base_to_merge(key, tip, result), tip
            )
        except GitError as error:
            candidate.obstacle = str(error)
            continue
        if candidate.conflicts:
            earlier = [k for k, paths in changed_by.items() if paths & set(candidate.conflicts)]
            candidate.conflicts_with = earlier or [branches.base.name]
        else:
            changed_by[key] = set(git.paths("diff", "--name-only", "-z", result, tree))
            result = git.stand_in(tree, [result, tip])
