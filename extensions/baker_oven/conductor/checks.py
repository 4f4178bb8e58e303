"""Check a ticket's branch when it leaves `working`, and before it counts as done.

The conductor only reports what it finds. The server decides what follows.
"""

import logging
from pathlib import Path

from baker.api import BakerError
from baker_oven import states
from baker_oven.branches.change import describe, own_span
from baker_oven.branches.git import GitError
from baker_oven.branches.tickets import Branches
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import NeedsPersonError, ReviewingRemote, Ticket
from baker_oven.conductor.evidence import Judgement, about_files, verification
from baker_oven.conductor.jobs import Job
from baker_oven.conductor.prepare import ensure_worktree, set_up_steps
from baker_oven.records import read_record, write_record

# A `verify` whose processes vanish, as at a restart, has not failed. One that always does has.
_TRIES = 3
_NO_COMMITS = "It has no commits of its own."
log = logging.getLogger(__name__)


def advance_check(
    checkout: Checkout, remote: ReviewingRemote, ticket: Ticket, run: str = ""
) -> bool:
    """Takes it as far as it can go without waiting. Returns whether it is reported."""
    job = checkout.job(f"{ticket.key}.check")
    is_this_moves = job.notes().get("moves") == ticket.moves
    if is_this_moves and job.is_running():
        return False
    job.stop()
    tries = job.notes()["tries"] if is_this_moves else 0
    if is_this_moves and (job.outcome() or tries >= _TRIES):
        judgement: Judgement | None = _read_job(checkout, job)
    else:
        job.discard()
        with checkout.worktrees_lock:
            judgement = _begin(checkout, ticket, job, run, tries + 1)
    if not judgement:
        return False
    store_change(checkout, remote, ticket)
    remote.report_check(ticket, *judgement)
    if judgement.verdict in states.PASSES:
        write_record(
            _last_pass(checkout, ticket),
            **_what_passed(checkout, judgement.commit),
            verdict=judgement.verdict,
        )
    log.info("%s: its check found: %s", ticket.key, judgement.verdict)
    job.discard()
    return True


def store_change(checkout: Checkout, remote: ReviewingRemote, ticket: Ticket) -> None:
    if not (branches := checkout.branches) or not (tip := branches.local_tip(ticket.branch)):
        return
    record = checkout.ticket_folder(ticket.key) / "stored.json"
    if read_record(record).get("commit") == tip:
        return
    try:
        span = own_span(branches, ticket.key, tip, blockers_of(ticket))
        change = describe(branches.git, span, is_bounded=True)
    except GitError as error:
        log.warning("%s: its change could not be read: %s", ticket.key, error)
        return
    remote.report_change(ticket.key, change)
    write_record(record, commit=tip)


def blockers_of(ticket: Ticket) -> dict[str, str]:
    return {blocker.key: blocker.branch for blocker in ticket.blockers}


def find_uncommitted(branches: Branches, ticket: Ticket) -> Judgement | None:
    worktree, tip = branches.worktree(ticket.key), branches.local_tip(ticket.branch)
    if unfinished := worktree.unfinished():
        sentence = f"Not verified: a {unfinished} is begun and not committed. Finish it."
        verdict = "conflict" if worktree.unresolved() else "uncommitted"
        return Judgement(verdict, tip, about_files(sentence, worktree.conflicts()))
    if worktree.branch() != ticket.branch:
        return Judgement(
            "uncommitted", tip, f"Not verified: the worktree is not on {ticket.branch}."
        )
    if work := worktree.uncommitted():
        sentence = "Not verified: this work is uncommitted. Commit it, or remove it."
        return Judgement("uncommitted", tip, about_files(sentence, work))
    if marked := worktree.unresolved():
        sentence = "Not verified: these files were committed with conflict markers."
        return Judgement("conflict", tip, about_files(sentence, marked))
    return None


def _begin(checkout: Checkout, ticket: Ticket, job: Job, run: str, tries: int) -> Judgement | None:
    """A judgement, or None once `verify` is started."""
    branches = checkout.branches
    if branches and not (ticket.has_runs or branches.local_tip(ticket.branch)):
        return Judgement("empty", "", _NO_COMMITS)
    try:
        worktree, commit, is_empty = ensure_worktree(checkout, ticket), "", False
        if branches:
            if judgement := _examine(checkout, branches, ticket):
                return judgement
            commit = branches.local_tip(ticket.branch)
            is_empty = own_span(branches, ticket.key, commit, blockers_of(ticket)).is_empty
        if "verify" not in checkout.settings.commands:
            return (
                Judgement("empty", commit, _NO_COMMITS)
                if is_empty
                else Judgement("unverified", commit)
            )
        # After a run, that run's own hooks are around it.
        verify = checkout.steps("verify") if run else checkout.verify_steps()
        steps = set_up_steps(checkout, ticket.key, worktree, verify)
    except (BakerError, NeedsPersonError, OSError) as error:
        return Judgement("failed", "", f"Verification could not start: {error}")
    notes = {"moves": ticket.moves, "tries": tries, "commit": commit, "is_empty": is_empty}
    variables = checkout.variables(ticket.key, "working", run)
    job.start(checkout.executor, steps, worktree, variables, ticket=ticket.key, **notes)
    return None


def _examine(checkout: Checkout, branches: Branches, ticket: Ticket) -> Judgement | None:
    """What git alone can tell. With no judgement, the branch has the base and awaits `verify`."""
    if judgement := find_uncommitted(branches, ticket):
        return judgement
    branches.undo_side_effects(ticket.key)
    tip, passed = branches.local_tip(ticket.branch), read_record(_last_pass(checkout, ticket))
    if ticket.state == "done" and passed.items() >= _what_passed(checkout, tip).items():
        return Judgement(passed["verdict"], tip)
    branches.worktree(ticket.key).save_submodule_commits()
    branches.fetch()
    try:
        conflicts = branches.bring_in_base(ticket.key, ticket.branch)
    except GitError as error:
        # As when commits must be signed, and cannot be. `baker oven merge` verifies with the base.
        log.warning("%s: the base was not brought in: %s", ticket.key, error)
        return None
    if not conflicts:
        return None
    branches.begin_base_merge(ticket.key, ticket.branch)
    sentence = f"Not verified: it conflicts with {branches.base.name}. The merge is begun."
    return Judgement("conflict", tip, about_files(sentence, conflicts))


def _read_job(checkout: Checkout, job: Job) -> Judgement:
    notes = job.notes()
    checkout.end_watch(Path(notes["worktree"]))
    if checkout.branches:
        checkout.branches.undo_side_effects(notes["ticket"])
    commit, is_empty = notes["commit"], notes["is_empty"]
    what = _NO_COMMITS if is_empty else commit and f"It ran on commit {commit[:12]}."
    has_passed, evidence = verification(job, what)
    verdict = ("empty" if is_empty else "passed") if has_passed else "failed"
    return Judgement(verdict, commit, evidence)


def _last_pass(checkout: Checkout, ticket: Ticket) -> Path:
    return checkout.ticket_folder(ticket.key) / "passed.json"


def _what_passed(checkout: Checkout, commit: str) -> dict[str, str]:
    return {"commit": commit, "command": checkout.settings.commands.get("verify", "")}
