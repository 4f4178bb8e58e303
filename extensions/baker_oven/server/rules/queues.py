"""Lists of tickets that pages show, each as quick in a long backlog as in a short one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice

from django.db import connection
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from baker_oven import states
from baker_oven.server import text_index
from baker_oven.server.models import GUEST, Comment, Conductor, Membership, Project, Run, Ticket
from baker_oven.server.models.tickets import MAY_BE_PARKED
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.readiness import STALE_AFTER, is_ready

MOST_COUNTED = 99
_MOST_WORDS = 20
_LONGEST_WORD = 1000
# Words that more tickets have than this soon fill a page, without the index.
_MOST_LOOKED_UP = 1000
_KEY = re.compile(r"[A-Z0-9]{2,10}-[0-9]+")
_BATCH = 100
_QUESTIONS = ("question", "gave-up")


def matching(tickets: QuerySet, text: str) -> QuerySet:
    """Those with every word of the text as their key, or within their title or body."""
    words = [word[:_LONGEST_WORD] for word in text.replace("\0", " ").split()[:_MOST_WORDS]]
    named = [word.upper() for word in words if _KEY.fullmatch(word.upper())]
    if (keys := text_index.keys_with(words, _MOST_LOOKED_UP)) is not None:
        tickets = tickets.filter(pk__in=[*keys, *named])
    has_each = (_has(word) | Q(key=word.upper()) for word in words)
    return tickets.filter(_opaque(Q(*has_each))) if words else tickets


def in_running_order(tickets: QuerySet, most: int) -> list[Ticket]:
    """Of open tickets: those that run, then those that claims would take, then those that wait."""
    live = Run.objects.filter(state__in=states.LIVE).values("ticket")
    by_turn = tickets.order_by("priority", "number").values_list("pk", flat=True)
    # Sorted here, or the database would read the whole backlog in order to find these few.
    running = tickets.filter(pk__in=live).order_by().values_list("priority", "number", "pk")
    keys = [key for _, _, key in sorted(running)[:most]]
    keys += by_turn.filter(is_ready(timezone.now()), frozen_for="")[: most - len(keys)]
    # Only if those left room, and so are all that run or are ready.
    keys += islice(_waiting(tickets, ahead=set(keys)), most - len(keys))
    found = {ticket.pk: ticket for ticket in tickets.filter(pk__in=keys).order_by()}
    return [found[key] for key in dict.fromkeys(keys) if key in found]


def needing_people(actor: Actor) -> dict[str, QuerySet]:
    """By what they need, each with those that have waited longest first. None is in two."""
    editable = [key for key, rank in actor.projects.items() if rank != GUEST]
    keys = list(
        Project.objects.filter(pk__in=editable, archived=False).values_list("pk", flat=True)
    )
    tickets = Ticket.objects.filter(project__in=keys).order_by("updated")
    is_parked = Q(parked_until__gt=timezone.now())
    is_stuck = Q(frozen_for="cap") | (is_parked & ~Q(frozen_for__in=(*_QUESTIONS, "approval")))
    reviewed = Comment.objects.filter(review_state="submitted").values("ticket")
    conductors = Conductor.objects.filter(project__in=keys)
    serving = conductors.exclude(served_states=[]).values_list("pk", "served_states")
    leaving_reviews = [pk for pk, served in serving if "review" not in served]
    members = Membership.objects.filter(
        user=OuterRef("machine__owner"), workspace=OuterRef("project__workspace")
    )
    ownerless = list(conductors.exclude(Exists(members)).values_list("pk", flat=True))
    unfrozen = tickets.filter(~is_parked, phase="open", frozen_for="").exclude(pk__in=reviewed)
    is_silent = Q(conductor__last_seen__lte=timezone.now() - STALE_AFTER)
    abandoned = Run.objects.filter(is_silent, state__in=states.LIVE).values_list(
        "ticket", flat=True
    )
    unserved = unfrozen.filter(conductor__in=set(leaving_reviews) - set(ownerless), state="review")
    return {
        "questions": tickets.filter(frozen_for__in=_QUESTIONS),
        "approvals": tickets.filter(frozen_for="approval"),
        "parked": tickets.filter(MAY_BE_PARKED, _opaque(is_stuck)),
        "reviews": tickets.filter(~is_parked, pk__in=reviewed, phase="open", frozen_for=""),
        "silent": tickets.filter(pk__in=list(abandoned)).exclude(pk__in=reviewed),
        "stranded": unfrozen.filter(conductor__in=ownerless),
        "unserved": unserved.exclude(verdict=states.DUE),
        "ready": tickets.filter(state="done", merged_at=None).exclude(verdict=states.DUE),
    }


def count_needing_people(actor: Actor) -> int:
    """More than MOST_COUNTED means that many or more."""
    count = 0
    for tickets in needing_people(actor).values():
        if count <= MOST_COUNTED:
            # In their order. Without it, PostgreSQL may read the whole table to find a few.
            count += len(tickets.values_list("pk")[: MOST_COUNTED + 1 - count])
    return count


def _opaque(condition: Q) -> Case:
    """A planner that thinks it rarely true sorts every ticket, and does not read them in order."""
    return Case(When(condition, then=True), default=False)


def _has(word: str) -> Q:
    # SQLite's LIKE knows the capitals of ASCII alone.
    if connection.vendor == "sqlite" and not word.isascii():
        return Q(title__iregex=re.escape(word)) | Q(body__iregex=re.escape(word))
    return Q(title__icontains=word) | Q(body__icontains=word)


def _waiting(tickets: QuerySet, ahead: set[str]) -> Iterator[str]:
    """The others in turn, frozen ones last, but none before a blocker that is among them."""
    placed = set(ahead)
    held_back: dict[str, list[tuple[int, str, set[str]]]] = defaultdict(list)
    for turn, (key, blockers) in enumerate(_with_blockers(tickets)):
        due = [] if key in placed else [(turn, key, blockers)]
        while due:
            _, first, in_its_way = entry = heappop(due)
            if unplaced := in_its_way - placed:
                held_back[min(unplaced)].append(entry)
                continue
            placed.add(first)
            yield first
            for freed in held_back.pop(first, ()):
                heappush(due, freed)


def _with_blockers(tickets: QuerySet) -> Iterator[tuple[str, set[str]]]:
    """Each one's key, and its blockers among them. No more is read than the caller takes."""
    ordered = tickets.order_by("frozen_for", "priority", "number").values_list("pk", flat=True)
    links = Ticket.blockers.through.objects.values_list("from_ticket", "to_ticket")
    start = 0
    while keys := list(ordered[start : start + _BATCH]):
        pairs = list(links.filter(from_ticket__in=keys))
        among = set(ordered.order_by().filter(pk__in={blocker for _, blocker in pairs}))
        blockers: dict[str, set[str]] = defaultdict(set)
        for key, blocker in pairs:
            blockers[key] |= {blocker} & among
        yield from ((key, blockers[key]) for key in keys)
        start += _BATCH
