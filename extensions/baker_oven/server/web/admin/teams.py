"""A workspace's teams."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Prefetch
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse

from baker_oven.server.models import Project, Team
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.web.admin.records import DeleteRecord, EditRecord, Ticks, offer
from baker_oven.server.web.admin.workspaces import find_workspace, show_tab
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import signed_in


class NewTeam(PageForm):
    name = field_of(Team, "name", label="Name of the new team")
    success = "The team was added."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, Team(workspace=self.record), given)


class EditTeam(EditRecord):
    name = field_of(Team, "name")
    members = Ticks()

    def __init__(self, actor: Actor, team: Team) -> None:
        super().__init__(actor, team)
        people = User.objects.filter(memberships__workspace=team.workspace_id)
        offer(self, "members", people.order_by(Lower("username")))


class DeleteTeam(DeleteRecord):
    success = "The team was deleted."


@signed_in
def teams(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    workspace, is_admin = find_workspace(actor, number)
    found = workspace.teams.order_by(Lower("name")).prefetch_related(
        Prefetch("members", User.objects.order_by(Lower("username"))),
        Prefetch("projects", actor.visible(Project).order_by("pk"), "projects_in_sight"),
    )
    rows = [
        {
            "team": team,
            "edit": EditTeam(actor, team) if is_admin else None,
            "delete": DeleteTeam(actor, team) if is_admin else None,
        }
        for team in found
    ]
    new = NewTeam(actor, workspace) if is_admin else None
    forms = [new, *(row[name] for row in rows for name in ("edit", "delete"))]
    return show_tab(request, workspace, "teams", forms, rows=rows, new=new)
