"""The machines in sight, with their conductors and what they are running."""

from django import forms
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse

from baker_oven import states
from baker_oven.server.models import GUEST, Conductor, Machine, Run
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.waiting import Situation, is_stale
from baker_oven.server.web.admin.records import EditRecord
from baker_oven.server.web.frame import show, signed_in


class Sharing(EditRecord):
    assignable_by = forms.ChoiceField(
        label="Who may assign tickets to it",
        choices=[("owner", "Only me"), ("contributors", "Every contributor")],
    )
    is_menu = True


@signed_in
def machines(request: HttpRequest, actor: Actor) -> HttpResponse:
    loads = Situation(actor).loads
    conductors = list(actor.visible(Conductor).order_by("project", "name"))
    live = actor.visible(Run).filter(state__in=states.LIVE)
    runs = list(live.select_related("ticket").order_by("pk"))
    rows = [
        {
            "machine": machine,
            "load": loads[machine.pk],
            "conductors": [
                (each, _condition(each)) for each in conductors if each.machine_id == machine.pk
            ],
            "runs": [run for run in runs if run.machine_id == machine.pk],
            "sharing": Sharing(actor, machine) if actor.operates(machine) else None,
        }
        for machine in actor.visible(Machine).select_related("owner").order_by(Lower("name"))
    ]
    return show(
        request,
        "oven/admin/machines.html",
        [row["sharing"] for row in rows],
        page="machines",
        rows=rows,
        may_register=set(actor.ranks.values()) - {GUEST},
        address=request.build_absolute_uri("/").rstrip("/"),
    )


def _condition(conductor: Conductor) -> str:
    if not conductor.active:
        return "stopped"
    return "stale" if is_stale(conductor) else "active"
