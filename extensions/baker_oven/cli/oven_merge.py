"""`baker oven merge`: bring finished tickets into the base branch."""

from argparse import Namespace
from textwrap import indent
from typing import Any

from baker.api import BakerError, UsageError, confirm, is_terminal, print_json, say, warning
from baker_oven.background import noted_process
from baker_oven.branches.tickets import Branches
from baker_oven.cli.consent import require_consent
from baker_oven.cli.looking_on import open_checkout
from baker_oven.client.api import Api
from baker_oven.client.thread import last_words
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.contract import ReviewingRemote, Ticket
from baker_oven.conductor.merge_plan import Candidate, plan_merges, work_held
from baker_oven.conductor.merged import landing_of, notice_merges, record_merge, tip_of
from baker_oven.conductor.merging import MERGED, NOT_MERGED, PURPOSE, SENT_BACK, Merger, Outcome
from baker_oven.conductor.reap import clear_merged_branches
from baker_oven.conductor.scratch import git_branches, only_one


def merge(arguments: Namespace) -> int:
    if bool(arguments.keys) == arguments.all or (arguments.all and arguments.mark):
        raise UsageError("name the tickets to merge", "Give their keys, or else --all.")
    checkout, remote = open_checkout()
    branches = git_branches(checkout)
    if not branches.local_tip(branches.base.name):
        raise BakerError(
            f"{branches.base.name} is no local branch", "Correct `base` in baker.toml."
        )
    with only_one(checkout, PURPOSE):
        for problem in branches.look_upstream():
            warning(problem)
        unmerged = _unmerged(checkout, remote, is_dry_run=arguments.dry_run)
        named = _still_unmerged(arguments, unmerged)
        if arguments.mark:
            return _mark(checkout, branches, [t for t in unmerged if t.key in named], arguments)
        plan = plan_merges(checkout, unmerged, named) if named or arguments.all else []
        return _carry_out(checkout, remote, plan, arguments)


def _unmerged(checkout: Checkout, remote: ReviewingRemote, *, is_dry_run: bool) -> list[Ticket]:
    if is_dry_run:
        return [each for each in remote.unmerged_tickets() if not landing_of(checkout, each)]
    return notice_merges(checkout)


def _still_unmerged(arguments: Namespace, unmerged: list[Ticket]) -> list[str]:
    keys = {ticket.key for ticket in unmerged}
    for key in (key for key in arguments.keys if key not in keys):
        ticket = next(Api.connect().find("tickets", key=key), None)
        if not ticket:
            raise BakerError(
                f"there is no ticket {key} that you can see", "Try `baker ticket list`."
            )
        if not (ticket["merged"] or (ticket["state"] == "done" and arguments.dry_run)):
            state = "in another project" if ticket["state"] == "done" else f"in {ticket['state']}"
            raise BakerError(f"{key} is {state}", "Only this project's done tickets can be merged.")
        say(f"{key} is merged already.", to_stderr=arguments.json)
    return [key for key in arguments.keys if key in keys]


def _carry_out(
    checkout: Checkout, remote: ReviewingRemote, plan: list[Candidate], arguments: Namespace
) -> int:
    branches = git_branches(checkout)
    # With that setting, the user wants no merge commits.
    squashes = arguments.squash or branches.git.run("config", "merge.ff").stdout.strip() == "only"
    if not arguments.json:
        _show_plan(checkout, plan, squashes=squashes)
    outcomes: dict[str, Outcome] = {}
    has_work = any(not candidate.obstacle for candidate in plan) and not arguments.dry_run
    is_agreed = has_work and _is_agreed(arguments, "Merge?")
    if is_agreed:
        require_consent(checkout.root, checkout.settings, is_granted=arguments.trust)
        merger = Merger(checkout, remote, squashes=squashes, runs_hooks=not arguments.no_hooks)
        for candidate in (each for each in plan if not each.obstacle):
            outcome = outcomes[candidate.ticket.key] = _merge_one(merger, candidate, outcomes)
            if not arguments.json:
                _show_outcome(candidate.ticket.key, outcome)
    if arguments.json:
        tickets = [_as_json(each, outcomes.get(each.ticket.key)) for each in plan]
        print_json({"base": branches.base.name, "applied": is_agreed, "tickets": tickets})
    else:
        _say_what_follows(checkout, {outcome.result for outcome in outcomes.values()})
    is_refused = any(each.obstacle and each.ticket.key in arguments.keys for each in plan)
    has_failed = any(outcome.result != MERGED for outcome in outcomes.values())
    return int(is_refused or has_failed or (has_work and not is_agreed))


