"""OpenCode: one SQLite database for all projects.

It holds credentials too. Only the session, message, part and todo tables are ever queried.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator

from baker.json_fields import Record, field, integer, items, parse, string
from baker.transcripts import Reader, files
from baker.transcripts.accounts import current_account
from baker.transcripts.digest import LARGEST_SHARE, Digest, first_request
from baker.transcripts.event import Event
from baker.transcripts.files import RECORD_LIMIT, UnreadableError
from baker.transcripts.limits import SHORTEST_RESET_SECONDS, is_limit
from baker.transcripts.lookup import WHOLE, Depth, Lookup, require_file
from baker.transcripts.session import GAP, LIMIT, Session
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_SESSIONS = "SELECT time_updated, id, directory, time_created FROM session WHERE parent_id IS NULL"
_MESSAGES = "SELECT rowid, id, time_created FROM message WHERE session_id = ?"
_OPENING_MESSAGES = 10
# What opening a row costs, in bytes of JSON that could have been parsed in that time.
_ROW_COST = 1024
_SKIM_COST = 8 * 1024
_EDIT_TOOLS = ("edit", "write", "multiedit", "apply_patch")
_APPROVAL = r"The plan at (.+) has been approved"
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


def _find(lookup: Lookup) -> Iterator[Session]:
    return _sessions(lookup, f"{_SESSIONS} ORDER BY time_updated DESC LIMIT 20000")


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    return _sessions(lookup, f"{_SESSIONS} AND id = ?", session_id)


def _databases(lookup: Lookup) -> dict[str, str]:
    """Each one, with the folder that it must stay inside."""
    # Builds other than releases add their channel to the name.
    found = {
        path: lookup.account
        for path in lookup.children()
        if os.path.basename(path).startswith("opencode") and path.endswith(".db")
    }
    moved = os.environ.get("OPENCODE_DB")
    if moved and lookup.account == current_account(lookup.agent):
        path = os.path.realpath(os.path.join(lookup.account, moved))
        if os.path.exists(path):
            found[path] = os.path.dirname(path)
    return found


def _sessions(lookup: Lookup, sql: str, *values: str) -> Iterator[Session]:
    found = []
    for path, bound in _databases(lookup).items():
        try:
            require_file(path, bound)
            rows = files.query(path, lambda database: database.execute(sql, values).fetchall())
        except OSError as error:
            lookup.skip(path, error)
            continue
        for updated, session_id, folder, created in rows:
            if lookup.is_ours(string(folder)):
                session = lookup.new_session(string(session_id), folder, path)
                session.started = parse_time(created)
                found.append((parse_time(updated), session))
    for _, session in sorted(found, key=lambda pair: -pair[0]):
        try:
            yield _load(session, lookup.depth)
        except OSError as error:
            lookup.skip(session.path, error)


def _load(session: Session, depth: Depth) -> Session:
    def fill(database: Connection) -> Session:
        rows, digest = _Rows(database, session.id), Digest(session)
        messages = rows.last_messages(depth)
        if depth is WHOLE and rows.passed_over:
            gap = f"The agent's first {rows.passed_over} replies are left out."
            digest.conversation.add(GAP, gap)
        _replay(digest, messages)
        session.first_request = first_request(rows.prompts(), _replay) or session.first_request
        digest.todos(rows.todos(), "content")
        return digest.close()

    return files.query(session.path, fill)


class _Rows:
    """One session's messages, each with its `parts`."""

    def __init__(self, database: Connection, session_id: str) -> None:
        self._database, self._id, self._spent = database, session_id, 0
        self.passed_over = 0
        # After /undo, the rows from this message on stay until the next prompt.
        row = database.execute("SELECT revert FROM session WHERE id = ?", (session_id,)).fetchone()
        undone = string(parse(string(row[0]) if row else ""), "messageID")
        cut = database.execute("SELECT time_created, id FROM message WHERE id = ?", (undone,))
        self._cut: tuple[object, ...] = cut.fetchone() or ()

    def _messages(self, order: str, count: int) -> list[tuple[int, str, object]]:
        before = "AND (time_created, id) < (?, ?)" if self._cut else ""
        sql = f"{_MESSAGES} {before} ORDER BY time_created {order}, id {order} LIMIT ?"
        return self._database.execute(sql, (self._id, *self._cut, count)).fetchall()

    def last_messages(self, depth: Depth) -> list[Record]:
        most = -1 if depth is WHOLE else depth.skimmed // _SKIM_COST
        rows = self._messages("DESC", most)
        messages = [message for row in rows if (message := self._message(*row, depth.in_full))]
        if rows and not any(message.get("role") for message in messages):
            raise UnreadableError(f"session {self._id} is damaged, or in an unknown format")
        return messages[::-1]

    def prompts(self) -> list[Record]:
        return [self._message(*row, 0) for row in self._messages("ASC", _OPENING_MESSAGES)]

    def todos(self) -> list[Record]:
        sql = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position LIMIT 200"
        rows = self._database.execute(sql, (self._id,))
        return [{"content": content, "status": status} for content, status in rows]

    def _message(self, row: int, message_id: str, created: object, in_full: int) -> Record:
        start = self._data("message", row, 512)
        message: Record
        if b'"role":"user"' in start:
            # The rest of a user's row is the turn's diffs, which can be huge.
            message = {"role": "user"}
        elif self._spent < in_full or b'"summary":true' in start:
            message = self._record("message", row)
        else:
            self.passed_over += 1
            return {}
        sql = "SELECT rowid FROM part WHERE message_id = ? ORDER BY id DESC LIMIT 100"
        rows = self._database.execute(sql, (message_id,)).fetchall()
        parts = [self._record("part", part) for (part,) in reversed(rows)]
        return {**message, "created": created, "parts": parts}

    def _record(self, table: str, row: int) -> Record:
        data = self._data(table, row, None)
        self._spent += _ROW_COST + min(len(data), LARGEST_SHARE)
        return parse(data)

    def _data(self, table: str, row: int, size: int | None) -> bytes:
        # Unlike a SELECT, this does not load a huge value in order to measure it.
        try:
            with self._database.blobopen(table, "data", row, readonly=True) as blob:
                if size:
                    return blob.read(size)
                return blob.read() if len(blob) < RECORD_LIMIT else b""
        except self._database.OperationalError:
            return b""


