"""An admin's one-time link, by which a person joins a workspace. Only its digest is stored."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from baker_oven.server.models import ADMIN, Invitation
from baker_oven.server.rules import people
from baker_oven.server.rules.access import Actor, digest_of
from baker_oven.server.rules.refusals import ConflictError, RefusedError

USUAL_DAYS, MOST_DAYS = 7, 30


class SpentError(ConflictError):
    def __init__(self) -> None:
        super().__init__("This invitation has been used, has expired, or was withdrawn.")


def visible_to(actor: Actor) -> QuerySet:
    administered = [workspace for workspace, rank in actor.ranks.items() if rank == ADMIN]
    return _open().filter(workspace__in=administered if actor.is_person else [])


def new_token() -> str:
    return secrets.token_urlsafe(32)


def path_of(token: str) -> str:
    return f"/join/{token}"


def find(token: str) -> Invitation | None:
    found: Invitation | None = _open().filter(digest=digest_of(token)).first()
    return found


@transaction.atomic
def invite(actor: Actor, given: dict[str, Any], token: str) -> Invitation:
    given = dict(given)
    workspace, teams = given["workspace"], given.pop("teams", [])
    actor.require_admin(workspace.pk)
    if any(team.workspace_id != workspace.pk for team in teams):
        raise RefusedError("The teams must be of the same workspace.")
    now = timezone.now()
    workspace.invitations.filter(expires__lte=now).delete()
    expires = now + timedelta(days=given.pop("days", USUAL_DAYS))
    invitation: Invitation = Invitation.objects.create(
        **given, digest=digest_of(token), invited_by=actor.user, expires=expires
    )
    invitation.teams.set(teams)
    return invitation


def withdraw(actor: Actor, invitation: Invitation) -> None:
    actor.require_admin(invitation.workspace_id)
    invitation.delete()


@transaction.atomic
def accept(token: str, user: User) -> Invitation:
    """A newcomer's account is saved only if the invitation holds."""
    if user.pk:
        people.require_account(user)
    invitation: Invitation | None = (
        _open().select_for_update(of=["self"]).filter(digest=digest_of(token)).first()
    )
    if not invitation:
        raise SpentError
    if not user.pk:
        user.save()
    elif user.memberships.filter(workspace=invitation.workspace).exists():
        raise ConflictError("You are in this workspace already, so the link is still unused.")
    user.memberships.create(workspace=invitation.workspace, rank=invitation.rank)
    people.join_teams(user, list(invitation.teams.all()))
    invitation.delete()
    return invitation


def _open() -> QuerySet:
    inviter = people.admins_of(OuterRef("workspace")).filter(user=OuterRef("invited_by"))
    return Invitation.objects.filter(Exists(inviter), expires__gt=timezone.now())
