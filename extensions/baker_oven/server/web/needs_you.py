"""The one list of all that waits for a person, in every project."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict

from baker_oven.server.models import Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.queues import MOST_COUNTED, needing_people
from baker_oven.server.web.frame import show, signed_in
from baker_oven.server.web.navigation import shown_count
from baker_oven.server.web.paging import Page, page_of

_ROWS = 20
# For each kind of need: its heading, what a person does about it, and where on the ticket's page.
_WORDS = {
    "questions": ("Questions", "Answer", ""),
    "approvals": ("Approvals", "Decide", ""),
    "parked": ("Parked, or at a cap", "Look into it", ""),
    "reviews": ("Reviews to accept", "Read", "#discussion"),
    "silent": ("Runs whose conductor has gone silent", "Look into it", ""),
    "stranded": ("With the conductor of a person who was removed", "Reassign", "/edit"),
    "unserved": ("Left to people to review", "Review", "#review"),
    "ready": ("Ready to look at", "Review", "#review"),
}


@dataclass(frozen=True)
class Group:
    kind: str
    heading: str
    action: str
    anchor: str
    count: str
    found: Page


@signed_in
def needs_you(request: HttpRequest, actor: Actor) -> HttpResponse:
    needs = needing_people(actor)
    if (only := request.GET.get("kind")) in needs:
        groups = [_group(actor, only, needs[only], request.GET)]
    else:
        groups = [_group(actor, kind, tickets, QueryDict()) for kind, tickets in needs.items()]
    filled = [group for group in groups if group.found.tickets]
    return show(request, "oven/needs_you.html", page="needs-you", groups=filled, only=only in needs)


def _group(actor: Actor, kind: str, tickets: QuerySet, query: QueryDict) -> Group:
    found = page_of(tickets, "updated", query, _ROWS, actor.visible(Ticket))
    is_whole = not (query or found.after)
    count = len(found.tickets) if is_whole else tickets[: MOST_COUNTED + 1].count()
    return Group(kind, *_WORDS[kind], shown_count(count), found)
