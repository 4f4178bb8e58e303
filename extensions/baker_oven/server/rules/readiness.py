"""Which tickets may run. Claims, heartbeats and the order of the board all ask here."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import BooleanField
from django.db.models.expressions import RawSQL

from baker_oven import states
from baker_oven.server.models import Conductor
from baker_oven.server.rules import sql

STALE_AFTER = timedelta(minutes=5)


def _any(rows: str) -> str:
    """For EXISTS, PostgreSQL may read the whole other table before it tests the first ticket."""
    return f"(SELECT 1 FROM {rows} LIMIT 1) IS NOT NULL"


def _none_of(*obstacles: str) -> str:
    """As one test, which no planner takes apart or thinks so strict that it gives up the index."""
    return f"CASE {' '.join(f'WHEN {each} THEN FALSE' for each in obstacles)} ELSE TRUE END"


def _of_its_conductor(column: str) -> str:
    return f"(SELECT {column} FROM oven_conductor WHERE id = run.conductor_id)"


def _has_run_in_the_way(ticket: str, condition: str = "TRUE") -> str:
    return _any(f"""
        oven_run run WHERE run.ticket_id = {ticket} AND {condition} AND (
            run.state IN ({sql.listed(states.LIVE)})
            OR run.pending IS NOT NULL AND {_of_its_conductor("last_seen")} > :stale_before)""")


def _has_blocker(condition: str) -> str:
    return _any(f"""
        oven_ticket_blockers link JOIN oven_ticket other ON other.key = link.to_ticket_id
        WHERE link.from_ticket_id = oven_ticket.key AND {condition}""")


def _is_served(served_states: str) -> str:
    listed = f"CAST({served_states} AS TEXT)"
    return f"({listed} = '[]' OR REPLACE({listed}, oven_ticket.state, '') <> {listed})"


_UNSETTLED = f"(other.phase = 'open' OR other.verdict = '{states.DUE}')"
_BLOCKED_BY_ITS_EPIC = _any(
    "oven_ticket_blockers WHERE from_ticket_id = other.key AND to_ticket_id = oven_ticket.key"
)
_HAS_OPEN_CHILD = _any(f"""
    oven_ticket other
    WHERE other.parent_id = oven_ticket.key AND {_UNSETTLED} AND NOT {_BLOCKED_BY_ITS_EPIC}""")
_IS_NEW = f"""(oven_ticket.state = '{states.FIRST}'
    OR oven_ticket.method = '{states.QUICK}' AND oven_ticket.moves = 0)"""
# What keeps an open ticket that is not frozen from every conductor.
_OBSTACLES = (
    "oven_ticket.parked_until > :now",
    f"oven_ticket.verdict = '{states.DUE}'",
    f"oven_ticket.conductor_id IS NULL AND NOT {_IS_NEW}",
    _has_run_in_the_way("oven_ticket.key"),
    _has_blocker(_UNSETTLED),
    f"oven_ticket.ticket_type = 'epic' AND {_HAS_OPEN_CHILD}",
)

_PARENT_STARTED_ELSEWHERE = _any("""
    oven_ticket other WHERE other.key = oven_ticket.parent_id
    AND other.conductor_id <> :conductor AND other.merged_how = ''""")
# A ticket builds on its blockers' branches, or else its parent's. They are with their conductor.
_BUILDS_ELSEWHERE = f"""CASE
    WHEN {_has_blocker("other.state = 'done' AND other.conductor_id IS NOT NULL")}
    THEN NOT {_has_blocker("other.state = 'done' AND other.conductor_id = :conductor")}
    ELSE {_PARENT_STARTED_ELSEWHERE} END"""
_OBSTACLES_TO_ONE_CONDUCTOR = (
    f"NOT {_is_served(':served_states')}",
    *_OBSTACLES,
    # A child starts from its parent's work, which is not committed until that run is over.
    f":checks AND {_has_run_in_the_way('oven_ticket.parent_id')}",
)
_OWN = f"conductor_id = :conductor AND {_none_of(*_OBSTACLES_TO_ONE_CONDUCTOR)}"
_UNASSIGNED = (
    f"conductor_id IS NULL AND {_none_of(*_OBSTACLES_TO_ONE_CONDUCTOR, _BUILDS_ELSEWHERE)}"
)
_OPEN = "FROM oven_ticket WHERE project_id = :project AND phase = 'open' AND frozen_for = ''"
# Apart, each queue is read in the order of an index. PostgreSQL sees that only with conductor_id.
_HEAD = "ORDER BY conductor_id, priority, number LIMIT 1"
_NEXT = f"""
    SELECT * FROM (SELECT priority, number, key {_OPEN} AND {_OWN} {_HEAD}) own
    UNION ALL
    SELECT * FROM (SELECT priority, number, key {_OPEN} AND {_UNASSIGNED} {_HEAD}) unassigned"""

_CONDUCTOR_DOES_NOT_SERVE_IT = _any(f"""
    oven_conductor WHERE id = oven_ticket.conductor_id AND NOT {_is_served("served_states")}""")
_READY_FOR_SOME_CONDUCTOR = _none_of(
    *_OBSTACLES,
    _has_run_in_the_way("oven_ticket.parent_id", _of_its_conductor("checks")),
    _CONDUCTOR_DOES_NOT_SERVE_IT,
)


def next_ticket(conductor: Conductor, now: datetime) -> str | None:
    """The key of the one with the highest priority, and then the oldest."""
    with sql.through_indexes():
        heads = _rows(_NEXT, conductor, now)
    return min(heads)[2] if heads else None


def may_take(conductor: Conductor, key: str, now: datetime, *, is_unassigned: bool) -> bool:
    queue = _UNASSIGNED if is_unassigned else _OWN
    return bool(_rows(f"SELECT 1 {_OPEN} AND key = :key AND {queue}", conductor, now, key=key))


def is_ready(now: datetime) -> RawSQL:
    """A filter for open tickets that are not frozen: a claim could take them."""
    condition = sql.bound(_READY_FOR_SOME_CONDUCTOR, now=now, stale_before=now - STALE_AFTER)
    return RawSQL(*condition, output_field=BooleanField())


def _rows(statement: str, conductor: Conductor, now: datetime, **values: Any) -> list[Any]:
    if conductor.project.archived:
        return []
    return sql.rows(
        statement,
        project=conductor.project_id,
        conductor=conductor.pk,
        checks=conductor.checks,
        served_states=str(conductor.served_states),
        now=now,
        stale_before=now - STALE_AFTER,
        **values,
    )
