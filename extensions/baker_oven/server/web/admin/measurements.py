"""A project's trends, and the charts that its people have saved."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from baker_oven.server.models import Measurement, Project
from baker_oven.server.rules import measurements as saved
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.rules.trends import ByDay, Trends
from baker_oven.server.web.admin.charts import DayChart, in_full, in_short, ranking
from baker_oven.server.web.admin.records import DeleteRecord
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import may_edit, show, signed_in

_PERIODS, _USUAL_PERIOD = ("7", "30", "90"), "30"
# As many as admin.css has colours for, besides the grey of the rest.
_AGENTS_SHOWN = 5
_TICKETS_SHOWN = 10


def _quantities() -> list[tuple[str, str]]:
    """One menu for three fields, so that no choice can mean something else than it says."""
    kinds = [(subject, "count", "") for subject in saved.FIELDS]
    kinds += [
        ("runs", each, field) for field in saved.FIELDS["runs"] for each in ("sum", "average")
    ]
    kinds.append(("tickets", "average", "priority"))
    return [(" ".join(filter(None, kind)), saved.quantity_of(_unsaved(*kind))) for kind in kinds]


def _unsaved(subject: str, function: str, field: str = "") -> Measurement:
    return Measurement(subject=subject, function=function, field=field)


def _groupings() -> list[tuple[str, str]]:
    names = dict.fromkeys(name for names in saved.GROUPS.values() for name in names)
    return [*((name, saved.words(name)) for name in names), ("", "nothing: one number")]


class NewChart(PageForm):
    quantity = forms.ChoiceField(label="Show", choices=_quantities)
    group_by = forms.ChoiceField(label="By", choices=_groupings, required=False, initial="state")
    name = field_of(Measurement, "name", label="Title, if you like", required=False)
    success = "The chart was added."

    def write(self, given: dict[str, Any]) -> None:
        chart = _unsaved(*given["quantity"].split())
        chart.project, chart.group_by = self.record, given["group_by"]
        save_record(self.actor, chart, {"name": given["name"] or saved.describe(chart)})


class SumInstead(PageForm):
    success = "Saved."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, self.record, {"function": "sum"})


class DeleteChart(DeleteRecord):
    success = "The chart was removed."


@signed_in
def measurements(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    project = get_object_or_404(actor.visible(Project), pk=key)
    period = request.GET.get("days") if request.GET.get("days") in _PERIODS else _USUAL_PERIOD
    trends, is_editor = Trends(project, int(period)), may_edit(actor, project.pk)
    charts = [_saved_chart(each, trends) for each in project.measurements.order_by("pk")]
    for chart in charts if is_editor else ():
        measurement = chart["measurement"]
        chart["delete"] = DeleteChart(actor, measurement)
        if chart["unread_field"] and measurement.field in saved.FIELDS[measurement.subject]:
            chart["mend"] = SumInstead(actor, measurement)
    new = NewChart(actor, project) if is_editor else None
    return show(
        request,
        "oven/admin/measurements.html",
        [new, *(chart.get(name) for chart in charts for name in ("delete", "mend"))],
        page="measurements",
        project=project,
        period=period,
        periods=_PERIODS,
        charts=charts,
        new=new,
        **_trend_charts(trends),
    )


def _trend_charts(trends: Trends) -> dict[str, Any]:
    finished = trends.finished.total()
    sent_back = sum(each.total() for each in trends.sent_back.values())
    tokens = sum(each.total() for each in trends.tokens.values())
    agents = [{"name": name, "amount": each.total()} for name, each in trends.tokens.items()]
    tickets = [
        {"key": row["ticket"], "name": row["title"], "amount": row["spent"]}
        for row in trends.costliest_tickets(_TICKETS_SHOWN)
    ]
    return {
        "has_trends": finished or sent_back or tokens,
        "totals": {
            "Tickets finished": in_full(finished),
            "Times sent back": in_full(sent_back),
            "Tokens used": in_short(tokens),
            "Tokens per finished ticket": in_short(tokens // finished) if finished else "n/a",
        }.items(),
        "finished": DayChart("tickets", trends.days, {"Finished": trends.finished}),
        "sent_back": DayChart("times sent back", trends.days, trends.sent_back),
        "tokens": DayChart("tokens", trends.days, _with_the_rest_as_one(trends.tokens)),
        "by_agent": ranking(agents),
        "by_ticket": ranking(tickets),
    }


def _with_the_rest_as_one(by_agent: dict[str, ByDay]) -> dict[str, ByDay]:
    agents = list(by_agent.items())
    shown = dict(agents[:_AGENTS_SHOWN])
    if rest := agents[_AGENTS_SHOWN:]:
        shown["All other agents"] = sum((each for _, each in rest), Counter())
    return shown


def _saved_chart(measurement: Measurement, trends: Trends) -> dict[str, Any]:
    unit, by = saved.unit_of(measurement), measurement.group_by
    is_count = measurement.function == "count"
    chart = {
        "measurement": measurement,
        "shows": saved.describe(measurement),
        "unit": unit,
        "group": saved.words(by),
        "unread_field": saved.words(measurement.field) if is_count else "",
    }
    if by == "day":
        amounts = {row["group"]: row["value"] for row in saved.totals(measurement, trends.since)}
        nothing = "n/a" if measurement.function == "average" else "0"
        series = {saved.quantity_of(measurement): amounts}
        return chart | {"by_day": DayChart(unit, trends.days, series, nothing)}
    rows = [
        {"name": row["group"] or "unknown", "amount": row["value"]}
        for row in saved.measure(measurement)
    ]
    return chart | {"rows": ranking(rows), "is_cut": len(rows) == saved.ROWS_SHOWN}
