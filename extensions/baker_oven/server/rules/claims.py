"""Give a conductor its next ticket, exactly once."""

import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models import Conductor, Run, Ticket
from baker_oven.server.rules import readiness, sql
from baker_oven.server.rules.access import THE_OVEN, Actor, digest_of
from baker_oven.server.rules.lifecycle import lock_ticket, move_run, record, save

RUN_TOKEN_PREFIX = "bkrun_"
_CAP = "SELECT max_parallel FROM oven_machine WHERE id = :machine"
_LOAD = f"""
    SELECT COUNT(*) FROM oven_run
    WHERE machine_id = :machine AND state IN ({sql.listed(states.LIVE)})"""
_TICKET = "SELECT state, conductor_id FROM oven_ticket WHERE key = :key"
_ASSIGN = "UPDATE oven_ticket SET conductor_id = :conductor, updated = :now WHERE key = :key"
_SEEN = "UPDATE oven_conductor SET last_seen = :now WHERE id = :conductor"
_IS_ACTIVE = "SELECT active FROM oven_conductor WHERE id = :conductor"
_OVERDUE = "SELECT ticket_id FROM oven_run WHERE state = 'claimed' AND lease_ends < :now"
_CHORES = f"""
    SELECT ticket_id FROM oven_run WHERE conductor_id = :conductor AND pending = 'yes'
    UNION ALL
    SELECT key FROM oven_ticket WHERE conductor_id = :conductor AND verdict = '{states.DUE}'
    UNION ALL
    SELECT key FROM oven_ticket
    WHERE conductor_id = :conductor AND merge_asked IN ('merge', 'squash')
    UNION ALL {_OVERDUE}"""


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
        [cap] = sql.locked_row(_CAP, machine=conductor.machine_id)
        if key and (run := conductor.runs.filter(claim_key=key).first()):
            if run.state != "claimed":
                return f"That claim is run {run.pk}, which is {run.state}."
            Run.objects.filter(pk=run.pk).update(token_digest=digest_of(token))
            return run, token
        if not conductor.active:
            return "The conductor is not active."
        if load(conductor.machine_id) >= cap:
            return f"The machine is at its cap of {cap}."
        now = timezone.now()
        if not (ticket := _lock_next(conductor, now)):
            return "No ticket is ready."
        # It may have been stopped, with its machine's sign-in, while this waited for a lock.
        sql.rows(_SEEN, conductor=conductor.pk, now=now)
        if not sql.rows(_IS_ACTIVE, conductor=conductor.pk)[0][0]:
            return "The conductor is not active."
        if not ticket.conductor_id:
            record(actor, ticket, "conductor", None, conductor.name)
        sql.rows(_ASSIGN, key=ticket.pk, conductor=conductor.pk, now=now)
        run = Run.objects.create(
            ticket_id=ticket.pk,
            conductor=conductor,
            machine=conductor.machine,
            ticket_state=ticket.state,
            lease_ends=now + timedelta(seconds=lease_seconds),
            claim_key=key,
            token_digest=digest_of(token),
        )
        record(actor, ticket, f"run {run.pk}", None, run.state)
    return run, token


def load(machine: int) -> int:
    """How many live runs it has."""
    return sql.rows(_LOAD, machine=machine)[0][0]


def is_idle(conductor: Conductor) -> bool:
    """It has no run to finalise and nothing to check or merge, and a claim would do nothing."""
    now = timezone.now()
    chores = sql.rows(_CHORES, conductor=conductor.pk, now=now)
    return not (chores or readiness.next_ticket(conductor, now))


def expire_unstarted() -> None:
    """A run that has started never expires, since its agent may be alive."""
    now = timezone.now()
    for (key,) in sql.rows(_OVERDUE, now=now):
        with transaction.atomic():
            ticket = lock_ticket(THE_OVEN, key)
            for run in ticket.runs.filter(state="claimed", lease_ends__lt=now):
                move_run(THE_OVEN, ticket, run, "expired", "it was not started within its lease")
            if ticket.needs_approval:
                save(ticket)


def _lock_next(conductor: Conductor, now: datetime) -> Ticket | None:
    """It has only the fields that a claim needs, so it must not be saved."""
    while key := readiness.next_ticket(conductor, now):
        state, assigned_to = sql.locked_row(_TICKET, key=key)
        # A new statement sees what whoever held the lock has done.
        if readiness.may_take(conductor, key, now, is_unassigned=not assigned_to):
            return Ticket(key=key, state=state, conductor_id=assigned_to)
    return None
