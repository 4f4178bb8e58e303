"""The pages that file and edit a ticket, and the preview of any Markdown."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from baker_oven.server.models import BODY_LIMIT, Project, Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.web.frame import PAGE_HEADERS, may_edit, show, signed_in
from baker_oven.server.web.markdown import to_html
from baker_oven.server.web.ticket_forms import EditTicket, NewTicket


@signed_in
def new(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    project = get_object_or_404(actor.visible(Project), pk=key)
    form = NewTicket(actor, project) if may_edit(actor, key) else None
    return show(request, "oven/edit.html", [form], page="edit", project=project, form=form)


@signed_in
def edit(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    ticket = get_object_or_404(actor.visible(Ticket), pk=key)
    form = EditTicket(actor, ticket) if may_edit(actor, ticket.project_id) else None
    context = {"project": ticket.project, "ticket": ticket, "form": form}
    return show(request, "oven/edit.html", [form], page="edit", **context)


@require_POST
@signed_in
def preview(request: HttpRequest, actor: Actor, field: str) -> HttpResponse:
    text = request.POST.get(field, "")[:BODY_LIMIT]
    return HttpResponse(to_html(text.strip() or "*Nothing to preview yet.*"), headers=PAGE_HEADERS)