def _replay(digest: Digest, messages: list[Record]) -> None:
    for message in messages:
        if message.get("role") == "user":
            digest.at(message["created"])
            digest.user(_unquoted(_text(message)))
            for part in message["parts"]:
                if part.get("synthetic") and (plan := re.match(_APPROVAL, string(part, "text"))):
                    digest.conversation.approve_file(plan[1])
        elif message.get("role") == "assistant":
            digest.at(field(message, "time", "completed") or message["created"])
            _assistant(digest, message)


def _text(message: Record) -> str:
    return "\n".join(
        string(part, "text")
        for part in message["parts"]
        if part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    )


def _unquoted(text: str) -> str:
    """`opencode run` quotes an argument that has a space, and escapes the quotes inside it."""
    inner = text[1:-1]
    if text == f'"{inner}"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return text


def _assistant(digest: Digest, message: Record) -> None:
    digest.model(string(message, "modelID"))
    used = message.get("tokens")
    digest.tokens(integer(used, "input"), integer(used, "output"), integer(used, "cache", "read"))
    # A patch part lists all that changed during the step, a test run's leftovers included.
    names_its_edits = any(part.get("tool") in _EDIT_TOOLS for part in message["parts"])
    is_summary = message.get("summary") is True
    if is_summary:
        digest.summary(_text(message))
    else:
        digest.agent(_text(message))
    for part in message["parts"]:
        if part.get("type") == "tool":
            _tool(digest, string(part, "tool"), part.get("state"))
        elif part.get("type") == "patch" and not names_its_edits:
            for path in items(part, "files"):
                digest.edited(string(path))
    if error := field(message, "error", "data"):
        wait = _retry_after(field(error, "responseHeaders"), digest.session.updated)
        wait = wait if wait and wait >= SHORTEST_RESET_SECONDS else None
        digest.failed(string(error, "message"), status=integer(error, "statusCode"), wait=wait)
    elif not is_summary:
        done = field(message, "time", "completed") and not message.get("error")
        if done and message.get("finish") not in ("tool-calls", "length"):
            digest.finished()
        else:
            digest.working()


def _tool(digest: Digest, tool: str, state: object) -> None:
    status = field(state, "status")
    digest.conversation.call("", tool, field(state, "input"))
    if status in ("completed", "error"):
        outcome = string(state, "output") or string(state, "error")
        digest.conversation.result("", outcome, field(state, "metadata"), status == "error")
    if tool == "bash":
        digest.command_call("", string(state, "input", "command"))
        output = string(state, "output") or string(state, "error")
        for tag in ("<bash_metadata>", "<shell_metadata>"):
            output = output.partition(f"\n\n{tag}")[0]
        digest.result("", status == "error", integer(state, "metadata", "exit"), output)
    elif status == "completed" and tool in ("edit", "write", "multiedit"):
        digest.edited(string(state, "input", "filePath"))
    elif status == "completed" and tool == "apply_patch":
        for change in items(state, "metadata", "files"):
            digest.edited(string(change, "filePath"))


def _retry_after(headers: object, now: float) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,10}(\.\d+)?", value := string(headers, name)):
            return float(value) * unit
    date = re.fullmatch(r"\w+, (\d\d) (\w{3}) (\d{4}) (\S+) GMT", string(headers, "retry-after"))
    if date and date[2] in _MONTHS:
        month = _MONTHS.index(date[2]) // 3 + 1
        return max(0, parse_time(f"{date[3]}-{month:02}-{date[1]}T{date[4]}Z") - now)
    return None


def _interpret(event: Event) -> None:
    """At a long limit OpenCode waits and stores nothing, so baker's plugin reports the wait."""
    retry_at = parse_time(field(event.payload, "retry", "next"))
    message = string(event.payload, "retry", "message")
    # It also waits long for a server that is down.
    if retry_at > time.time() + SHORTEST_RESET_SECONDS and is_limit(message):
        event.ending, event.resets_at, event.ending_detail = LIMIT, retry_at, message


READER = Reader(
    _find,
    _find_named,
    has_sent=lambda event: event.text("agent") == "opencode",
    interpret=_interpret,
    start_output=lambda brief: brief,
)
