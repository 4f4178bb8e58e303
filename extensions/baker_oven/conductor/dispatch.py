"""From a claim to a running agent."""

import logging
import shutil
from pathlib import Path

from baker.api import BakerError
from baker_oven.background import BAKER
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Claim, NeedsPersonError, Ticket
from baker_oven.conductor.handover import prompt_for
from baker_oven.conductor.jobs import Step
from baker_oven.records import read_record, write_record

AGENT_STEP = "agent"
_TOOLS = (*BAKER, "oven", "tools")
log = logging.getLogger(__name__)


def dispatch(checkout: Checkout, claim: Claim) -> None:
    run, remote = claim.run, checkout.remote
    ticket = remote.ticket(run.ticket)
    try:
        _start(checkout, claim, ticket)
    except NeedsPersonError as error:
        log.warning("%s is frozen: %s", ticket.key, error)
        remote.freeze(ticket.key, str(error))
    except Exception as error:
        # An addon may fail in any way, and the other tickets must still run.
        log.warning("%s: run %s did not start: %s", ticket.key, run.id, error)
        checkout.job(run.id).stop()
        remote.update_run(run, state="failed", error_log=f"It did not start: {error}"[:5000])


def _start(checkout: Checkout, claim: Claim, ticket: Ticket) -> None:
    run, settings = claim.run, checkout.settings
    if not (name := checkout.accounts.choose(ticket)):
        raise BakerError(checkout.accounts.withheld())
    kept = checkout.ticket_folder(ticket.key)
    kept.mkdir(parents=True, exist_ok=True)
    worktree, is_new = checkout.workspace.ensure(ticket)
    if is_new:
        (kept / "prepared").unlink(missing_ok=True)
    _build_on_blockers(checkout, ticket, kept / "blockers.json")
    steps = checkout.steps("before_run")
    if not (kept / "prepared").exists():
        _copy_ignored_files(checkout, worktree)
        steps = checkout.steps("after_create", mark=str(kept / "prepared")) + steps
    prompt = prompt_for(ticket, settings.base, read_record(kept / "brief.json").get("text", ""))
    launch = checkout.accounts.agents[name].launch(prompt, worktree, _TOOLS)
    steps.append(Step(AGENT_STEP, launch.command, settings.run_seconds, launch.stdin))
    variables = checkout.variables(ticket.key, run.ticket_state, run.id)
    variables |= {**launch.variables, "BAKER_URL": claim.url, "BAKER_TOKEN": claim.token}
    # Before the start: a claim can expire, and must then have no agent.
    checkout.remote.update_run(run, state="running", agent=name, worktree=str(worktree))
    job = checkout.job(run.id)
    job.discard()
    job.start(checkout.executor, steps, worktree, variables, ticket=ticket.key, agent=name)
    log.info("%s: %s started run %s, for %s", ticket.key, name, run.id, run.ticket_state)


def _build_on_blockers(checkout: Checkout, ticket: Ticket, record: Path) -> None:
    """Once for each, since its branch may be merged and deleted while this ticket is open."""
    merged = read_record(record).get("merged", [])
    for blocker in ticket.blockers:
        if blocker.key in merged:
            continue
        if blocker.state == "cancelled":
            raise NeedsPersonError(
                f"Its blocker {blocker.key} was cancelled. If it can go on without that, "
                "remove the blocker and unfreeze it."
            )
        checkout.workspace.build_on(ticket, blocker)
        merged.append(blocker.key)
        write_record(record, merged=merged)


def _copy_ignored_files(checkout: Checkout, worktree: Path) -> None:
    for path in checkout.settings.copy:
        source, target = checkout.root / path, worktree / path
        if not source.exists() or target.exists():
            continue
        if not target.resolve().is_relative_to(worktree.resolve()):
            raise NeedsPersonError(f"{path} is a link that leaves the worktree.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target)
