"""The web pages. They only read: each of their forms is sent to the API."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from baker_oven import states
from baker_oven.server import models
from baker_oven.server.api.views import SIGN_IN_SALT
from baker_oven.server.models import ADMIN, GUEST, Project, Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.measurements import measure
from baker_oven.server.rules.waiting import Situation, is_stale

_CARDS_SHOWN = 50
_LINK_SECONDS = 300
# With `html` off, a ticket's own tags are shown as text. Images would be fetched.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def enter(request: HttpRequest, signed: str) -> HttpResponse:
    """Signing in changes `last_login`, so a link works once."""
    try:
        number, last_login = signing.loads(signed, salt=SIGN_IN_SALT, max_age=_LINK_SECONDS)
    except signing.BadSignature:
        return redirect("/login")
    user = User.objects.filter(pk=number, is_active=True).first()
    if user and str(user.last_login) == last_login:
        login(request, user)
    return redirect("/")


@login_required
def board(request: HttpRequest, key: str | None = None) -> HttpResponse:
    actor = Actor(request.user)
    if not (key := key or min(actor.projects, default=None)):
        return _page(request, actor, "empty")
    project = get_object_or_404(actor.visible(Project), pk=key)
    situation, columns = Situation(actor), []
    for state in (*states.OPEN, "done"):
        tickets = project.tickets.filter(state=state).prefetch_related("blockers", "labels")
        cards = list(tickets.order_by("-updated")[: _CARDS_SHOWN + 1])
        for card in cards:
            card.reasons, card.run = situation.waiting_on(card), situation.unfinished.get(card.pk)
        count = f"{_CARDS_SHOWN}+" if len(cards) > _CARDS_SHOWN else len(cards)
        in_turn = sorted(cards[:_CARDS_SHOWN], key=lambda card: (card.priority, card.number))
        shown = cards[:_CARDS_SHOWN] if state == "done" else in_turn
        columns.append({"state": state, "cards": shown, "count": count})
    types = project.workspace.terms.filter(vocabulary="type").order_by("pk")
    return _page(request, actor, "board", project, columns=columns, types=types)


@login_required
def ticket(request: HttpRequest, key: str) -> HttpResponse:
    actor = Actor(request.user)
    found = get_object_or_404(actor.visible(Ticket), pk=key)
    comments = list(actor.visible(models.Comment).filter(ticket=found).order_by("pk"))
    for text in (found, *comments):
        text.html = mark_safe(_MARKDOWN.render(text.body))
    runs = list(found.runs.order_by("-pk")[:100])
    return _page(
        request,
        actor,
        "ticket",
        found.project,
        ticket=found,
        comments=comments,
        runs=runs,
        is_running=any(each.state in states.LIVE for each in runs),
        reasons=Situation(actor).waiting_on(found),
        moves=states.TICKET[found.state],
        may_decide=found.assignee in (None, request.user),
        events=found.events.order_by("-pk")[:100],
    )


@login_required
def run(request: HttpRequest, number: int) -> HttpResponse:
    actor = Actor(request.user)
    found = get_object_or_404(actor.visible(models.Run), pk=number)
    transcript = models.Transcript.objects.filter(run=found).first()
    return _page(request, actor, "run", found.ticket.project, run=found, transcript=transcript)


@login_required
def machines(request: HttpRequest) -> HttpResponse:
    actor = Actor(request.user)
    situation = Situation(actor)
    found = list(actor.visible(models.Machine).select_related("owner").order_by("name"))
    for machine in found:
        machine.load = situation.loads[machine.pk]
        own = [c for c in situation.conductors.values() if c.machine_id == machine.pk]
        machine.serving = [(conductor, _condition(conductor)) for conductor in own]
    return _page(request, actor, "machines", machines=found)


@login_required
def measurements(request: HttpRequest, key: str) -> HttpResponse:
    actor = Actor(request.user)
    project = get_object_or_404(actor.visible(Project), pk=key)
    charts = list(project.measurements.order_by("pk"))
    for chart in charts:
        chart.rows = [row | {"shown": f"{row['value']:,}"} for row in measure(chart)]
        chart.largest = max((row["value"] for row in chart.rows), default=0) or 1
    names = ("subject", "function", "field", "group_by")
    choices = {name: models.Measurement._meta.get_field(name) for name in names}
    return _page(request, actor, "measurements", project, charts=charts, choices=choices)


@login_required
def workspaces(request: HttpRequest) -> HttpResponse:
    actor = Actor(request.user)
    related = ("memberships__user", "teams__members", "terms")
    found = list(actor.visible(models.Workspace).prefetch_related(*related).order_by("name"))
    projects = list(actor.visible(Project).prefetch_related("teams").order_by("pk"))
    for workspace in found:
        workspace.is_mine = actor.ranks[workspace.pk] == ADMIN
        workspace.in_sight = [
            project for project in projects if project.workspace_id == workspace.pk
        ]
    return _page(
        request, actor, "workspaces", workspaces=found, ranks=models.RANKS, gates=states.OPEN
    )


def not_found(request: HttpRequest) -> HttpResponse:
    return render(request, "oven/missing.html", status=404)


def _condition(conductor: models.Conductor) -> str:
    if not conductor.active:
        return "stopped"
    return "stale" if is_stale(conductor) else "active"


def _page(
    request: HttpRequest, actor: Actor, name: str, project: Project | None = None, **context: Any
) -> HttpResponse:
    may_edit = project and actor.projects[project.pk] != GUEST
    frame = {
        "project": project,
        "projects": sorted(actor.projects),
        "may_edit": may_edit,
        "page": name,
    }
    return render(request, f"oven/{name}.html", frame | context)
