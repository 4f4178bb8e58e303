"""Who may sign in, and what they belong to."""

from django.db import models

from baker_oven.server.models.fields import USER, Versioned, choice, owner, unique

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
