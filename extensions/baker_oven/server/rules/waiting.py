"""Why a ticket is not running. It answers from rows that were fetched for a whole page at once."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from django.db.models import F, prefetch_related_objects
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Conductor, Run, Ticket
from baker_oven.server.rules import sql
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.readiness import STALE_AFTER

Reason = dict[str, str]
_LOADS = f"""
    SELECT machine_id, COUNT(*) FROM oven_run
    WHERE state IN ({sql.listed(states.LIVE)}) GROUP BY machine_id"""


def is_stale(conductor: Conductor) -> bool:
    return conductor.last_seen <= timezone.now() - STALE_AFTER


class Situation:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._open_children: dict[str, list[str]] = {}

    def prepare(self, tickets: Iterable[Ticket]) -> None:
        """Fetch at once what `waiting_on` would otherwise fetch for each of these."""
        open_ones = [ticket for ticket in tickets if ticket.phase == "open"]
        prefetch_related_objects(open_ones, "project", "parent", "blockers")
        self._find_children([t.pk for t in open_ones if t.ticket_type == "epic"])

    @cached_property
    def conductors(self) -> dict[int, Conductor]:
        return {c.pk: c for c in self._actor.visible(Conductor).select_related("machine")}

    @cached_property
    def loads(self) -> Counter[int]:
        return Counter(dict(sql.rows(_LOADS)))

    @cached_property
    def unfinished(self) -> dict[str, Run]:
        runs = Run.objects.filter(pending="yes", conductor__in=list(self.conductors))
        return {run.ticket_id: run for run in runs.order_by("pk")}

    def waiting_on(self, ticket: Ticket) -> list[Reason]:
        """Empty for a ticket that is settled, or that an agent is working on."""
        if ticket.phase != "open":
            return self._check_due(ticket)
        run = self.unfinished.get(ticket.pk)
        is_silent = run and is_stale(self.conductors[run.conductor_id])
        if run and run.state in states.LIVE:
            if is_silent:
                message = f"Run {run.pk}'s conductor has gone silent. Cancel the run to go on."
                return [_reason("stale", message)]
            if run.state == "claimed":
                return [_reason("starting", f"Run {run.pk} is about to start.")]
            return []
        reasons = self._check_due(ticket)
        if ticket.project.archived:
            reasons.append(_reason("archived", "Its project is archived."))
        if ticket.frozen:
            reasons.append(_reason("frozen", f"Frozen: {ticket.frozen_reason}"))
        if blockers := sorted(b.pk for b in ticket.blockers.all() if not b.is_settled):
            reasons.append(_reason("blocked", f"Blocked by {', '.join(blockers)}."))
        if children := self._children_waited_for(ticket):
            reasons.append(_reason("children", f"Waits for its children {', '.join(children)}."))
        parents = self.unfinished.get(ticket.parent_id)
        runner = parents and self.conductors[parents.conductor_id]
        if (
            parents
            and runner
            and runner.checks
            and (parents.state in states.LIVE or not is_stale(runner))
        ):
            reasons.append(_reason("parent", f"Waits for the run of {ticket.parent_id} to end."))
        if ticket.parked_until and ticket.parked_until > timezone.now():
            until = f"{ticket.parked_until:%H:%M} UTC"
            reasons.append(_reason("parked", f"Parked until {until}, after three failed runs."))
        if run and not is_silent and ticket.verdict != states.DUE:
            reasons.append(_reason("finalising", f"Run {run.pk}'s agent is being stopped."))
        obstacles = [self._obstacle(ticket, conductor) for conductor in self._candidates(ticket)]
        if not obstacles:
            lack = "serves this project" if _is_for_any_conductor(ticket) else "is assigned"
            reasons.append(_reason("no-conductor", f"No conductor {lack}."))
        elif all(obstacles):
            # A full machine is no news for a ticket that could not run anyway.
            reasons += [o for o in obstacles if o and not (reasons and o["code"] == "machine-full")]
        return reasons or [_reason("queued", "Ready, and waiting for its turn.")]

    def _children_waited_for(self, ticket: Ticket) -> list[str]:
        if ticket.ticket_type != "epic":
            return []
        self._find_children([ticket.pk])
        return self._open_children[ticket.pk]

    def _find_children(self, epics: list[str]) -> None:
        """A child that itself waits for its epic does not count."""
        if not (unknown := [key for key in epics if key not in self._open_children]):
            return
        self._open_children |= {key: [] for key in unknown}
        links = Ticket.blockers.through.objects.filter(to_ticket__in=unknown)
        own = links.filter(from_ticket__parent=F("to_ticket"))
        waiting = set(own.values_list("from_ticket", flat=True))
        children = Ticket.objects.filter(parent__in=unknown).only("parent", "phase", "verdict")
        for child in children.order_by("number"):
            if not child.is_settled and child.pk not in waiting:
                self._open_children[child.parent_id].append(child.pk)

    def _check_due(self, ticket: Ticket) -> list[Reason]:
        if ticket.verdict != states.DUE:
            return []
        conductor = self.conductors.get(ticket.conductor_id)
        if conductor and conductor.active and not is_stale(conductor):
            return [_reason("verifying", "Its branch is being checked.")]
        return [_reason("verifying", "Its branch will be checked when its conductor runs.")]

    def _candidates(self, ticket: Ticket) -> list[Conductor]:
        if not _is_for_any_conductor(ticket):
            return [c for c in self.conductors.values() if c.pk == ticket.conductor_id]
        builders = {b.conductor_id for b in ticket.blockers.all() if b.state == "done"} - {None}
        if not builders and ticket.parent and not ticket.parent.merged:
            builders = {ticket.parent.conductor_id} - {None}
        own = (c for c in self.conductors.values() if c.project_id == ticket.project_id)
        return [conductor for conductor in own if not builders or conductor.pk in builders]

    def _obstacle(self, ticket: Ticket, conductor: Conductor) -> Reason | None:
        name, machine = f"The conductor {conductor.name}", conductor.machine
        if not conductor.active:
            return _reason("conductor-stopped", f"{name} is stopped.")
        if is_stale(conductor):
            return _reason(
                "conductor-stale", f"{name} was last seen {conductor.last_seen:%d %b %H:%M} UTC."
            )
        if conductor.served_states and ticket.state not in conductor.served_states:
            return _reason("state-not-served", f"{name} does not serve {ticket.state}.")
        if conductor.withheld:
            return _reason("withheld", f"{name} takes no work: {conductor.withheld}")
        if self.loads[machine.pk] >= machine.max_parallel:
            return _reason(
                "machine-full", f"{machine.name} is at its cap of {machine.max_parallel}."
            )
        return None


def _is_for_any_conductor(ticket: Ticket) -> bool:
    is_new = ticket.state == states.FIRST or (ticket.method == states.QUICK and not ticket.moves)
    return is_new and not ticket.conductor_id


def _reason(code: str, message: str) -> Reason:
    return {"code": code, "message": message}
