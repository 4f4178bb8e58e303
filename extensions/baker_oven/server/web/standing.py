"""How a ticket stands, in a few words for a card or a row."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import prefetch_related_objects
from django.utils import timezone

from baker_oven.server.models import Ticket
from baker_oven.server.rules.waiting import Situation
from baker_oven.server.web.tags import duration

FROZEN_WORDS = {
    "question": "Has a question",
    "gave-up": "Its agent gave up",
    "approval": "Needs approval",
    "cap": "At its cap",
    "hold": "On hold",
}
# By the code of a reason to wait. The others are short enough as they are.
_WAITING = {
    "stale": ("attention", "Its conductor is silent"),
    "parked": ("attention", "Parked after failed runs"),
    "starting": ("running", "Starting"),
    "verifying": ("waiting", "Waits for its check"),
    "finalising": ("waiting", "Its agent is stopping"),
    "no-conductor": ("waiting", "No conductor"),
    "conductor-stopped": ("waiting", "Its conductor is stopped"),
    "conductor-stale": ("waiting", "Its conductor is silent"),
    "machine-full": ("waiting", "Waits for a free agent"),
    "queued": ("waiting", "Ready to run"),
}


@dataclass(frozen=True)
class Standing:
    # "attention", "running", "merged" or "waiting".
    tone: str
    words: str


def add_standing(situation: Situation, tickets: Sequence[Ticket]) -> None:
    """Gives each its `standing`, and fetches all that a card shows."""
    prefetch_related_objects(tickets, "labels", "assignee")
    situation.prepare(tickets)
    for ticket in tickets:
        ticket.standing = _standing(situation, ticket)


def _standing(situation: Situation, ticket: Ticket) -> Standing | None:
    if ticket.frozen:
        tone = "waiting" if ticket.frozen_for == "hold" else "attention"
        return Standing(tone, FROZEN_WORDS[ticket.frozen_for])
    if reasons := situation.waiting_on(ticket):
        return Standing(
            *_WAITING.get(reasons[0]["code"], ("waiting", reasons[0]["message"].rstrip(".")))
        )
    if ticket.phase == "open" and (run := situation.unfinished.get(ticket.pk)):
        minutes = (timezone.now() - run.created).total_seconds() // 60
        since = duration(int(minutes) * 60) if minutes > 0 else "just started"
        return Standing("running", f"{run.agent or 'An agent'} · {since}")
    if ticket.merged:
        return Standing("merged", "Merged")
    if ticket.merge_asked:
        if not situation.conductors[ticket.conductor_id].active:
            return Standing("attention", "Its merge waits for its stopped conductor")
        return Standing("running", "Merging")
    if ticket.merge_note:
        return Standing("attention", "Not merged")
    return Standing("attention", "Ready to merge") if ticket.state == "done" else None
