"""A ticket's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.waiting import Situation
from baker_oven.server.web import ticket_actions as actions
from baker_oven.server.web.forms import PageForm
from baker_oven.server.web.frame import is_refresh, may_edit, show, signed_in
from baker_oven.server.web.history import happening_of
from baker_oven.server.web.review import Work
from baker_oven.server.web.standing import FROZEN_WORDS, add_standing
from baker_oven.server.web.thread import Thread

# Of its runs, events and related tickets, unless the whole page is asked for.
_MOST_LISTED = 60
# By what a ticket waits for: the form that lets it go on.
_DECISIONS = {
    "question": actions.Answer,
    "gave-up": actions.Answer,
    "approval": actions.Approval,
    "hold": actions.Release,
    "cap": actions.Retry,
    "parked": actions.Retry,
}


@signed_in
def ticket_page(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    tickets = actor.visible(Ticket).select_related("project", "conductor__machine__owner")
    ticket = get_object_or_404(tickets, pk=key)
    is_whole = "whole" in request.GET
    situation, work = Situation(actor), Work(actor, ticket)
    thread = Thread(actor, ticket, is_whole=is_whole)
    add_standing(situation, [ticket])
    need = _need(ticket)
    forms = _forms(actor, ticket, need) if may_edit(actor, ticket.project_id) else {}
    most = None if is_whole else _MOST_LISTED
    runs = list(ticket.runs.order_by("-pk")[:most])
    events = list(ticket.events.order_by("-pk")[:most])
    related = _related(ticket, most)
    return show(
        request,
        "oven/ticket.html",
        [*forms.values(), work.review, work.merge, *thread.forms],
        page="ticket",
        project=ticket.project,
        ticket=ticket,
        actions=forms,
        need=need,
        need_words=FROZEN_WORDS.get(need, "Parked after three failed runs"),
        state_before=actions.STATE_BEFORE.get(ticket.state),
        moves=states.TICKET[ticket.state],
        # What it needs is said in full below, and until then only its blockers matter too.
        reasons=[r for r in situation.waiting_on(ticket) if not need or r["code"] == "blocked"],
        live_run=next((run for run in runs if run.state in states.LIVE), None),
        work=work,
        thread=thread,
        runs=runs,
        history=[happening_of(event) for event in events],
        is_cut=any(len(each) == most for each in (runs, events, *related.values())),
        related=related,
        is_refresh=is_refresh(request),
    )


def _need(ticket: Ticket) -> str:
    is_parked = ticket.parked_until and ticket.parked_until > timezone.now()
    return ticket.frozen_for or ("parked" if is_parked else "")


def _forms(actor: Actor, ticket: Ticket, need: str) -> dict[str, PageForm]:
    kinds: dict[str, type[PageForm]] = {"comment": actions.NewComment}
    if ticket.phase == "open":
        kinds["move"] = actions.Move
        if not ticket.frozen:
            kinds["hold"] = actions.Hold
    # Work in review is approved where it is read, below its diff.
    if need and (need, ticket.state) != ("approval", "review"):
        kinds["decision"] = _DECISIONS[need]
    return {name: kind(actor, ticket) for name, kind in kinds.items()}


def _related(ticket: Ticket, most: int | None) -> dict[str, list[Ticket]]:
    lists = {"Blocked by": ticket.blockers, "Blocks": ticket.blocks, "Children": ticket.children}
    related = {name: list(each.order_by("number")[:most]) for name, each in lists.items()}
    return {"Parent": [ticket.parent] if ticket.parent_id else []} | related
