"""A generated backlog with a mix of states, for a process in which Django is set up."""

import random
from datetime import timedelta
from itertools import accumulate

from django.db import connection, transaction
from django.utils import timezone

from baker_oven.server import text_index
from baker_oven.server.models import Comment, Project, Run, Ticket

_STATES = {"done": 60, "cancelled": 5, "qualification": 20, "plan": 4, "working": 7, "review": 4}
_FREEZES = {"": 90, "question": 2, "approval": 3, "cap": 1, "hold": 3, "gave-up": 1}
_SYLLABLES = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
_WORDS = ["".join(random.Random(seed).choices(_SYLLABLES, k=3)) for seed in range(5000)]
# As in real text, the nth word is n times as rare as the first.
_ODDS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def grow(key: str, total: int) -> None:
    """Add tickets until the project has that many. It must have a conductor."""
    _add_rows(key, total)
    text_index.build_if_missing()
    _vacuum()


def settle(key: str) -> None:
    """Only the newest 1,000 tickets still need a person, as where people keep up."""
    newest = Project.objects.get(pk=key).last_number
    older = Ticket.objects.filter(project=key, number__lte=newest - 1000)
    older.exclude(frozen_for="", parked_until=None).update(frozen_for="", parked_until=None)
    unmerged = older.filter(state="done", merged_at=None)
    unmerged.update(merged_how="merge", merged_at=timezone.now())
    Comment.objects.filter(ticket__in=older).update(review_state="accepted")
    _vacuum()


def _vacuum() -> None:
    """As PostgreSQL would by itself, within a minute."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


@transaction.atomic
def _add_rows(key: str, total: int) -> None:
    project = Project.objects.get(pk=key)
    conductor, chance = project.conductors.first(), random.Random(total)
    numbers = range(project.last_number + 1, total + 1)
    tickets = [_ticket(project, number, conductor, chance) for number in numbers]
    if connection.vendor == "postgresql":
        # Indexing the text row by row would take minutes.
        connection.cursor().execute("DROP TRIGGER oven_search ON oven_ticket")
    Ticket.objects.bulk_create(tickets, 2000)
    open_ones = [ticket for ticket in tickets if ticket.phase == "open"]
    links = (
        Ticket.blockers.through(from_ticket=ticket, to_ticket=earlier)
        for earlier, ticket in zip(open_ones, open_ones[3:], strict=False)
        if chance.random() < 0.2
    )
    Ticket.blockers.through.objects.bulk_create(links, 2000)
    reviews = (
        Comment(ticket=ticket, author="ada", body="No.", kind="review", review_state="submitted")
        for ticket in open_ones
        if ticket.state == "review" and chance.random() < 0.1
    )
    Comment.objects.bulk_create(reviews, 2000)
    place = {"conductor": conductor, "machine": conductor.machine, "lease_ends": timezone.now()}
    runs = (
        Run(ticket=ticket, ticket_state="working", state="done", pending=None, **place)
        for ticket in tickets
        if ticket.conductor
    )
    Run.objects.bulk_create(runs, 2000)
    project.last_number = total
    project.save()


def _ticket(project, number, conductor, chance) -> Ticket:
    [state] = chance.choices(list(_STATES), _STATES.values())
    words = chance.choices(_WORDS, cum_weights=_ODDS, k=46)
    # For the searches: in three tickets, in one of 15, and in one of 3.
    words += ["zeppelin"] * (number in (10, 500, 900))
    words += ["invoice"] * (number % 15 == 0) + ["checkout"] * (number % 3 == 0)
    filed = timezone.now() - timedelta(minutes=200_000 - number)
    ticket = Ticket(
        key=f"{project.pk}-{number}",
        project=project,
        number=number,
        title=" ".join(words[:6]),
        body=" ".join(words[6:]),
        branch=f"b{number}",
        state=state,
        ticket_type="epic" if number % 50 == 1 else "feature",
        parent_id=f"{project.pk}-{number - number % 50 + 1}" if 2 <= number % 50 <= 6 else None,
        priority=chance.choice((1, 2, 2, 3)),
        conductor=None if state in ("qualification", "cancelled") else conductor,
        created=filed,
        updated=filed + timedelta(minutes=chance.randrange(5000)),
    )
    if state in ("done", "cancelled"):
        ticket.phase = "closed"
        if state == "done" and chance.random() < 0.9:
            ticket.merged_how, ticket.merged_at = "merge", ticket.updated
    else:
        [ticket.frozen_for] = chance.choices(list(_FREEZES), _FREEZES.values())
        ticket.frozen_reason = ticket.frozen_for and "Which currency?"
        if chance.random() < 0.01:
            ticket.parked_until = timezone.now() + timedelta(hours=2)
    return ticket
