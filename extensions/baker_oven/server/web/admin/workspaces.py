"""What a workspace's pages share, and its own settings."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from baker_oven.server.models import ADMIN, Workspace
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.web.admin.records import EditRecord
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import show, signed_in
from baker_oven.server.web.navigation import active_projects, last_project


class RenameWorkspace(EditRecord):
    name = field_of(Workspace, "name")


class NewWorkspace(PageForm):
    name = field_of(Workspace, "name", label="Name of the new workspace")
    success = "The workspace was added, with you as its admin."

    def write(self, given: dict[str, Any]) -> str:
        return f"/workspaces/{save_record(self.actor, Workspace(), given).pk}"


def find_workspace(actor: Actor, number: int) -> tuple[Workspace, bool]:
    """With whether the actor is its admin."""
    workspace = get_object_or_404(actor.visible(Workspace), pk=number)
    return workspace, actor.ranks[workspace.pk] == ADMIN


def show_tab(
    request: HttpRequest,
    workspace: Workspace,
    tab: str,
    forms: Iterable[PageForm | None],
    **context: Any,
) -> HttpResponse:
    actor = request.actor
    return show(
        request,
        f"oven/admin/{tab}.html",
        forms,
        page="workspaces",
        tab=tab,
        workspace=workspace,
        workspaces=actor.visible(Workspace).order_by("name"),
        is_admin=actor.ranks[workspace.pk] == ADMIN,
        **context,
    )


@signed_in
def usual(request: HttpRequest, actor: Actor) -> HttpResponse:
    """That of the project which was open last."""
    project = last_project(request, active_projects(actor))
    if number := project.workspace_id if project else min(actor.ranks, default=None):
        return redirect(f"/workspaces/{number}")
    return show(request, "oven/admin/no_workspace.html", page="workspaces")


@signed_in
def settings(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    workspace, is_admin = find_workspace(actor, number)
    forms = {"rename": RenameWorkspace(actor, workspace), "new": NewWorkspace(actor)}
    offered = forms if is_admin else {}
    return show_tab(request, workspace, "settings", offered.values(), **offered)
