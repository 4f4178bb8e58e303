"""A ticket's change of state, and all that follows from it. The ticket must be locked."""

from baker_oven import states
from baker_oven.server.models import Conductor, Ticket
from baker_oven.server.rules import lifecycle
from baker_oven.server.rules.access import THE_OVEN, Actor
from baker_oven.server.rules.lifecycle import record
from baker_oven.server.rules.refusals import ConflictError, require_transition


def move(actor: Actor, ticket: Ticket, state: str) -> None:
    if (ticket.state, state) == ("done", "working") and not ticket.merged:
        raise ConflictError(
            f"{ticket.pk} cannot go from done to working. Send it back with `baker ticket rework`."
        )
    require_transition(states.TICKET, ticket.pk, ticket.state, state)
    if actor.run and state == "done" and (children := open_children(ticket)):
        raise ConflictError(
            f"{ticket.pk} is an epic, and waits for {', '.join(children)}. Move it to another "
            "state: it runs again when they are done."
        )
    _end_runs(actor, ticket, state)
    _enter(actor, ticket, state)
    assign_to_only_conductor(ticket)
    is_checked = state in ("review", "done") and ticket.conductor and ticket.conductor.checks
    if is_checked or state == "cancelled" or ticket.verdict not in states.FAULTS:
        ticket.verdict = states.DUE if is_checked else ""
    gate(ticket)


def send_back(actor: Actor, ticket: Ticket, cause: str) -> None:
    """To `working`, from `done` too. That state was approved before, so it is not asked again."""
    lifecycle.end_live_runs(actor, ticket, "cancelled", f"sent back by {actor}: {cause}")
    _enter(actor, ticket, "working")


def gate(ticket: Ticket) -> None:
    if ticket.state in ticket.project.approve_before:
        lifecycle.require_approval(ticket)


def open_children(ticket: Ticket) -> list[str]:
    """Those that an epic waits for. One that itself waits for the epic does not count."""
    if ticket.ticket_type != "epic":
        return []
    children = ticket.children.exclude(blockers=ticket).order_by("number")
    return [child.pk for child in children if not child.is_settled]


def assign_to_only_conductor(ticket: Ticket) -> None:
    """For a ticket that left qualification before any claim, and so would never be claimed."""
    if ticket.conductor_id or ticket.phase != "open" or ticket.state == states.FIRST:
        return
    conductors = list(Conductor.objects.filter(project=ticket.project_id)[:2])
    if len(conductors) == 1 and not ticket.runs.exists():
        record(THE_OVEN, ticket, "conductor", None, conductors[0].name)
        ticket.conductor = conductors[0]


def take_waiting_tickets(conductor: Conductor) -> None:
    """Those that were moved while the project had no conductor."""
    waiting = Ticket.objects.filter(project=conductor.project_id, conductor=None, phase="open")
    for key in waiting.exclude(state=states.FIRST).values_list("pk", flat=True):
        ticket = lifecycle.lock_ticket(THE_OVEN, key)
        assign_to_only_conductor(ticket)
        ticket.save(update_fields=["conductor"])


def _end_runs(actor: Actor, ticket: Ticket, state: str) -> None:
    if actor.run:
        lifecycle.end_live_runs(actor, ticket, "done")
    elif state == "cancelled":
        lifecycle.end_live_runs(actor, ticket, "cancelled", f"ticket cancelled by {actor}")
    else:
        cause = f"stopped early: {actor} moved the ticket to {state}"
        lifecycle.end_live_runs(actor, ticket, "done", cause)


def _enter(actor: Actor, ticket: Ticket, state: str) -> None:
    record(actor, ticket, "state", ticket.state, state)
    ticket.state, ticket.parked_until = state, None
    ticket.phase = "open" if state in states.OPEN else "closed"
    ticket.moves += 1
    ticket.needs_approval, ticket.merge_asked, ticket.merge_note = False, "", ""
    if ticket.frozen and (ticket.phase == "closed" or ticket.frozen_for == "approval"):
        lifecycle.unfreeze(actor, ticket)
