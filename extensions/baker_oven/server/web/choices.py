"""What a project's menus offer. None of them grows with its tickets."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from baker_oven.server.models import ADMIN, Membership, Project, Term
from baker_oven.server.rules.access import Actor

PRIORITIES = {1: "P1, urgent", 2: "P2, normal", 3: "P3, low"}
_MOST_TERMS = 300


def terms(actor: Actor, project: Project, vocabulary: str) -> list[str]:
    own = actor.visible(Term).filter(workspace=project.workspace_id, vocabulary=vocabulary)
    ordered = own.order_by("name" if vocabulary == "label" else "pk")
    return list(ordered.values_list("name", flat=True)[:_MOST_TERMS])


def people(project: Project, also: list[int] | None = None) -> QuerySet:
    """Those who can see the project."""
    members = Membership.objects.filter(
        Q(rank=ADMIN) | Q(user__teams__projects=project), workspace=project.workspace_id
    )
    seeing = Q(pk__in=members.values("user"), is_active=True)
    return User.objects.filter(seeing | Q(pk__in=also or [])).order_by("username")


def as_choices(*names: str) -> list[tuple[str, str]]:
    return [(name, name) for name in dict.fromkeys(names)]
