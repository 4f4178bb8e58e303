"""A person leaves, or loses rights, and whatever rested on those rights ends with them.

Locks are taken in one order: the user, teams, the workspace, then tickets.
"""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from baker_oven import states
from baker_oven.server.models import (
    ADMIN,
    GUEST,
    Conductor,
    Invitation,
    Membership,
    Run,
    Team,
    Ticket,
    Workspace,
)
from baker_oven.server.rules import lifecycle, sign_ins
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.refusals import ConflictError, RefusedError


class LastAdminError(ConflictError):
    def __init__(self, workspace: str) -> None:
        super().__init__("A workspace must keep at least one admin.")
        self.workspace = workspace


def admins_of(workspace: int) -> QuerySet:
    return Membership.objects.filter(workspace=workspace, rank=ADMIN, user__is_active=True)


def require_an_admin(workspace: int) -> None:
    # Two admins could otherwise each remove the other.
    locked = Workspace.objects.select_for_update(no_key=True).get(pk=workspace)
    if not admins_of(workspace).exists():
        raise LastAdminError(locked.name)


def require_account(user: User) -> None:
    if not sign_ins.lock_user(user.pk).is_active:
        raise RefusedError(
            f"{user.username} was removed, and can no longer sign in. Invite them under a new "
            "name, or ask the server's operator to add them again."
        )


def change_rank(actor: Actor, membership: Membership, rank: str) -> None:
    """For the operator, who needs no rights."""
    was_admin, membership.rank = membership.rank == ADMIN, rank
    Membership.objects.filter(pk=membership.pk).update(rank=rank, version=F("version") + 1)
    if was_admin:
        require_an_admin(membership.workspace_id)
    end_lost_rights(actor, membership.workspace_id)


def remove_member(actor: Actor, membership: Membership) -> None:
    """Someone who is in another workspace keeps their account, for that one."""
    user = sign_ins.lock_user(membership.user_id)
    membership.delete()
    _leave(actor, user, membership.workspace_id)
    require_an_admin(membership.workspace_id)
    if not user.memberships.exists():
        close_account(actor, user)


def remove_user(actor: Actor, user: User) -> None:
    """The user must be locked. A workspace that is left with nothing in it needs no admin."""
    administered = Workspace.objects.filter(memberships__user=user, memberships__rank=ADMIN)
    workspaces = list(administered.order_by("pk")) if user.is_active else []
    close_account(actor, user)
    for workspace in workspaces:
        if workspace.memberships.exists() or workspace.projects.exists():
            require_an_admin(workspace.pk)


def close_account(actor: Actor, user: User) -> None:
    """Nothing is merely suspended, so nothing comes back if the name is added again."""
    workspaces = sorted(user.memberships.values_list("workspace", flat=True))
    user.memberships.all().delete()
    user.is_active = False
    user.set_unusable_password()
    user.save()
    for workspace in workspaces:
        _leave(actor, user, workspace)
    sign_ins.end_all(actor, user)


def end_lost_rights(actor: Actor, workspace: int) -> None:
    """After any change of who may do what there. Other rights are checked with each request."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace)
    admins = admins_of(workspace).values("user")
    Invitation.objects.filter(workspace=workspace).exclude(invited_by__in=admins).delete()
    conductors = Conductor.objects.filter(project__workspace=workspace)
    barred = _without_rights(conductors.select_related("machine__owner"))
    conductors.filter(pk__in=barred).update(active=False)
    live = Run.objects.filter(conductor__in=barred, state__in=states.LIVE)
    sign_ins.cancel_runs(actor, live, "its machine's owner may no longer work on this project")


def join_teams(user: User, teams: list[Team]) -> None:
    # An admin who has one of them open must not save the old list of members over this.
    Team.objects.filter(pk__in=[team.pk for team in teams]).update(version=F("version") + 1)
    user.teams.add(*teams)


def _without_rights(conductors: Iterable[Conductor]) -> list[int]:
    owners: dict[int, Actor] = {}
    barred = []
    for conductor in conductors:
        user = conductor.machine.owner
        owner = owners.setdefault(user.pk, Actor(user))
        if owner.projects.get(conductor.project_id, GUEST) == GUEST:
            barred.append(conductor.pk)
    return barred


def _leave(actor: Actor, user: User, workspace: int) -> None:
    teams = user.teams.filter(workspace=workspace)
    teams.update(version=F("version") + 1)
    user.teams.remove(*teams)
    end_lost_rights(actor, workspace)
    _unassign(actor, user, workspace)


def _unassign(actor: Actor, user: User, workspace: int) -> None:
    """An open ticket would otherwise wait for their decision for ever."""
    tickets = Ticket.objects.filter(project__workspace=workspace, phase="open")
    keys = {
        *tickets.filter(assignee=user).values_list("pk", flat=True),
        *tickets.filter(reviewers=user).values_list("pk", flat=True),
    }
    for key in sorted(keys):
        ticket = lifecycle.lock_ticket(actor, key)
        if ticket.assignee_id == user.pk:
            lifecycle.record(actor, ticket, "assignee", user.username, None)
            ticket.assignee = None
        reviewers = sorted(ticket.reviewers.values_list("username", flat=True))
        if user.username in reviewers:
            others = [name for name in reviewers if name != user.username]
            lifecycle.record(actor, ticket, "reviewers", ", ".join(reviewers), ", ".join(others))
            ticket.reviewers.remove(user)
        lifecycle.save(ticket)
