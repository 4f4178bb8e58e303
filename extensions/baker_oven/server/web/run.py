"""A run's page: its steps as they happen, its effort, and the two ways to stop it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Run, Ticket, Transcript
from baker_oven.server.rules import runs, tickets
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.waiting import is_stale
from baker_oven.server.web.choices import as_choices
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import may_edit, show, signed_in
from baker_oven.server.web.steps import steps_of

_NEWEST_STEPS = 300


class StopRun(PageForm):
    """It is offered only while its own run lives, so it never stops a later one."""

    reason = field_of(Ticket, "frozen_reason", label="Reason, if you like")
    choice = forms.ChoiceField(choices=as_choices("hold", "cancel"))

    def write(self, given: dict[str, Any]) -> None:
        run, reason = self.record, given["reason"]
        if given["choice"] == "cancel":
            runs.change_run(self.actor, run, {"state": "cancelled", "error_log": reason})
            self.success = "The run is cancelled. Another will start."
            return
        hold = {"frozen": True, "frozen_reason": reason or f"Run {run.pk} was stopped."}
        tickets.change_ticket(self.actor, run.ticket, hold | {"version": run.ticket.version})
        self.success = "The run is stopped, and the ticket is on hold."


@signed_in
def run_page(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    in_sight = actor.visible(Run).select_related("ticket__project", "conductor", "machine")
    run = get_object_or_404(in_sight, pk=number)
    is_live = run.state in states.LIVE
    stop = StopRun(actor, run) if is_live and may_edit(actor, run.ticket.project_id) else None
    transcript = Transcript.objects.filter(run=run).first()
    steps = steps_of(transcript.text if transcript else "")
    shown = steps if "whole" in request.GET else steps[-_NEWEST_STEPS:]
    elapsed = int(((run.ended or timezone.now()) - run.created).total_seconds())
    return show(
        request,
        "oven/run.html",
        [stop],
        page="run",
        project=run.ticket.project,
        run=run,
        is_live=is_live,
        is_stale=is_live and is_stale(run.conductor),
        seconds=max(elapsed, 0) if is_live else run.seconds or elapsed,
        stop=stop,
        steps=shown,
        steps_left_out=len(steps) - len(shown),
    )
