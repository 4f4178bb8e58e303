"""OpenCode keeps a subagent's session in the same tables, with its parent's id."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from sqlite3 import Connection

from baker.json_fields import Record, count, field, integer, parse, string
from baker.transcripts import files, sessions_in
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    SAID,
    Tally,
    Usage,
    amount,
)

_FAMILY = """
    WITH RECURSIVE family(id) AS
        (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
    SELECT id FROM family
"""
# A huge row is passed over, so that it is never loaded here.
_DATA = f"CASE WHEN length(data) < {files.RECORD_LIMIT} THEN data ELSE '' END"
_MESSAGES = f"SELECT id, time_created, {_DATA} FROM message WHERE session_id = ? ORDER BY 2, 1"
_PARTS = f"SELECT {_DATA} FROM part WHERE message_id = ? ORDER BY id"


def read(lookup: Lookup, tally: Tally) -> None:
    for session in takewhile(lambda each: each.updated >= lookup.since, sessions_in(lookup)):
        with suppress(OSError):
            files.query(session.path, partial(_read_family, session.id, tally))


def _read_family(root: str, tally: Tally, database: Connection) -> None:
    for (session,) in database.execute(_FAMILY, (root,)).fetchall():
        tally.start_transcript(is_subagents=session != root)
        for key, created, data in database.execute(_MESSAGES, (session,)):
            tally.at(created)
            if tally.is_in_run:
                parts = (parse(string(part)) for (part,) in database.execute(_PARTS, (key,)))
                _take(parse(string(data)), parts, tally)


def _take(message: Record, parts: Iterator[Record], tally: Tally) -> None:
    used = message.get("tokens")
    fresh = count(used, "input") + count(used, "cache", "write")
    output = count(used, "output") + count(used, "reasoning")
    if fresh or output:
        usage = Usage(fresh, count(used, "cache", "read"), output, amount(message, "cost"))
        tally.request("", usage, string(message, "modelID"))
    if message.get("summary") is True:
        tally.compacted()
        return
    for part in parts:
        if part.get("type") == "text" and not part.get("synthetic"):
            tally.step(SAID if message.get("role") == "assistant" else PROMPT, string(part, "text"))
        elif part.get("type") == "tool":
            state = part.get("state")
            tally.call("", string(part, "tool"), field(state, "input"))
            tally.at(field(state, "time", "end"))
            kind = FAILURE if field(state, "status") == "error" else RESULT
            printed = string(state, "output") or string(state, "error")
            tally.result("", printed, kind, integer(state, "metadata", "exit"))
    tally.step(ERROR, string(message, "error", "data", "message"))
