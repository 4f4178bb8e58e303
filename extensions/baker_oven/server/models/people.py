"""Who may sign in, and what they belong to."""

from django.db import models
from django.utils import timezone

from baker_oven.server.models.fields import USER, Versioned, choice, number, owner, text, unique

ADMIN, CONTRIBUTOR, GUEST = RANKS = ("admin", "contributor", "guest")


class LocalKey(models.Model):
    """The sign-in of the person whose machine runs the server."""

    digest = models.CharField(max_length=64, unique=True)
    user = owner(USER, "+")


class Workspace(Versioned):
    name = models.CharField(max_length=100, unique=True)


class Membership(Versioned):
    workspace = owner(Workspace, "memberships")
    user = owner(USER, "memberships")
    rank = choice(RANKS, CONTRIBUTOR)

    class Meta:
        constraints = unique("workspace", "user")


class Team(Versioned):
    workspace = owner(Workspace, "teams")
    name = models.CharField(max_length=100)
    members = models.ManyToManyField(USER, blank=True, related_name="teams")

    class Meta:
        constraints = unique("workspace", "name")


class Invitation(models.Model):
    """A link that lets one person in. It is deleted when it is used or withdrawn."""

    workspace = owner(Workspace, "invitations")
    digest = models.CharField(max_length=64, unique=True)
    # Whom it is meant for, so that admins can tell their invitations apart.
    note = text(100)
    rank = choice(RANKS, CONTRIBUTOR)
    teams = models.ManyToManyField(Team, blank=True, related_name="+")
    invited_by = owner(USER, "+")
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()


class Terminal(models.Model):
    """The computer that a `baker login` said it was on."""

    # A sign-in's refresh tokens replace one another, and share this.
    token_family = models.UUIDField(primary_key=True)
    user = owner(USER, "+")
    name = text(100)


class Attempts(models.Model):
    """How often something has been tried of late, for all server processes together."""

    key = models.CharField(max_length=200, primary_key=True)
    count = number(0)
    ends = models.DateTimeField(db_index=True)
