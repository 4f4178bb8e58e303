"""What the header of every page shows."""

from dataclasses import dataclass

from django.http import HttpRequest

from baker_oven.server.models import Project
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.queues import MOST_COUNTED, count_needing_people
from baker_oven.server.web.frame import may_edit


@dataclass(frozen=True)
class Navigation:
    projects: list[Project]
    project: Project | None
    may_file: bool
    # Empty for none.
    needs_you: str


def navigation_of(request: HttpRequest, project: Project | None) -> Navigation:
    actor = getattr(request, "actor", None) or Actor(request.user)
    projects = active_projects(actor)
    if project and "HX-Request" not in request.headers:
        _remember(request, project)
    project = project or last_project(request, projects)
    return Navigation(
        projects,
        project,
        may_file=bool(project and not project.archived and may_edit(actor, project.pk)),
        needs_you=shown_count(count) if (count := count_needing_people(actor)) else "",
    )


def active_projects(actor: Actor) -> list[Project]:
    return list(actor.visible(Project).filter(archived=False).order_by("pk"))


def last_project(request: HttpRequest, projects: list[Project]) -> Project | None:
    """The one that this browser looked at last, or else the first."""
    last = [each for each in projects if each.pk == request.session.get("project")]
    return next(iter(last or projects), None)


def shown_count(count: int) -> str:
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count)


def _remember(request: HttpRequest, project: Project) -> None:
    if request.session.get("project") != project.pk:
        request.session["project"] = project.pk
