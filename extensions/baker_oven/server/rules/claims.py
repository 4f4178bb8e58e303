"""Give a conductor its next ticket, exactly once."""

import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Conductor, Machine, Run, Ticket
from baker_oven.server.rules.access import THE_OVEN, Actor, digest_of
from baker_oven.server.rules.lifecycle import lock_ticket, move_run, record

RUN_TOKEN_PREFIX = "bkrun_"
STALE_AFTER = timedelta(minutes=5)


def claim(
    actor: Actor, conductor: Conductor, lease_seconds: int, key: str | None
) -> tuple[Run, str] | str:
    """The run and its token, or why there is none."""
    actor.require_operator(conductor.machine, conductor.project_id)
    actor.conductor_name = conductor.name
    expire_unstarted()
    token = RUN_TOKEN_PREFIX + secrets.token_urlsafe(32)
    with transaction.atomic():
        # Without this lock, PostgreSQL lets several conductors past the cap at once.
        machine = Machine.objects.select_for_update(no_key=True).get(pk=conductor.machine_id)
        if key and (run := conductor.runs.filter(claim_key=key).first()):
            if run.state != "claimed":
                return f"That claim is run {run.pk}, which is {run.state}."
            Run.objects.filter(pk=run.pk).update(token_digest=digest_of(token))
            return run, token
        if not conductor.active:
            return "The conductor is not active."
        if (
            Run.objects.filter(machine=machine, state__in=states.LIVE).count()
            >= machine.max_parallel
        ):
            return f"The machine is at its cap of {machine.max_parallel}."
        now = timezone.now()
        if not (ticket := _lock_next(conductor, now)):
            return "No ticket is ready."
        if not ticket.conductor_id:
            record(actor, ticket, "conductor", None, conductor.name)
        Ticket.objects.filter(pk=ticket.pk).update(conductor=conductor, updated=now)
        Conductor.objects.filter(pk=conductor.pk).update(last_seen=now)
        run = Run.objects.create(
            ticket=ticket,
            conductor=conductor,
            machine=machine,
            ticket_state=ticket.state,
            lease_ends=now + timedelta(seconds=lease_seconds),
            claim_key=key,
            token_digest=digest_of(token),
        )
        record(actor, ticket, f"run {run.pk}", None, run.state)
    return run, token


def expire_unstarted() -> None:
    """A run that has started never expires, since its agent may be alive."""
    overdue = Run.objects.filter(state="claimed", lease_ends__lt=timezone.now())
    for key in list(overdue.values_list("ticket", flat=True)):
        with transaction.atomic():
            ticket = lock_ticket(THE_OVEN, key)
            for run in overdue.filter(ticket=ticket):
                move_run(THE_OVEN, ticket, run, "expired", "it was not started within its lease")


def _lock_next(conductor: Conductor, now: datetime) -> Ticket | None:
    own, unassigned = _queues(conductor, now)
    while heads := [
        head
        for queue in (own, unassigned)
        for head in queue.values_list("priority", "number", "pk")[:1]
    ]:
        key = min(heads)[2]
        ticket = lock_ticket(THE_OVEN, key)
        queue = unassigned if ticket.conductor_id is None else own
        # A new statement sees what whoever held the lock has done.
        if queue.filter(pk=key).exists():
            return ticket
    return None


def _queues(conductor: Conductor, now: datetime) -> tuple[QuerySet, QuerySet]:
    """Its own tickets, and the unassigned ones. Apart, each is read in the order of an index."""
    blockers = Ticket.blockers.through.objects.filter(from_ticket=OuterRef("pk"))
    in_the_way = Q(state__in=states.LIVE) | Q(
        pending="yes", conductor__last_seen__gt=now - STALE_AFTER
    )
    children = Ticket.objects.filter(_unsettled(), parent=OuterRef("pk")).exclude(
        blockers=OuterRef("pk")
    )
    ready = (
        Ticket.objects.filter(project=conductor.project_id, phase="open", frozen_for="")
        .filter(Q(parked_until=None) | Q(parked_until__lte=now))
        .filter(project__archived=False)
        .exclude(verdict=states.DUE)
        .exclude(Exists(blockers.filter(_unsettled("to_ticket__"))))
        .exclude(Exists(children), ticket_type="epic")
        .exclude(Exists(Run.objects.filter(in_the_way, ticket=OuterRef("pk"))))
        # Without the first, PostgreSQL sorts every unassigned ticket instead of reading the index.
        .order_by("conductor_id", "priority", "number")
    )
    if conductor.checks:
        # A child starts from its parent's work, which is not committed until that run is over.
        ready = ready.exclude(Exists(Run.objects.filter(in_the_way, ticket=OuterRef("parent"))))
    if conductor.served_states:
        ready = ready.filter(state__in=conductor.served_states)
    # A ticket builds on its blockers' branches, which are where their conductor is.
    built = blockers.filter(to_ticket__state="done", to_ticket__conductor__isnull=False)
    is_local = ~Exists(built) | Exists(built.filter(to_ticket__conductor=conductor))
    # The same holds for its parent's.
    started_elsewhere = Ticket.objects.filter(
        pk=OuterRef("parent"), conductor__isnull=False, merged_how=""
    ).exclude(conductor=conductor)
    is_local &= Exists(built) | ~Exists(started_elsewhere)
    is_new = Q(state=states.FIRST) | Q(method=states.QUICK, moves=0)
    return ready.filter(conductor=conductor), ready.filter(is_local, is_new, conductor=None)


def _unsettled(way: str = "") -> Q:
    return Q(**{f"{way}phase": "open"}) | Q(**{f"{way}verdict": states.DUE})
