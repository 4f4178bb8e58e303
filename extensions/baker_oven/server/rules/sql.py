"""Plain SQL, for the few statements that every request or claim makes.

Django takes several times as long to build a query as the database takes to answer it.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any

from django.db import connection, transaction


def rows(statement: str, **values: Any) -> list[Any]:
    """Each `:name` in the statement is a parameter."""
    with connection.cursor() as usual, connection.wrap_database_errors:
        cursor = _preparing_cursor() if connection.vendor == "postgresql" else usual
        cursor.execute(*bound(statement, **values))
        return cursor.fetchall() if cursor.description else []


def locked_row(select: str, **values: Any) -> Any:
    """SQLite needs no lock, since its transaction holds the whole database."""
    lock = " FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    [row] = rows(select + lock, **values)
    return row


@contextmanager
def through_indexes() -> Iterator[None]:
    """PostgreSQL would plan to read a small table whole, and keep that plan as the table grows."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(savepoint=False):
        rows("SET LOCAL enable_seqscan = off")
        yield


def bound(statement: str, **values: Any) -> tuple[str, list[Any]]:
    text, names = _with_placeholders(statement)
    return text, [_stored(values[name]) for name in names]


def listed(words: tuple[str, ...]) -> str:
    """For our own constants. Anything else must be a parameter."""
    return ", ".join(f"'{word}'" for word in words)


@cache
def _with_placeholders(statement: str) -> tuple[str, list[str]]:
    parts = re.split(r":(\w+)", " ".join(statement.split()))
    return "%s".join(parts[::2]), parts[1::2]


def _stored(value: Any) -> Any:
    is_time = isinstance(value, datetime)
    return connection.ops.adapt_datetimefield_value(value) if is_time else value


def _preparing_cursor() -> Any:
    """With Django's own, PostgreSQL would plan a claim anew each time, with the machine locked."""
    import psycopg

    connection.connection.prepare_threshold = 0
    return psycopg.Cursor(connection.connection)
