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
from baker_oven.server.rules.refusals import ConflictError, ForbiddenError
from baker_oven.server.rules.repeats import require_version


@transaction.atomic
def report_check(actor: Actor, ticket: Ticket, given: dict[str, Any]) -> None:
    """A conductor says what it found. A fault sends the ticket back."""
    verdict = given["verdict"]
    # Anyone who may send work back may do so for a fault that their own merge found.
    ticket = _lock_for_report(actor, ticket, may_be_colleague=verdict in states.FAULTS)
    # A merge can find a fault in work that passed by itself.
    is_from_merge = ticket.state == "done" and verdict in states.FAULTS and not ticket.merged
    if given["moves"] != ticket.moves or not (ticket.verdict == states.DUE or is_from_merge):
        raise ConflictError(f"{ticket.pk} no longer waits for this check.")
    record(actor, ticket, "verdict", None, verdict)
    ticket.verdict, ticket.checked_commit = verdict, given["commit"]
    if evidence := given["evidence"]:
        author = (
            f"conductor {actor.conductor_name}"
            if actor.is_person and actor.conductor_name
            else str(actor)
        )
        ticket.comments.create(author=author, kind="verification", body=redact(evidence))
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
    ticket = _lock_for_report(actor, ticket, may_be_colleague=True)
    if ticket.state != "done":
        raise ConflictError(f"{ticket.pk} is in {ticket.state}. Only a done ticket is merged.")
    if ticket.merged:
        return
    record(actor, ticket, "merged", None, f"{given['how']} {given['commit'][:12]}")
    ticket.merged_how, ticket.merged_commit = given["how"], given["commit"]
    ticket.merged_at, ticket.merge_asked, ticket.merge_note = timezone.now(), "", ""
    if ticket.verdict == states.DUE:
        ticket.verdict = ""
    # `updated` stays, since reports take it for the time at which a ticket finished.
    ticket.save()


@transaction.atomic
def rework(actor: Actor, ticket: Ticket, text: str, version: int | None = None) -> None:
    """A person sends work back, with what the next agent must do."""
    actor.require_contributor(ticket.project_id)
    ticket = lock_ticket(actor, ticket.pk)
    require_version(ticket, version)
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


@transaction.atomic
def ask_merge(actor: Actor, ticket: Ticket, *, squash: bool, version: int | None = None) -> None:
    """Its conductor will run `baker oven merge` in the owner's checkout."""
    actor.require_contributor(ticket.project_id)
    ticket = lock_ticket(actor, ticket.pk)
    if not may_ask_merge(actor, ticket):
        raise ForbiddenError("Only the owner of the machine that has its branch may merge it.")
    require_version(ticket, version)
    if ticket.state != "done" or ticket.merged or not ticket.is_settled:
        raise ConflictError(f"{ticket.pk} is not finished, or is merged already.")
    if not ticket.conductor.checks:
        raise ConflictError(f"The conductor {ticket.conductor.name} cannot merge. Upgrade it.")
    ticket.merge_asked, ticket.merge_note = "squash" if squash else "merge", ""
    record(actor, ticket, "merge asked", None, ticket.merge_asked)
    ticket.save()


def may_ask_merge(actor: Actor, ticket: Ticket) -> bool:
    return bool(actor.is_person and ticket.conductor and actor.operates(ticket.conductor.machine))


@transaction.atomic
def report_unmerged(actor: Actor, ticket: Ticket, reason: str) -> None:
    """The merge that was asked for has ended without merging it."""
    ticket = _lock_for_report(actor, ticket)
    if ticket.merge_asked:
        ticket.merge_asked, ticket.merge_note = "", redact(reason)[:2000]
        record(actor, ticket, "not merged", None, ticket.merge_note)
        ticket.save()


def _lock_for_report(actor: Actor, ticket: Ticket, *, may_be_colleague: bool = False) -> Ticket:
    """People review and merge on the strength of these, so they come from where the branch is."""
    ticket = lock_ticket(actor, ticket.pk)
    if ticket.conductor and not (may_be_colleague and actor.is_person):
        actor.require_operator(ticket.conductor.machine, ticket.project_id)
    else:
        actor.require_contributor(ticket.project_id)
    return ticket
