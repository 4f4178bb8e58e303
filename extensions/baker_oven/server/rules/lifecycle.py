"""The steps that tickets' and runs' rules share. Each expects the ticket to be locked."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, Sum
from django.utils import timezone

from baker.api.secrets import redact
from baker_oven import states
from baker_oven.server.models import Event, Run, Ticket
from baker_oven.server.rules.access import THE_OVEN, Actor
from baker_oven.server.rules.refusals import ForbiddenError, require_transition

FAILURES_TO_PARK = 3
PARKING_TIME = timedelta(hours=2)


def lock_ticket(actor: Actor, key: str) -> Ticket:
    """Every change to a ticket or its runs starts here, so that they happen one at a time."""
    ticket = Ticket.objects.select_for_update(no_key=True).get(pk=key)
    # The run may have ended while this request waited for the lock.
    if actor.run and not Run.objects.filter(pk=actor.run.pk, state__in=states.LIVE).exists():
        raise ForbiddenError("This run has ended, and its rights with it.")
    return ticket


def record(actor: Actor, ticket: Ticket, subject: str, old: Any, new: Any) -> None:
    # Runs and comments come and go without making a person's view of the ticket stale.
    if not subject.startswith(("run ", "review ", "comment ")):
        ticket.version += 1
    Event.objects.create(
        ticket=ticket,
        actor=str(actor),
        conductor=actor.conductor_name,
        subject=subject,
        old="" if old is None else str(old),
        new="" if new is None else str(new),
    )


def move_run(actor: Actor, ticket: Ticket, run: Run, state: str, cause: str = "") -> None:
    require_transition(states.RUN, f"Run {run.pk}", run.state, state)
    record(actor, ticket, f"run {run.pk}", run.state, state)
    run.state = state
    run.error_log = "\n".join(filter(None, [run.error_log, redact(cause)]))
    if state not in states.LIVE:
        run.ended = timezone.now()
    if state == "expired":
        run.pending = None
    run.save()
    if state == "failed":
        _park_if_failing(ticket)


def end_live_runs(actor: Actor, ticket: Ticket, state: str, cause: str = "") -> list[Run]:
    runs = list(ticket.runs.filter(state__in=states.LIVE))
    for run in runs:
        move_run(actor, ticket, run, state, cause)
    return runs


def cancelled_by(actor: Actor, reason: str) -> str:
    return f"cancelled by {actor}: {reason}" if reason else f"cancelled by {actor}"


def freeze(actor: Actor, ticket: Ticket, kind: str, reason: str) -> None:
    reason = redact(reason)
    end_live_runs(actor, ticket, "cancelled", f"frozen by {actor}: {reason}")
    record(actor, ticket, "frozen", ticket.frozen_reason, reason)
    ticket.frozen_for, ticket.frozen_reason = kind, reason[:2000]


def unfreeze(actor: Actor, ticket: Ticket) -> None:
    record(actor, ticket, "frozen", ticket.frozen_reason, None)
    if ticket.frozen_for == "cap":
        ticket.counted_after = last_run_id(ticket)
    elif ticket.frozen_for == "approval":
        ticket.needs_approval = False
    ticket.frozen_for = ticket.frozen_reason = ""
    if ticket.needs_approval:
        require_approval(ticket)


def require_approval(ticket: Ticket) -> None:
    """A question or a hold keeps its place, and the approval is asked for after it."""
    ticket.needs_approval = True
    if not ticket.frozen:
        freeze(THE_OVEN, ticket, "approval", approval_reason(ticket.state))


def approval_reason(state: str) -> str:
    return f"A person must approve {state}."


def give_up(actor: Actor, ticket: Ticket, run: Run, reason: str) -> None:
    """Another agent would meet the same obstacle, so the ticket waits for a person."""
    run.given_up = True
    move_run(actor, ticket, run, "cancelled", cancelled_by(actor, reason))
    freeze(actor, ticket, "gave-up", f"The agent gave up: {reason or 'no reason was given.'}")


def freeze_if_capped(ticket: Ticket) -> None:
    """Between runs."""
    if (
        ticket.phase != "open"
        or ticket.frozen
        or ticket.runs.filter(state__in=states.LIVE).exists()
    ):
        return
    if reason := cap_reached(ticket):
        freeze(THE_OVEN, ticket, "cap", reason)


def cap_reached(ticket: Ticket) -> str:
    """Which one, in words. A usage limit is not the ticket's fault, so that run is not counted."""
    runs = ticket.runs.filter(pk__gt=ticket.counted_after).exclude(state="expired")
    used = runs.aggregate(
        count=Count("pk", filter=Q(hit_limit=False)), time=Sum("seconds"), spent=Sum("tokens")
    )
    project = ticket.project
    for unit, amount, cap in (
        ("runs", used["count"], project.max_runs),
        ("minutes", (used["time"] or 0) // 60, project.max_minutes),
        ("tokens", used["spent"] or 0, project.max_tokens),
    ):
        if amount >= cap:
            return f"It has used {amount:,} {unit}, and the cap is {cap:,}."
    return ""


def last_run_id(ticket: Ticket) -> int:
    return ticket.runs.order_by("-pk").values_list("pk", flat=True).first() or 0


def save(ticket: Ticket) -> Ticket:
    # Approval was turned on while it ran, and that run has ended without moving it.
    if ticket.needs_approval and not ticket.runs.filter(state__in=states.LIVE).exists():
        require_approval(ticket)
    freeze_if_capped(ticket)
    ticket.updated = timezone.now()
    ticket.save()
    return ticket


def _park_if_failing(ticket: Ticket) -> None:
    counted = ticket.runs.filter(pk__gt=ticket.retried_after).exclude(state="cancelled")
    newest = list(counted.order_by("-pk").values_list("state", flat=True)[:FAILURES_TO_PARK])
    if newest == ["failed"] * FAILURES_TO_PARK:
        ticket.parked_until = timezone.now() + PARKING_TIME
        record(THE_OVEN, ticket, "parked", None, f"{FAILURES_TO_PARK} runs failed")
