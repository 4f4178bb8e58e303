"""What every page has in common: who asks, and how its forms are sent.

    @signed_in
    def teams(request: HttpRequest, actor: Actor) -> HttpResponse:
        team_forms = [TeamForm(actor, team) for team in actor.visible(Team)]
        return show(request, "oven/teams.html", team_forms, page="teams", teams=team_forms)

A form is sent to the page that it is on, so one view serves both. See forms.py.

A template extends oven/base.html, and fills the blocks `title`, `content` and perhaps `head`. Its
context may have `project`, and `page`, which marks a link in the header and is the class of <main>.
A page without `page` is one narrow column.

An element with an id and `data-live` is refreshed every few seconds, except while a form in it is
in use. One with `data-live="pinned"` stays as it is until its `data-mark` changes. Then the page is
loaded again or, if a pinned part has a form, says that it is out of date.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.template.loader import render_to_string

from baker_oven.server.models import GUEST
from baker_oven.server.rules.access import Actor
from baker_oven.server.web.forms import PageForm, outcome_of_repeat

View = Callable[..., HttpResponse]
# The script shows only an answer with these. Anything else may be a proxy's.
PAGE_HEADERS = {"Oven-Page": "yes"}
_NOT_OFFERED = "Nothing was saved: things have changed, and that can no longer be done here."


def signed_in(view: View) -> View:
    """Gives the view the actor, after the request."""

    @wraps(view)
    def checked(request: HttpRequest, **parts: Any) -> HttpResponse:
        if request.user.is_authenticated:
            request.actor = Actor(request.user)
            return view(request, request.actor, **parts)
        if _is_from_script(request):
            # The page stays, with what was typed into it.
            return HttpResponse(status=401)
        return redirect_to_login(request.get_full_path())

    return checked


def show(
    request: HttpRequest, template: str, forms: Iterable[PageForm | None] = (), **context: Any
) -> HttpResponse:
    """The page. If one of its forms was sent, that is submitted first."""
    status = 200
    if request.method == "POST":
        form = next((each for each in forms if each and each.id == request.POST.get("form")), None)
        if form is None:
            # It may be gone because it was saved, and the answer was lost.
            actor = getattr(request, "actor", None)
            if actor and (destination := outcome_of_repeat(actor, request.POST)) is not None:
                return _go_to(request, destination)
            status, context["refusal"] = 409, _NOT_OFFERED
        elif (destination := form.submit(request.POST)) is None:
            status = form.status
        else:
            if form.success:
                messages.success(request, form.success)
            return _go_to(request, destination)
    html = render_to_string(template, context, request)
    return HttpResponse(html, status=status, headers=PAGE_HEADERS)


def is_refresh(request: HttpRequest) -> bool:
    """Of such a request's answer, only the live parts are shown."""
    return request.headers.get("HX-Trigger") == "refresh"


def may_edit(actor: Actor, project: str) -> bool:
    return actor.projects.get(project, GUEST) != GUEST


def not_found(request: HttpRequest) -> HttpResponse:
    return render(request, "oven/missing.html", status=404)


def failed() -> HttpResponse:
    """Made without the request, since its header would need the database."""
    return HttpResponse(render_to_string("oven/failed.html"), status=500)


def _go_to(request: HttpRequest, destination: str) -> HttpResponse:
    if destination and _is_from_script(request):
        return HttpResponse(status=204, headers={"HX-Redirect": destination})
    return HttpResponseRedirect(destination or request.get_full_path(), status=303)


def _is_from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers
