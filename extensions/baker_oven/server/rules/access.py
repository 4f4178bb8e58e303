"""Who is asking, and what they can see."""

from functools import cached_property
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from baker_oven.server import models
from baker_oven.server.models import ADMIN, GUEST, Machine, Membership, Run
from baker_oven.server.rules import sql
from baker_oven.server.rules.refusals import ForbiddenError

# From each model, the way to its project, or to its workspace.
_PROJECT_OF = {
    models.Project: "pk",
    models.Ticket: "project",
    models.Environment: "project",
    models.Conductor: "project",
    models.Measurement: "project",
    models.Run: "ticket__project",
    models.Comment: "ticket__project",
    models.Event: "ticket__project",
}
_WORKSPACE_OF = {
    models.Workspace: "pk",
    models.Membership: "workspace",
    models.Team: "workspace",
    models.Term: "workspace",
}
_RANKS = "SELECT workspace_id, rank FROM oven_membership WHERE user_id = :user"
_PROJECTS = f"""
    SELECT project.key, membership.rank
    FROM oven_membership membership JOIN oven_project project USING (workspace_id)
    WHERE membership.user_id = :user AND (membership.rank = '{ADMIN}' OR project.key IN (
        SELECT project_id FROM oven_project_teams JOIN oven_team_members USING (team_id)
        WHERE user_id = :user))"""


def digest_of(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


class Actor:
    """A person; a machine, which sees what its owner does; or an agent, within its one run."""

    is_authenticated = True

    def __init__(
        self, user: User | None, machine: Machine | None = None, run: Run | None = None
    ) -> None:
        self.user = user
        self.machine = machine
        self.run = run
        # The id of the conductor that it says it works as.
        self.as_conductor: int | None = None

    def __str__(self) -> str:
        if self.run:
            return f"{self.run.agent or 'agent'} (run {self.run.pk})"
        if self.machine:
            return f"machine {self.machine.name}"
        return self.user.username if self.user else "the oven"

    @property
    def is_person(self) -> bool:
        return not (self.machine or self.run)

    @cached_property
    def conductor_name(self) -> str:
        """Empty unless it works as one of its own conductors."""
        if not (self.as_conductor and self.user):
            return ""
        own = models.Conductor.objects.filter(pk=self.as_conductor, machine__owner=self.user)
        return str(own.values_list("name", flat=True).first() or "")

    @cached_property
    def ranks(self) -> dict[int, str]:
        """By workspace."""
        return dict(sql.rows(_RANKS, user=self.user.pk)) if self.user else {}

    @cached_property
    def projects(self) -> dict[str, str]:
        """Those in sight, each with the rank held there."""
        if self.run:
            return {self.run.ticket.project_id: GUEST}
        return dict(sql.rows(_PROJECTS, user=self.user.pk)) if self.user else {}

    def visible(self, model: Any) -> QuerySet:
        rows = model.objects.all()
        if model is models.Comment:
            rows = rows.filter(self._readable_comments())
        if model is models.Term:
            rows = rows.filter(self._readable_terms())
        if model in _PROJECT_OF:
            return rows.filter(**{f"{_PROJECT_OF[model]}__in": list(self.projects)})
        if model in _WORKSPACE_OF:
            return rows.filter(**{f"{_WORKSPACE_OF[model]}__in": list(self.ranks)})
        if model is Machine:
            serving = models.Conductor.objects.filter(project__in=list(self.projects))
            return rows.filter(Q(owner=self.user) | Q(pk__in=serving.values("machine")))
        colleagues = Membership.objects.filter(workspace__in=list(self.ranks)).values("user")
        return rows.filter(Q(pk__in=colleagues) | Q(pk=self.user and self.user.pk))

    def require_contributor(self, project: str) -> None:
        if not self.is_person or self.projects.get(project, GUEST) == GUEST:
            raise ForbiddenError("Only a contributor or an admin of this project may do that.")

    def require_admin(self, workspace: int) -> None:
        if not self.is_person or self.ranks.get(workspace) != ADMIN:
            raise ForbiddenError("Only an admin of this workspace may do that.")

    def operates(self, machine: Machine) -> bool:
        if self.machine:
            return self.machine.pk == machine.pk
        return bool(self.user and self.user.pk == machine.owner_id)

    def require_operator(self, machine: Machine, project: str) -> None:
        if not self.operates(machine) or self.projects.get(project, GUEST) == GUEST:
            raise ForbiddenError("Only this machine, or its owner as a contributor, may do that.")

    def _readable_terms(self) -> Q:
        """A label can tell of a project that is out of sight."""
        uses = models.Ticket.labels.through.objects.filter(
            term=OuterRef("pk"), ticket__project__in=list(self.projects)
        )
        administered = [workspace for workspace, rank in self.ranks.items() if rank == ADMIN]
        return ~Q(vocabulary="label") | Q(workspace__in=administered) | Exists(uses)

    def _readable_comments(self) -> Q:
        if not self.is_person:
            return Q(review_state__in=("", "accepted"))
        return ~Q(review_state="draft") | Q(user=self.user)


THE_OVEN = Actor(None)
