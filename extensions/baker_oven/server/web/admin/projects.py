"""A workspace's projects, and each one's settings and environments."""

from typing import Any

from django import forms
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from baker_oven import states
from baker_oven.server.models import ADMIN, Environment, Project, Workspace
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.web.admin.records import DeleteRecord, EditRecord, Ticks, offer
from baker_oven.server.web.admin.workspaces import find_workspace, show_tab
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import may_edit, show, signed_in

_TEAMS_HELP = "Their members see this project. Admins always do."


class KeyField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).upper()


class NewProject(PageForm):
    name = field_of(Project, "name")
    key = field_of(
        Project,
        "key",
        form_class=KeyField,
        help_text="With SHOP, tickets are SHOP-1, SHOP-2 and so on. It cannot be changed.",
    )
    teams = Ticks(help_text=_TEAMS_HELP)
    success = "The project was added."

    def __init__(self, actor: Actor, workspace: Workspace) -> None:
        super().__init__(actor, workspace)
        offer(self, "teams", workspace.teams.order_by(Lower("name")))

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        if Project.objects.filter(pk=key).exists():
            raise forms.ValidationError("A project on this server has that key already.")
        return key

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, Project(workspace=self.record), given)


class EditProject(EditRecord):
    name = field_of(Project, "name")
    repository = field_of(Project, "repository")
    teams = Ticks(help_text=_TEAMS_HELP)
    approve_before = forms.MultipleChoiceField(
        label="A person approves before",
        choices=[(state, state) for state in states.OPEN],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    hold_agent_tickets = field_of(
        Project,
        "hold_agent_tickets",
        label="Hold the tickets that agents file",
        help_text="Each waits until a person releases it.",
    )
    max_runs = field_of(Project, "max_runs", label="Runs", min_value=1)
    max_minutes = field_of(Project, "max_minutes", label="Minutes", min_value=1)
    max_tokens = field_of(Project, "max_tokens", label="Tokens", min_value=1)

    def __init__(self, actor: Actor, project: Project) -> None:
        super().__init__(actor, project)
        offer(self, "teams", project.workspace.teams.order_by(Lower("name")))


class Archive(PageForm):
    success = "The project is archived."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, self.record, {"archived": True})


class Restore(PageForm):
    success = "The project is in use again."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, self.record, {"archived": False})


class DeleteProject(DeleteRecord):
    success = "The project was deleted."

    def write(self, given: dict[str, Any]) -> str:
        super().write(given)
        return f"/workspaces/{self.record.workspace_id}"


class EnvironmentFields(forms.Form):
    name = field_of(Environment, "name")
    tier = field_of(Environment, "tier")
    url = field_of(Environment, "url", label="Address", assume_scheme="https")
    branch = field_of(Environment, "branch")


class NewEnvironment(PageForm, EnvironmentFields):
    success = "The environment was added."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, Environment(project=self.record), given)


class EditEnvironment(EditRecord, EnvironmentFields):
    pass


class DeleteEnvironment(DeleteRecord):
    success = "The environment was deleted."


@signed_in
def of_workspace(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    workspace, is_admin = find_workspace(actor, number)
    projects = actor.visible(Project).filter(workspace=workspace).prefetch_related("teams")
    admins = workspace.memberships.filter(rank=ADMIN, user__is_active=True)
    new = NewProject(actor, workspace) if is_admin else None
    return show_tab(
        request,
        workspace,
        "projects",
        [new],
        rows=projects.order_by("archived", Lower("name")),
        admins=admins.order_by("user__username").values_list("user__username", flat=True),
        new=new,
    )


@signed_in
def settings(request: HttpRequest, actor: Actor, key: str) -> HttpResponse:
    project = get_object_or_404(actor.visible(Project), pk=key)
    offered: dict[str, PageForm] = {}
    if actor.projects[project.pk] == ADMIN:
        offered["edit"] = EditProject(actor, project)
        offered["shelve"] = (Restore if project.archived else Archive)(actor, project)
        if not (project.tickets.exists() or project.conductors.exists()):
            offered["delete"] = DeleteProject(actor, project)
    if is_editor := may_edit(actor, project.pk):
        offered["new_environment"] = NewEnvironment(actor, project)
    environments = [
        {
            "environment": each,
            "edit": EditEnvironment(actor, each) if is_editor else None,
            "delete": DeleteEnvironment(actor, each) if is_editor else None,
        }
        for each in project.environments.order_by(Lower("name"))
    ]
    of_environments = [row[name] for row in environments for name in ("edit", "delete")]
    return show(
        request,
        "oven/admin/project.html",
        [*offered.values(), *of_environments],
        page="workspaces",
        project=project,
        environments=environments,
        **offered,
    )
