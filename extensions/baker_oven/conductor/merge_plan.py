"""The order in which finished tickets can be merged, and what would be in their way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from baker_oven.branches.tickets import Branches
from baker_oven.conductor.contract import Ticket
from baker_oven.conductor.merged import tip_of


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
    conflicts: list[str] = field(default_factory=list)
    conflicts_with: list[str] = field(default_factory=list)


def plan_merges(
    branches: Branches, unmerged: Sequence[Ticket], named: Collection[str] = ()
) -> list[Candidate]:
    """Those that are named and all that they need, or else all."""
    base = branches.base.tip()
    candidates = {ticket.key: Candidate(ticket, _tip(branches, ticket)) for ticket in unmerged}
    for candidate in candidates.values():
        _relate(branches, candidate, candidates, base, is_named=candidate.ticket.key in named)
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


def _tip(branches: Branches, ticket: Ticket) -> str:
    """A branch that a person has deleted is not merged for them."""
    return branches.find(ticket.branch) if ticket.has_runs else branches.local_tip(ticket.branch)


def _relate(
    branches: Branches,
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
            f"merged or not wanted, run `baker oven merge --mark {ticket.key}`."
        )

    def holds_work_of(other: Ticket) -> bool:
        theirs = own.tip and tip_of(branches, other)
        return bool(theirs) and branches.shares_unmerged_work(own.tip, theirs, base)

    others = list(ticket.blockers)
    if ticket.ticket_type == "epic":
        parents = {key: each.ticket.parent for key, each in candidates.items()}
        own.after += [key for key, parent in parents.items() if parent and parent.key == ticket.key]
    if (parent := ticket.parent) and parent.ticket_type != "epic" and holds_work_of(parent):
        others.append(parent)
    for other in (each for each in others if not each.is_merged):
        if other.key in candidates:
            own.after.append(other.key)
        elif other.state == "cancelled":
            if holds_work_of(other) and not is_named:
                own.obstacle = (
                    f"It holds work of {other.key}, which is cancelled. Name it to merge it."
                )
        elif other.state != "done":
            own.obstacle = f"It waits for {other.key}, which is in {other.state}."


def _foresee_conflicts(branches: Branches, plan: Sequence[Candidate], base: str) -> None:
    git, result = branches.git, base
    changed_by: dict[str, set[str]] = {}
    for candidate in (each for each in plan if each.tip and not each.obstacle):
        key, tip = candidate.ticket.key, candidate.tip
        ours = branches.base_to_merge(key, tip, result)
        tree, candidate.conflicts = git.merge_trees(ours, tip)
        if candidate.conflicts:
            earlier = [k for k, paths in changed_by.items() if paths & set(candidate.conflicts)]
            candidate.conflicts_with = earlier or [branches.base.name]
        else:
            changed_by[key] = set(git.paths("diff", "--name-only", "-z", result, tree))
            result = git.stand_in(tree, [result, tip])
