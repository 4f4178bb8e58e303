"""A saved count, sum or average over a project's tickets or runs."""

from typing import Any

from django.db.models import Avg, Count, F, Sum, Value
from django.db.models.functions import TruncDate

from baker_oven.server.models import Measurement, Run, Ticket
from baker_oven.server.rules.refusals import RefusedError

FIRST_MEASUREMENTS = (
    {"name": "Tickets by state", "subject": "tickets", "group_by": "state"},
    {"name": "Runs by outcome", "subject": "runs", "group_by": "state"},
    {
        "name": "Tokens by agent",
        "subject": "runs",
        "function": "sum",
        "field": "tokens",
        "group_by": "agent",
    },
)
_FIELDS = {"tickets": ("priority",), "runs": ("tokens", "seconds", "turns", "tool_calls")}
_GROUPS = {
    "tickets": ("state", "ticket_type", "priority", "day"),
    "runs": ("state", "agent", "model", "day"),
}
_ROWS_SHOWN = 31


def check_measurement(measurement: Measurement) -> None:
    subject = measurement.subject
    if measurement.function != "count" and measurement.field not in _FIELDS[subject]:
        raise RefusedError(
            f"A sum or an average over {subject} takes: {', '.join(_FIELDS[subject])}."
        )
    if measurement.group_by not in ("", *_GROUPS[subject]):
        raise RefusedError(
            f"{subject.capitalize()} can be grouped by: {', '.join(_GROUPS[subject])}."
        )


def measure(measurement: Measurement) -> list[dict[str, Any]]:
    rows = Ticket.objects.filter(project=measurement.project_id)
    if measurement.subject == "runs":
        rows = Run.objects.filter(ticket__project=measurement.project_id)
    function = {"sum": Sum, "average": Avg}.get(measurement.function)
    amount = function(measurement.field) if function else Count("pk")
    by = measurement.group_by
    group = {"": Value("all"), "day": TruncDate("created")}.get(by, F(by))
    totals = (
        rows.values(group=group)
        .annotate(value=amount)
        .order_by("-group" if by == "day" else "-value")
    )
    return [
        {"group": str(t["group"]), "value": round(t["value"] or 0, 2)} for t in totals[:_ROWS_SHOWN]
    ]
