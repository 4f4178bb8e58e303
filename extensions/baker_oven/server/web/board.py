"""A project's tickets: by state on the board, and newest first in the list."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from baker_oven import states
from baker_oven.server.models import ADMIN, Project, Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.queues import MOST_COUNTED, in_running_order
from baker_oven.server.rules.waiting import Situation, is_stale
from baker_oven.server.web.frame import show, signed_in
from baker_oven.server.web.navigation import active_projects, last_project, shown_count
from baker_oven.server.web.paging import page_of
from baker_oven.server.web.standing import add_standing
from baker_oven.server.web.ticket_filter import TicketFilter

_CARDS, _ROWS = 20, 50


@dataclass(frozen=True)
class Column:
    state: str
    cards: list[Ticket]
    count: str
    has_more: bool


@signed_in
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    if project := last_project(request, active_projects(actor)):
        return redirect(f"/projects/{project.pk}")
    return show(request, "oven/empty.html", page="home", is_admin=ADMIN in actor.ranks.values())


@signed_in
def board(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    project = get_object_or_404(actor.visible(Project), pk=key)
    chosen = TicketFilter(actor, project, request.GET, by_state=False)
    tickets, situation = chosen.tickets(), Situation(actor)
    columns = [_column(tickets, state) for state in (*states.OPEN, "done")]
    cards = [card for column in columns for card in column.cards]
    add_standing(situation, cards)
    conductors = [each for each in situation.conductors.values() if each.project_id == key]
    return show(
        request,
        "oven/board.html",
        page="board",
        project=project,
        filter=chosen,
        columns=columns if cards else [],
        is_served=any(each.active and not is_stale(each) for each in conductors),
    )


@signed_in
def listing(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    project = get_object_or_404(actor.visible(Project), pk=key)
    chosen = TicketFilter(actor, project, request.GET, by_state=True)
    found = page_of(chosen.tickets(), "-created", request.GET, _ROWS, project.tickets)
    add_standing(Situation(actor), found.tickets)
    context = {"project": project, "filter": chosen, "found": found}
    return show(request, "oven/tickets.html", page="tickets", **context)


def _column(tickets: QuerySet, state: str) -> Column:
    tickets = tickets.filter(state=state)
    if state in states.OPEN:
        cards = in_running_order(tickets, _CARDS)
    else:
        cards = list(tickets.order_by("-updated")[:_CARDS])
    count = len(cards) if len(cards) < _CARDS else tickets[: MOST_COUNTED + 1].count()
    return Column(state, cards, shown_count(count), has_more=count > len(cards))
