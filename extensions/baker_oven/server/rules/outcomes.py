"""What becomes of a ticket's work: it is checked, sent back or merged."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from baker.api.secrets import redact
from baker_oven import states
from baker_oven.server.models import Change, Ticket
from baker_oven.server.rules import lifecycle
from baker_oven.server.rules.access import THE_OVEN, Actor
from baker_oven.server.rules.lifecycle import lock_ticket, record
from baker_oven.server.rules.moves import send_back
from baker_oven.server.rules.refusals import ConflictError


@transaction.atomic
def report_check(actor: Actor, ticket: Ticket, given: dict[str, Any]) -> None:
    """A conductor says what it found. A fault sends the ticket back."""
    ticket = _lock_for_report(actor, ticket)
    verdict = given["verdict"]
    # A merge can find a fault in work that passed by itself.
    is_from_merge = ticket.state == "done" and verdict in states.FAULTS and not ticket.merged
    if given["moves"] != ticket.moves or not (ticket.verdict == states.DUE or is_from_merge):
        raise ConflictError(f"{ticket.pk} no longer waits for this check.")
    record(actor, ticket, "verdict", None, verdict)
    ticket.verdict, ticket.checked_commit = verdict, given["commit"]
    if evidence := given["evidence"]:
        ticket.comments.create(author=str(actor), kind="verification", body=redact(evidence))
    if verdict in states.FAULTS:
        send_back(THE_OVEN, ticket, f"its check found: {verdict}")
    lifecycle.save(ticket)


@transaction.atomic
def report_change(actor: Actor, ticket: Ticket, given: dict[str, Any]) -> None:
    ticket = _lock_for_report(actor, ticket)
    commits = [{"id": each["id"], "subject": redact(each["subject"])} for each in given["commits"]]
    texts = {name: redact(given[name]) for name in ("diffstat", "diff")}
    Change.objects.update_or_create(ticket=ticket, defaults=given | texts | {"commits": commits})


@transaction.atomic
def report_merge(actor: Actor, ticket: Ticket, given: dict[str, Any]) -> None:
    ticket = _lock_for_report(actor, ticket)
    if ticket.state != "done":
        raise ConflictError(f"{ticket.pk} is in {ticket.state}. Only a done ticket is merged.")
    if ticket.merged:
        return
    record(actor, ticket, "merged", None, f"{given['how']} {given['commit'][:12]}")
    ticket.merged_how, ticket.merged_commit = given["how"], given["commit"]
    ticket.merged_at = timezone.now()
    if ticket.verdict == states.DUE:
        ticket.verdict = ""
    # `updated` stays, since reports take it for the time at which a ticket finished.
    ticket.save()


@transaction.atomic
def rework(actor: Actor, ticket: Ticket, text: str) -> None:
    """A person sends work back, with what the next agent must do."""
    actor.require_contributor(ticket.project_id)
    ticket = lock_ticket(actor, ticket.pk)
    if ticket.merged:
        raise ConflictError(f"{ticket.pk} is merged already. File a new ticket.")
    if ticket.state not in ("working", "review", "done"):
        raise ConflictError(f"{ticket.pk} is in {ticket.state}, so it has no work to send back.")
    ticket.comments.create(
        author=str(actor), user=actor.user, kind="review", review_state="accepted", body=text
    )
    send_back(actor, ticket, "rework")
    if ticket.frozen:
        lifecycle.unfreeze(actor, ticket)
    if ticket.verdict not in states.FAULTS:
        ticket.verdict = ""
    # The person wants more work, whatever the ticket has used.
    ticket.counted_after = ticket.retried_after = lifecycle.last_run_id(ticket)
    lifecycle.save(ticket)


def _lock_for_report(actor: Actor, ticket: Ticket) -> Ticket:
    ticket = lock_ticket(actor, ticket.pk)
    if actor.machine and ticket.conductor:
        actor.require_operator(ticket.conductor.machine, ticket.project_id)
    else:
        actor.require_contributor(ticket.project_id)
    return ticket
