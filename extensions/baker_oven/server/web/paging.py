"""A page of tickets, found from a ticket at its edge, so that a late page is as quick as any."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import QueryDict

from baker_oven.server.models import Ticket


@dataclass(frozen=True)
class Page:
    tickets: list[Ticket]
    # The keys for `before` and `after` that lead to the pages beside it. Empty where there is none.
    before: str = ""
    after: str = ""


def page_of(tickets: QuerySet, order: str, query: QueryDict, size: int, known: QuerySet) -> Page:
    """`order` is a time, with "-" for newest first. The edge must be among the `known` tickets."""
    key = query.get("before") or query.get("after") or ""
    edge = known.filter(pk=key).first() if key.isprintable() and key else None
    is_backward = bool(edge and query.get("before"))
    time = order.removeprefix("-")
    is_falling = order.startswith("-") != is_backward
    if edge:
        at, onward, back = getattr(edge, time), *(("lte", "gte") if is_falling else ("gte", "lte"))
        tickets = tickets.filter(**{f"{time}__{onward}": at})
        tickets = tickets.exclude(**{time: at, f"key__{back}": edge.pk})
    sign = "-" if is_falling else ""
    found = list(tickets.order_by(f"{sign}{time}", f"{sign}key")[: size + 1])
    shown = found[:size][::-1] if is_backward else found[:size]
    if not shown:
        return Page([])
    has_more = len(found) > size
    has_before, has_after = (has_more, True) if is_backward else (bool(edge), has_more)
    return Page(shown, shown[0].pk if has_before else "", shown[-1].pk if has_after else "")