def _say_what_follows(checkout: Checkout, results: set[str]) -> None:
    if SENT_BACK in results:
        is_running = noted_process(conductor_note(checkout.root))
        how = "The conductor" if is_running else "`baker oven start`"
        say(f"{how} gives what was sent back to an agent. Merge again when that is done.")
    if MERGED in results and git_branches(checkout).git.must("remote"):
        say(f"Nothing is pushed. Push {checkout.settings.base} when you are ready.")


def _merge_one(merger: Merger, candidate: Candidate, outcomes: dict[str, Outcome]) -> Outcome:
    if left := [
        key for key in candidate.after if key in outcomes and outcomes[key].result != MERGED
    ]:
        return Outcome(NOT_MERGED, f"It waits for {', '.join(left)}.")
    summary = last_words(Api.connect(), candidate.ticket.key)["summary"]
    return merger.merge(candidate.ticket, candidate.tip, summary)


def _mark(
    checkout: Checkout, branches: Branches, tickets: list[Ticket], arguments: Namespace
) -> int:
    """For a merge by hand that left no trace that baker can find."""
    keys, base = [ticket.key for ticket in tickets], branches.base
    for ticket in tickets:
        # A mark says that the base has the whole branch, so that work would never be merged.
        held = work_held(checkout, ticket, tip_of(branches, ticket), base.tip())
        if others := [t.key for t in held if t.key not in keys and t.state != "cancelled"]:
            raise BakerError(
                f"{ticket.key} holds unmerged work of {', '.join(others)}",
                "Merge that first, or mark it too.",
            )
    if tickets and not arguments.json:
        say(f"To count as merged, with no change to {base.name}: {', '.join(keys)}")
    is_agreed = bool(tickets) and not arguments.dry_run and _is_agreed(arguments, "Mark them?")
    if is_agreed:
        with checkout.worktrees_lock:
            for ticket in tickets:
                tip = tip_of(branches, ticket)
                if problem := record_merge(checkout, ticket, "hand", tip, base.tip()):
                    warning(problem)
            clear_merged_branches(checkout)
    if arguments.json:
        print_json({"base": base.name, "applied": is_agreed, "tickets": [{"key": k} for k in keys]})
    return int(bool(tickets) and not (is_agreed or arguments.dry_run))


def _is_agreed(arguments: Namespace, question: str) -> bool:
    if arguments.yes or (is_terminal() and not arguments.json):
        return bool(arguments.yes or confirm(question))
    say("Nothing was changed. Add -y to go ahead.", to_stderr=arguments.json)
    return False


def _show_plan(checkout: Checkout, plan: list[Candidate], *, squashes: bool) -> None:
    settings, ready = checkout.settings, [each for each in plan if not each.obstacle]
    if ready:
        verify = settings.commands.get("verify")
        checked = (
            f"each once `{verify}` passes on it" if verify else "with no `verify` to check them"
        )
        say((f"To {'squash' if squashes else 'merge'} into {settings.base}, {checked}:", "bold"))
    else:
        say("Nothing is ready to merge.")
    for candidate in ready:
        say(f"  {candidate.ticket.key} {candidate.ticket.title}")
        if conflict := describe_conflict(candidate.conflicts, candidate.conflicts_with):
            fate = " It will go back to an agent." if candidate.conflicts else ""
            say((f"    {conflict}{fate}", "yellow"))
    for candidate in (each for each in plan if each.obstacle):
        say((f"{candidate.ticket.key} stays. {candidate.obstacle}", "yellow"))


def describe_conflict(paths: list[str], others: list[str]) -> str:
    if paths:
        return f"It conflicts with {', '.join(others)} in {', '.join(paths[:10])}."
    return f"It must wait until the conflict of {', '.join(others)} is resolved." if others else ""


def _show_outcome(key: str, outcome: Outcome) -> None:
    as_commit = f" as {outcome.commit[:12]}" if outcome.commit else ""
    say((f"{key} is {outcome.result}{as_commit}.", "green" if outcome.result == MERGED else "red"))
    if outcome.reason:
        say(indent(outcome.reason, "  "))


def _as_json(candidate: Candidate, outcome: Outcome | None) -> dict[str, Any]:
    planned = Outcome(NOT_MERGED, candidate.obstacle) if candidate.obstacle else Outcome("planned")
    facts = {"key": candidate.ticket.key, "title": candidate.ticket.title}
    return facts | {"conflicts": candidate.conflicts} | (outcome or planned)._asdict()
