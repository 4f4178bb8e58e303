"""Lists of tickets that pages show, each as quick in a long backlog as in a short one."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Comment, Run, Ticket
from baker_oven.server.rules.access import Actor

MOST_COUNTED = 99


def matching(tickets: QuerySet, text: str) -> QuerySet:
    """Those with every word of the text in their key, title or body."""
    for word in text.split():
        tickets = tickets.filter(
            Q(key=word.upper()) | Q(title__icontains=word) | Q(body__icontains=word)
        )
    return tickets


def in_running_order(tickets: QuerySet, most: int) -> list[Ticket]:
    """Of open tickets: those that run, then those that are ready, then those that wait."""
    live = Exists(Run.objects.filter(ticket=OuterRef("pk"), state__in=states.LIVE))
    ordered = tickets.annotate(is_live=live).order_by(
        "-is_live", "frozen_for", "priority", "number"
    )
    return list(ordered[:most])


def needing_people(actor: Actor) -> dict[str, QuerySet]:
    """By what they need, each with those that have waited longest first."""
    tickets = actor.visible(Ticket).filter(project__archived=False).order_by("updated")
    reviews = Comment.objects.filter(ticket=OuterRef("pk"), review_state="submitted")
    return {
        "questions": tickets.filter(frozen_for__in=("question", "gave-up")),
        "approvals": tickets.filter(frozen_for="approval"),
        "parked": tickets.filter(Q(frozen_for="cap") | Q(parked_until__gt=timezone.now())),
        "reviews": tickets.filter(Exists(reviews), phase="open", frozen_for=""),
        "ready": tickets.filter(state="done", merged_at=None).exclude(verdict=states.DUE),
    }


def count_needing_people(actor: Actor) -> int:
    """More than MOST_COUNTED means that many or more."""
    return sum(each[: MOST_COUNTED + 1].count() for each in needing_people(actor).values())
