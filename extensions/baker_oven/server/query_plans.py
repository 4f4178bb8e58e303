"""Tell SQLite's planner what a long backlog looks like.

Left alone, it takes a project for ten tickets, and reads all of them to find one. ANALYZE would
describe the database only as it was that day. Fixed figures give the same plans at every size.
"""

from django.db import connection, transaction

_ROWS = 100_000
_TABLES = ("oven_ticket", "oven_run", "oven_comment")
# By column: into how many parts its values divide the rows. Any other all but names a row.
_PARTS = {
    "project_id": 2,
    "phase": 2,
    "priority": 3,
    "state": 5,
    "frozen_for": 5,
    "conductor_id": 5,
    "machine_id": 5,
    "assignee_id": 10,
    "user_id": 10,
}
# Hardly any run is live, and only those are looked up by their state.
_RUN_PARTS = _PARTS | {"state": 1000}


def describe_to_sqlite() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        # This makes the table of statistics, and later has them read again.
        cursor.execute("ANALYZE sqlite_master")
        for table in _TABLES:
            parts = _RUN_PARTS if table == "oven_run" else _PARTS
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            cursor.execute("SELECT name, partial FROM pragma_index_list(%s)", [table])
            for index, is_partial in cursor.fetchall():
                cursor.execute("SELECT name FROM pragma_index_info(%s) ORDER BY seqno", [index])
                rows = [_ROWS // 100 if is_partial else _ROWS]
                for (column,) in cursor.fetchall():
                    rows.append(max(1, rows[-1] // parts.get(column, _ROWS)))
                figures = " ".join(map(str, rows))
                cursor.execute(
                    "INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, figures]
                )
        cursor.execute("ANALYZE sqlite_master")
