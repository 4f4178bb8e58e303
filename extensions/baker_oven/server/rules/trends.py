"""What a project finished, sent back and spent, day by day. Days are in UTC."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from baker_oven.server.models import Event, Project, Run, Ticket
from baker_oven.server.rules.access import THE_OVEN

ByDay = Counter[date]
SENDERS = BY_PERSON, BY_AGENT, BY_CHECK = ("By a person", "By a reviewing agent", "By a check")


class Trends:
    def __init__(self, project: Project, length: int) -> None:
        """Over `length` days, of which today is the last."""
        today = timezone.now().date()
        self.days = [today - timedelta(days=back) for back in reversed(range(length))]
        self.since = datetime.combine(self.days[0], time(), UTC)
        self._project = project

    @cached_property
    def finished(self) -> ByDay:
        """A ticket counts once, on the day of its last move to done, and only if it stayed."""
        moves = self._moves().filter(new="done", ticket__state="done")
        last_moves = moves.values_list("ticket").annotate(Max("created"))
        return Counter(moment.date() for _, moment in last_moves)

    @cached_property
    def sent_back(self) -> dict[str, ByDay]:
        """By who sent it. A person can send back a ticket that is still in `working`."""
        moves = self._moves().filter(new="working", old__in=("working", "review", "done"))
        found: dict[str, ByDay] = {sender: Counter() for sender in SENDERS}
        for actor, moment in moves.values_list("actor", "created"):
            found[_sender(actor)][moment.date()] += 1
        return found

    @cached_property
    def tokens(self) -> dict[str, ByDay]:
        """By agent, the costliest first. A run counts on the day that it began."""
        found: dict[str, ByDay] = defaultdict(Counter)
        sums = self._runs().values_list("agent", TruncDate("created")).annotate(Sum("tokens"))
        for agent, day, tokens in sums:
            found[agent or "unknown"][day] += tokens
        return dict(sorted(found.items(), key=lambda item: (-item[1].total(), item[0])))

    def costliest_tickets(self, count: int) -> list[dict[str, Any]]:
        sums = self._runs().values("ticket").annotate(spent=Sum("tokens"), runs=Count("pk"))
        rows = list(sums.order_by("-spent", "ticket")[:count])
        tickets = Ticket.objects.filter(pk__in=[row["ticket"] for row in rows])
        titles = dict(tickets.values_list("pk", "title"))
        return [row | {"title": titles[row["ticket"]]} for row in rows]

    def _moves(self) -> QuerySet:
        return Event.objects.filter(
            ticket__project=self._project, subject="state", created__gte=self.since
        )

    def _runs(self) -> QuerySet:
        return Run.objects.filter(
            ticket__project=self._project, created__gte=self.since, tokens__gt=0
        )


def _sender(actor: str) -> str:
    # A person's name has no space, so neither of these can be one.
    if actor == str(THE_OVEN):
        return BY_CHECK
    return BY_AGENT if " (run " in actor else BY_PERSON
