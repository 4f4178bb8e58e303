"""A saved count, sum or average over a project's tickets or runs."""

from datetime import datetime
from typing import Any

from django.db.models import Avg, Count, F, QuerySet, Sum, Value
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
FIELDS = {"tickets": ("priority",), "runs": ("tokens", "seconds", "turns", "tool_calls")}
GROUPS = {
    "tickets": ("state", "ticket_type", "priority", "day"),
    "runs": ("state", "agent", "model", "day"),
}
ROWS_SHOWN = 31


def settle_measurement(measurement: Measurement, given: dict[str, Any]) -> None:
    """A count reads no field, so one that names a field would not show what it seems to.

    Those that were saved that way before stay counts until their function or field is written.
    """
    subject = measurement.subject
    if measurement.function == "count" and given.get("field"):
        if "function" in given:
            raise RefusedError(
                f"A count is of {subject}, and takes no field. For {words(measurement.field)}, "
                "choose a sum or an average."
            )
        measurement.function = "sum"
    elif given.get("function") == "count":
        measurement.field = ""
    if measurement.function != "count" and measurement.field not in FIELDS[subject]:
        raise RefusedError(
            f"A sum or an average over {subject} takes: {', '.join(FIELDS[subject])}."
        )
    if measurement.group_by not in ("", *GROUPS[subject]):
        raise RefusedError(
            f"{subject.capitalize()} can be grouped by: {', '.join(GROUPS[subject])}."
        )


def words(name: str) -> str:
    return name.removeprefix("ticket_").replace("_", " ")


def unit_of(measurement: Measurement) -> str:
    return words(measurement.subject if measurement.function == "count" else measurement.field)


def quantity_of(measurement: Measurement) -> str:
    subject, unit = measurement.subject, unit_of(measurement)
    return {
        "count": f"Number of {subject}",
        "sum": f"Total {unit} of {subject}",
        "average": f"Average {unit} per {subject.removesuffix('s')}",
    }[measurement.function]


def describe(measurement: Measurement) -> str:
    """What it shows, whatever it is named."""
    grouping = f", by {words(measurement.group_by)}" if measurement.group_by else ""
    return quantity_of(measurement) + grouping


def measure(measurement: Measurement) -> list[dict[str, Any]]:
    return [
        {"group": str(total["group"]), "value": round(total["value"] or 0, 2)}
        for total in totals(measurement)[:ROWS_SHOWN]
    ]


def totals(measurement: Measurement, since: datetime | None = None) -> QuerySet:
    rows = Ticket.objects.filter(project=measurement.project_id)
    if measurement.subject == "runs":
        rows = Run.objects.filter(ticket__project=measurement.project_id)
    if since:
        rows = rows.filter(created__gte=since)
    function = {"sum": Sum, "average": Avg}.get(measurement.function)
    amount = function(measurement.field) if function else Count("pk")
    by = measurement.group_by
    group = {"": Value("all"), "day": TruncDate("created")}.get(by, F(by))
    order = "-group" if by == "day" else "-value"
    return rows.values(group=group).annotate(value=amount).order_by(order)
