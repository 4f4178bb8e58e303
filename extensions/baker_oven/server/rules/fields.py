"""What a ticket may point at: its own project's things, and no circle."""

from typing import Any

from django.db.models import F

from baker_oven.server.models import Term, Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.refusals import ConflictError, RefusedError


def check_fields(ticket: Ticket, given: dict[str, Any]) -> None:
    project = ticket.project
    for field, vocabulary in (("ticket_type", "type"), ("method", "method")):
        terms = Term.objects.filter(workspace=project.workspace_id, vocabulary=vocabulary)
        if field in given and given[field] not in (names := sorted(t.name for t in terms)):
            raise RefusedError(f"There is no such {vocabulary}. Choose from: {', '.join(names)}.")
    for field in ("parent", "conductor", "blockers", "environments"):
        if any(other.project_id != project.pk for other in _items(given, field)):
            raise RefusedError(f"A ticket's {field} must be in its own project.")
    for user in (*_items(given, "assignee"), *_items(given, "reviewers")):
        if project.pk not in Actor(user).projects:
            raise RefusedError(f"{user.username} cannot see this project.")
    for field in ("parent", "blockers"):
        if _leads_back(ticket, field, {other.pk for other in _items(given, field)}):
            raise ConflictError(
                f"That would make a cycle: {ticket.pk} would be its own {field.rstrip('s')}."
            )


def require_no_deadlock(ticket: Ticket) -> None:
    """An epic waits for its children, so blockers can close a circle through one. It is saved."""
    seen: set[str] = set()
    keys = _waited_for({ticket.pk})
    while keys and ticket.pk not in keys:
        seen |= keys
        keys = _waited_for(keys) - seen
    if keys:
        raise ConflictError(f"That would make a cycle: {ticket.pk} would wait for itself.")


def _waited_for(keys: set[str]) -> set[str]:
    blockers = set(Ticket.objects.filter(pk__in=keys).values_list("blockers", flat=True)) - {None}
    children = Ticket.objects.filter(parent__in=keys, parent__ticket_type="epic")
    return blockers | set(children.exclude(blockers=F("parent")).values_list("pk", flat=True))


def _items(given: dict[str, Any], field: str) -> list[Any]:
    value = given.get(field)
    if isinstance(value, list):
        return value
    return [value] if value else []


def _leads_back(ticket: Ticket, field: str, keys: set[str]) -> bool:
    seen: set[str] = set()
    while keys and ticket.pk not in keys:
        seen |= keys
        keys = set(Ticket.objects.filter(pk__in=keys).values_list(field, flat=True)) - seen - {None}
    return bool(keys)
