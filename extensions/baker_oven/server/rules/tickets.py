"""File a ticket and change it."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from baker_oven import states
from baker_oven.server.models import Conductor, Project, Term, Ticket
from baker_oven.server.rules import lifecycle, moves
from baker_oven.server.rules.access import THE_OVEN, Actor
from baker_oven.server.rules.comments import create_comment
from baker_oven.server.rules.fields import check_fields, require_no_deadlock
from baker_oven.server.rules.lifecycle import lock_ticket, record
from baker_oven.server.rules.refusals import (
    ConflictError,
    ForbiddenError,
    RefusedError,
)
from baker_oven.server.rules.repeats import require_version

_PLAIN = ("title", "body", "ticket_type", "method", "priority", "assignee", "parent", "source")
_SETS = ("labels", "reviewers", "blockers", "environments")
_FREEZING = {"frozen", "frozen_reason"}
_FOR_AGENTS_CHILDREN = {
    "project",
    "title",
    "body",
    "ticket_type",
    "method",
    "priority",
    "labels",
    "parent",
    "blockers",
}
CHILD_LIMIT = 50
_HELD = "An agent filed this. Unfreeze it to let it run."


@transaction.atomic
def create_ticket(actor: Actor, given: dict[str, Any]) -> Ticket:
    project = _lock_project(given["project"].pk)
    first = "working" if given.get("method") == states.QUICK else states.FIRST
    if given.get("state", first) != first:
        raise RefusedError(f"This ticket starts in {first}.")
    if actor.run:
        given = _as_child(actor, given)
    else:
        actor.require_contributor(project.pk)
    if project.archived:
        raise ConflictError(f"{project.pk} is archived, so it takes no new tickets.")
    project.last_number += 1
    project.save(update_fields=["last_number"])
    key = f"{project.pk}-{project.last_number}"
    branch = _branch_for(key, given["title"])
    ticket = Ticket(key=key, project=project, number=project.last_number, branch=branch)
    ticket.state, ticket.conductor = first, actor.run.conductor if actor.run else None
    ticket.save(force_insert=True)
    record(actor, ticket, "state", None, ticket.state)
    _change(actor, ticket, given, is_new=True)
    if actor.run and project.hold_agent_tickets:
        lifecycle.freeze(THE_OVEN, ticket, "hold", _HELD)
    moves.gate(ticket)
    return lifecycle.save(ticket)


@transaction.atomic
def change_ticket(actor: Actor, ticket: Ticket, given: dict[str, Any]) -> Ticket:
    if given.keys() & {"parent", "blockers", "ticket_type"}:
        # Two requests could each add one half of a cycle.
        _lock_project(ticket.project_id)
    ticket, given = lock_ticket(actor, ticket.pk), dict(given)
    version = given.pop("version", None)
    if actor.run and _is_own(actor, ticket):
        allowed = given.keys() <= {"state", *_FREEZING} and given.get("frozen", True)
    elif actor.machine and _is_own(actor, ticket):
        allowed = given.keys() <= _FREEZING and given.get("frozen", True)
    else:
        actor.require_contributor(ticket.project_id)
        allowed = True
    if not allowed:
        raise ForbiddenError(
            "An agent may only move and freeze its ticket, and a machine freeze it."
        )
    require_version(ticket, version)
    is_made_quick = given.get("method") == states.QUICK and ticket.method != states.QUICK
    if is_made_quick and ticket.state == states.FIRST and not ticket.runs.exists():
        given.setdefault("state", "working")
    _change(actor, ticket, given)
    return lifecycle.save(ticket)


@transaction.atomic
def answer_ticket(actor: Actor, ticket: Ticket, text: str, version: int | None) -> Ticket:
    """Comment and unfreeze, both or neither."""
    actor.require_contributor(ticket.project_id)
    ticket = lock_ticket(actor, ticket.pk)
    require_version(ticket, version)
    if text:
        create_comment(actor, {"ticket": ticket, "body": text})
    if ticket.frozen:
        lifecycle.unfreeze(actor, ticket)
    return lifecycle.save(ticket)


@transaction.atomic
def retry_ticket(actor: Actor, ticket: Ticket) -> Ticket:
    actor.require_contributor(ticket.project_id)
    ticket = lock_ticket(actor, ticket.pk)
    _release(actor, ticket)
    if ticket.frozen_for == "cap":
        lifecycle.unfreeze(actor, ticket)
    return lifecycle.save(ticket)


@transaction.atomic
def cancel_runs(actor: Actor, ticket: Ticket, reason: str) -> Ticket:
    ticket = lock_ticket(actor, ticket.pk)
    if actor.run and _is_own(actor, ticket):
        lifecycle.give_up(actor, ticket, ticket.runs.get(pk=actor.run.pk), reason)
        return lifecycle.save(ticket)
    actor.require_contributor(ticket.project_id)
    cause = lifecycle.cancelled_by(actor, reason)
    if not lifecycle.end_live_runs(actor, ticket, "cancelled", cause):
        raise ConflictError(f"{ticket.pk} has no live run.")
    return lifecycle.save(ticket)


def _change(actor: Actor, ticket: Ticket, given: dict[str, Any], *, is_new: bool = False) -> None:
    check_fields(ticket, given)
    given = _with_method_of_type(ticket, given)
    for name in (name for name in _PLAIN if name in given):
        if not is_new and getattr(ticket, name) != given[name]:
            record(actor, ticket, name, _shown(getattr(ticket, name)), _shown(given[name]))
        setattr(ticket, name, given[name])
    for name in (name for name in _SETS if name in given):
        new = _labels(ticket, given[name]) if name == "labels" else given[name]
        if not is_new and set(old := getattr(ticket, name).all()) != set(new):
            record(actor, ticket, name, _shown_all(old), _shown_all(new))
        getattr(ticket, name).set(new)
    if given.keys() & {"parent", "blockers", "ticket_type", "conductor"}:
        # Its owner asked for the merge of the ticket as it was, and of what it built on then.
        ticket.merge_asked = ""
    if given.keys() & {"parent", "blockers", "ticket_type"}:
        ticket.save()
        require_no_deadlock(ticket)
    if "conductor" in given and given["conductor"] != ticket.conductor:
        _assign(actor, ticket, given["conductor"])
    if given.get("frozen") is False and ticket.frozen:
        lifecycle.unfreeze(actor, ticket)
    # An agent that names its own state has done nothing, and must hear so.
    if given.get("state", ticket.state) != ticket.state or (
        actor.run and "state" in given and not is_new
    ):
        moves.move(actor, ticket, given["state"])
    if given.get("frozen"):
        if ticket.phase != "open":
            raise ConflictError(f"{ticket.pk} is {ticket.state}, so it cannot be frozen.")
        reason = given.get("frozen_reason") or "No reason was given."
        lifecycle.freeze(actor, ticket, "question" if actor.run else "hold", reason)
    elif given.get("frozen_reason"):
        raise RefusedError("A reason goes with frozen = true.")


def _with_method_of_type(ticket: Ticket, given: dict[str, Any]) -> dict[str, Any]:
    """A type that has a method of the same name gets it, unless another was chosen."""
    was_chosen = "method" in given or ticket.method not in ("default", ticket.ticket_type)
    if was_chosen or given.get("ticket_type", ticket.ticket_type) == ticket.ticket_type:
        return given
    methods = Term.objects.filter(workspace=ticket.project.workspace_id, vocabulary="method")
    has_own = methods.filter(name=given["ticket_type"]).exists()
    return given | {"method": given["ticket_type"] if has_own else "default"}


def _assign(actor: Actor, ticket: Ticket, conductor: Conductor | None) -> None:
    machine = conductor and conductor.machine
    if machine and machine.assignable_by == "owner" and not actor.operates(machine):
        raise ForbiddenError(f"Only its owner may assign work to the machine {machine.name}.")
    record(actor, ticket, "conductor", _shown(ticket.conductor), _shown(conductor))
    lifecycle.end_live_runs(actor, ticket, "cancelled", "conductor reassigned")
    ticket.conductor = conductor
    if ticket.verdict == states.DUE and not (conductor and conductor.checks):
        ticket.verdict = ""
    _release(actor, ticket)


def _release(actor: Actor, ticket: Ticket) -> None:
    if ticket.parked_until:
        record(actor, ticket, "parked", "yes", "no")
    ticket.parked_until, ticket.retried_after = None, lifecycle.last_run_id(ticket)


def _as_child(actor: Actor, given: dict[str, Any]) -> dict[str, Any]:
    assert actor.run
    parent = lock_ticket(actor, actor.run.ticket_id)
    if given.keys() - _FOR_AGENTS_CHILDREN or given.get("parent", parent) != parent:
        raise ForbiddenError(
            "An agent may file only children of its own ticket, and not assign them."
        )
    # Either would let it choose what a person chose for its own ticket.
    own_labels = set(parent.labels.values_list("name", flat=True))
    if any(name.startswith("agent:") for name in set(given.get("labels", ())) - own_labels):
        raise ForbiddenError("An agent may pass on only the `agent:` labels of its own ticket.")
    if given.get("method") == states.QUICK and parent.method != states.QUICK:
        raise ForbiddenError("Only a person, or a quick ticket's agent, may file a quick ticket.")
    # Without both limits, agents could multiply their own work past every cap.
    if (parent.parent and parent.parent.parent_id) or parent.children.count() >= CHILD_LIMIT:
        raise ConflictError(f"An agent may file {CHILD_LIMIT} children, two levels deep.")
    return given | {"parent": parent}


def _is_own(actor: Actor, ticket: Ticket) -> bool:
    if actor.run:
        return actor.run.ticket_id == ticket.pk
    return bool(ticket.conductor and actor.operates(ticket.conductor.machine))


def _labels(ticket: Ticket, names: Iterable[str]) -> list[Term]:
    """Anyone who may edit a ticket may coin a label."""
    place = {"workspace_id": ticket.project.workspace_id, "vocabulary": "label"}
    return [Term.objects.get_or_create(**place, name=name)[0] for name in dict.fromkeys(names)]


def _lock_project(key: str) -> Project:
    return Project.objects.select_for_update(no_key=True).get(pk=key)


def _branch_for(key: str, title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return "-".join([f"oven/{key}", *re.findall("[a-z0-9]+", plain.lower())[:6]])[:60].rstrip("-")


def _shown_all(values: Iterable[Any]) -> str:
    return ", ".join(sorted(map(_shown, values)))


def _shown(value: Any) -> str:
    names = (getattr(value, name, None) for name in ("key", "username", "name"))
    return str(next(filter(None, names), "" if value is None else value))[:500]
