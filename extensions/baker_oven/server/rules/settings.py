"""A project's changed caps and approvals also hold for the tickets that are waiting."""

from django.db.models import Exists, F, OuterRef, QuerySet

from baker_oven import states
from baker_oven.server.models import Event, Project, Run
from baker_oven.server.rules import lifecycle
from baker_oven.server.rules.access import THE_OVEN

_CAPS = ("max_runs", "max_minutes", "max_tokens")


def apply_to_waiting(old: Project, project: Project) -> None:
    """The project must be locked and saved."""
    live = Run.objects.filter(ticket=OuterRef("pk"), state__in=states.LIVE)
    waiting = project.tickets.filter(phase="open").exclude(Exists(live))
    for state in set(project.approve_before) - set(old.approve_before):
        project.tickets.filter(state=state).update(needs_approval=True)
        reason = lifecycle.approval_reason(state)
        _set_freeze(waiting.filter(state=state, frozen_for=""), "approval", "", reason)
    for state in set(old.approve_before) - set(project.approve_before):
        project.tickets.filter(state=state).update(needs_approval=False)
        reason = lifecycle.approval_reason(state)
        _set_freeze(waiting.filter(state=state, frozen_for="approval"), "", reason, "")
    if any(getattr(old, name) != getattr(project, name) for name in (*_CAPS, "approve_before")):
        started = waiting.filter(Exists(Run.objects.filter(ticket=OuterRef("pk"))))
        for key in list(started.filter(frozen_for__in=("", "cap")).values_list("pk", flat=True)):
            _judge_caps(key)


def _set_freeze(tickets: QuerySet, kind: str, old_reason: str, reason: str) -> None:
    """All at once, since a backlog can be long."""
    keys = tickets.select_for_update(no_key=True).values_list("pk", flat=True)
    facts = {"actor": str(THE_OVEN), "subject": "frozen", "old": old_reason, "new": reason}
    Event.objects.bulk_create((Event(ticket_id=key, **facts) for key in keys), batch_size=1000)
    tickets.update(frozen_for=kind, frozen_reason=reason, version=F("version") + 1)


def _judge_caps(key: str) -> None:
    """Unlike a person's unfreezing, this does not start the count again."""
    ticket = lifecycle.lock_ticket(THE_OVEN, key)
    was_capped = ticket.frozen_for == "cap"
    if was_capped and lifecycle.cap_reached(ticket) != ticket.frozen_reason:
        counted_after = ticket.counted_after
        lifecycle.unfreeze(THE_OVEN, ticket)
        ticket.counted_after = counted_after
        lifecycle.save(ticket)
    elif not ticket.frozen and lifecycle.cap_reached(ticket):
        lifecycle.save(ticket)
