"""A trigram index of tickets' titles and bodies, which triggers keep in step with every write.

It only narrows a search, so a database that cannot have it still finds the same tickets. It is made
at start-up and not by a migration, since on SQLite a migration that rebuilds the tickets' table
drops the triggers.
"""

from contextlib import suppress
from functools import cache

from django.db import DatabaseError, connection, transaction

_TRIGRAM = 3
_TEXT = "{0}.title || ' ' || {0}.body"
_NEW, _OLD, _STORED = (_TEXT.format(row) for row in ("new", "old", "oven_ticket"))

# The index has ids of its own, since VACUUM may renumber the tickets' rows.
_SQLITE_ADD = f"""
    INSERT INTO oven_search_key (ticket) VALUES (new.key);
    INSERT INTO oven_search (rowid, text)
    SELECT id, {_NEW} FROM oven_search_key WHERE ticket = new.key;"""
_SQLITE_REMOVE = f"""
    INSERT INTO oven_search (oven_search, rowid, text)
    SELECT 'delete', id, {_OLD} FROM oven_search_key WHERE ticket = old.key;
    DELETE FROM oven_search_key WHERE ticket = old.key;"""
_SQLITE = (
    "DROP TABLE IF EXISTS oven_search",
    "DROP TABLE IF EXISTS oven_search_key",
    "CREATE VIRTUAL TABLE oven_search USING fts5(text, content='', tokenize='trigram')",
    "CREATE TABLE oven_search_key (id INTEGER PRIMARY KEY, ticket TEXT NOT NULL UNIQUE)",
    "INSERT INTO oven_search_key (ticket) SELECT key FROM oven_ticket",
    f"""INSERT INTO oven_search (rowid, text)
    SELECT id, {_STORED} FROM oven_search_key CROSS JOIN oven_ticket ON key = ticket ORDER BY id""",
    f"CREATE TRIGGER oven_search AFTER INSERT ON oven_ticket BEGIN {_SQLITE_ADD} END",
    f"CREATE TRIGGER oven_search_delete AFTER DELETE ON oven_ticket BEGIN {_SQLITE_REMOVE} END",
    f"""CREATE TRIGGER oven_search_update AFTER UPDATE OF title, body ON oven_ticket
    WHEN {_OLD} <> {_NEW} BEGIN {_SQLITE_REMOVE} {_SQLITE_ADD} END""",
)
# In a table of its own, or each claim and move would index the ticket's whole text again.
_POSTGRESQL = (
    # The database's owner may do this. It takes no superuser.
    "CREATE EXTENSION IF NOT EXISTS pg_trgm",
    "DROP TABLE IF EXISTS oven_search",
    "CREATE TABLE oven_search (ticket text PRIMARY KEY, text text NOT NULL)",
    f"""CREATE OR REPLACE FUNCTION oven_search() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'INSERT' THEN
            INSERT INTO oven_search VALUES (new.key, UPPER({_NEW}));
        ELSIF TG_OP = 'DELETE' THEN
            DELETE FROM oven_search WHERE ticket = old.key;
        ELSIF {_OLD} <> {_NEW} THEN
            UPDATE oven_search SET text = UPPER({_NEW}) WHERE ticket = old.key;
        END IF;
        RETURN NULL;
    END $$""",
    """CREATE TRIGGER oven_search AFTER INSERT OR UPDATE OR DELETE ON oven_ticket
    FOR EACH ROW EXECUTE FUNCTION oven_search()""",
    f"INSERT INTO oven_search SELECT key, UPPER({_STORED}) FROM oven_ticket",
    # Otherwise every search reads a list of recent writes, of up to 4 MB.
    "CREATE INDEX ON oven_search USING gin (text gin_trgm_ops) WITH (fastupdate = off)",
    "ANALYZE oven_search",
)


def build_if_missing() -> None:
    if _has_trigger():
        return
    with suppress(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
        for statement in _SQLITE if connection.vendor == "sqlite" else _POSTGRESQL:
            cursor.execute(statement)
    is_built.cache_clear()


@cache
def is_built() -> bool:
    return _has_trigger()


def keys_with(words: list[str], most: int) -> list[str] | None:
    """Of the tickets that may have every word. None if there are more, or it cannot tell."""
    words = [word for word in words if len(word) >= _TRIGRAM]
    if not (words and is_built()):
        return None
    if connection.vendor == "sqlite":
        found = "SELECT rowid FROM oven_search WHERE oven_search MATCH %s LIMIT %s"
        sql = f"SELECT ticket FROM oven_search_key WHERE id IN ({found})"
        values = [" ".join('"' + word.replace('"', '""') + '"' for word in words)]
    else:
        has_all = " AND ".join("text LIKE UPPER(%s)" for _ in words)
        sql = f"SELECT ticket FROM oven_search WHERE {has_all} LIMIT %s"
        values = [f"%{connection.ops.prep_for_like_query(word)}%" for word in words]
    with connection.cursor() as cursor:
        cursor.execute(sql, [*values, most + 1])
        keys = [key for (key,) in cursor.fetchall()]
    return keys if len(keys) <= most else None


def _has_trigger() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND name = 'oven_search'"
            if connection.vendor == "sqlite"
            else "SELECT 1 FROM pg_trigger "
            "WHERE tgname = 'oven_search' AND tgrelid = 'oven_ticket'::regclass"
        )
        return bool(cursor.fetchone())
