"""From a claim to a running agent."""

import logging

from baker.api import BakerError
from baker_oven.background import BAKER
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Claim, NeedsPersonError, Ticket
from baker_oven.conductor.handover import prompt_for
from baker_oven.conductor.jobs import Step
from baker_oven.conductor.notify import notify
from baker_oven.conductor.prepare import build_on_others, ensure_worktree, set_up_steps
from baker_oven.records import read_record

AGENT_STEP = "agent"
_TOOLS = (*BAKER, "oven", "tools")
log = logging.getLogger(__name__)


def dispatch(checkout: Checkout, claim: Claim) -> None:
    run, remote = claim.run, checkout.remote
    ticket = remote.ticket(run.ticket)
    try:
        with checkout.worktrees_lock:
            _start(checkout, claim, ticket)
    except NeedsPersonError as error:
        log.warning("%s is frozen: %s", ticket.key, error)
        remote.freeze(ticket.key, str(error))
        notify(checkout, "question", str(error), ticket)
    except Exception as error:
        # An addon may fail in any way, and the other tickets must still run.
        log.warning("%s: run %s did not start: %s", ticket.key, run.id, error)
        checkout.job(run.id).stop()
        remote.update_run(run, state="failed", error_log=f"It did not start: {error}"[:5000])


def _start(checkout: Checkout, claim: Claim, ticket: Ticket) -> None:
    run, settings, branches = claim.run, checkout.settings, checkout.branches
    if not (name := checkout.accounts.choose(ticket)):
        raise BakerError(checkout.accounts.withheld())
    for earlier in ("check", "done"):
        checkout.job(f"{ticket.key}.{earlier}").discard()
    if branches:
        branches.fetch()
        branches.forget_merged(ticket.key)
    worktree = ensure_worktree(checkout, ticket)
    build_on_others(checkout, ticket)
    conflicts = _catch_up(checkout, ticket)
    brief = read_record(checkout.ticket_folder(ticket.key) / "brief.json").get("text", "")
    prompt = prompt_for(ticket, settings.base, brief, conflicts)
    launch = checkout.accounts.agents[name].launch(prompt, worktree, _TOOLS)
    steps = set_up_steps(checkout, ticket.key, worktree, checkout.steps("before_run"))
    steps.append(Step(AGENT_STEP, launch.command, settings.run_seconds, launch.stdin))
    variables = checkout.variables(ticket.key, run.ticket_state, run.id)
    variables |= {**launch.variables, "BAKER_URL": claim.url, "BAKER_TOKEN": claim.token}
    # Before the start: a claim can expire, and must then have no agent.
    checkout.remote.update_run(run, state="running", agent=name, worktree=str(worktree))
    job = checkout.job(run.id)
    job.discard()
    notes = {"ticket": ticket.key, "agent": name, "problems": branches and branches.take_problems()}
    job.start(checkout.executor, steps, worktree, variables, **notes)
    log.info("%s: %s started run %s, for %s", ticket.key, name, run.id, run.ticket_state)


def _catch_up(checkout: Checkout, ticket: Ticket) -> list[str] | None:
    """Work starts from today's base. Returns the conflicts, if a merge waits for the agent."""
    if not (branches := checkout.branches) or ticket.state != "working":
        return None
    worktree = branches.worktree(ticket.key)
    if worktree.branch() and not (worktree.unfinished() or worktree.uncommitted()):
        try:
            if branches.bring_in_base(ticket.key, ticket.branch):
                branches.begin_base_merge(ticket.key, ticket.branch)
        except BakerError as error:
            log.warning("%s: the base was not brought in: %s", ticket.key, error)
    return worktree.unresolved() if worktree.unfinished() == "merge" else None
