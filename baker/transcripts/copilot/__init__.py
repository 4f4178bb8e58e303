"""Copilot CLI: `session-state/<id>/events.jsonl`, with its folder and todos in files beside it.

`editor.py` finds the sessions that ran in VS Code.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from baker.json_fields import Record, field, string
from baker.transcripts import Reader, files
from baker.transcripts.accounts import current_account
from baker.transcripts.copilot import editor
from baker.transcripts.copilot.events import BULKY, replay, skim
from baker.transcripts.digest import Digest, converser, digest_file
from baker.transcripts.event import UNKNOWN_AGENT, Event, usual_start_output
from baker.transcripts.files import UnreadableError
from baker.transcripts.jsonl import first_record
from baker.transcripts.lookup import Lookup, is_name, require_file
from baker.transcripts.session import Session
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_EVENTS = "events.jsonl"


def _find(lookup: Lookup) -> Iterator[Session]:
    folders = lookup.children("session-state")
    paths = [folder + os.sep + _EVENTS for folder in folders]
    # The editor's sessions belong to no account, and are listed with one only.
    in_editor = (
        editor.transcripts(lookup) if lookup.account == current_account(lookup.agent) else []
    )
    for path in files.newest_first(paths + in_editor):
        if not path.endswith(os.sep + _EVENTS):
            yield from lookup.load_each([path], _load_from_editor, editor.workspace_of(path))
        elif not (folder := _workspace(path)) or lookup.is_ours(folder):
            yield from lookup.load_each([path], _load)


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    if editor.is_transcript(path):
        return lookup.load_each([path], _load_from_editor, editor.workspace_of(path))
    if not path and is_name(session_id):
        path = os.path.join(lookup.account, "session-state", session_id, _EVENTS)
    return lookup.load_each([path] if path else [], _load)


def _workspace(path: str) -> str:
    """`cwd` from workspace.yaml, or "" unless it is written plainly on one line."""
    data = files.first_bytes(path.removesuffix(_EVENTS) + "workspace.yaml", 4096)
    value, _, rest = (b"\n" + data).partition(b"\ncwd: ")[2].partition(b"\n")
    folder = value.decode(errors="replace").strip()
    return folder if os.path.isabs(folder) and not rest.startswith(b" ") else ""


def _load(lookup: Lookup, path: str) -> Session | None:
    header = first_record(path)
    folder = _workspace(path) or string(header, "data", "context", "cwd")
    if folder and not lookup.is_ours(folder):
        return None
    if not folder or header.get("type") != "session.start":
        raise UnreadableError
    home = os.path.dirname(path)
    session = lookup.new_session(os.path.basename(home), folder, path)
    session.started = parse_time(field(header, "data", "startTime"))
    digest_file(session, lookup.depth, replay, skim)
    database = os.path.join(home, "session.db")
    if os.path.exists(database):
        try:
            require_file(database, lookup.account)
            Digest(session).todos(files.query(database, _todos), "title")
        except OSError as error:
            lookup.skip(database, error)
    return session


def _load_from_editor(lookup: Lookup, path: str) -> Session:
    # Where the workspace names no folder of ours, a hook that fired in this project vouches for it.
    folder = editor.project_folder(editor.workspace_of(path))
    session_id = os.path.basename(path).removesuffix(".jsonl")
    session = lookup.new_session(
        session_id, folder if lookup.is_ours(folder) else lookup.root, path
    )
    session.started = parse_time(field(first_record(path), "data", "startTime"))
    return digest_file(session, lookup.depth, replay, skim)


def _todos(database: Connection) -> list[Record]:
    if not database.execute("PRAGMA table_info(todos)").fetchall():
        return []
    rows = database.execute("SELECT title, status FROM todos ORDER BY rowid LIMIT 200")
    return [{"title": title, "status": status} for title, status in rows]


def _has_sent(event: Event) -> bool:
    if "session-state" in event.transcript_parts or editor.is_transcript(event.transcript):
        return True
    # It also runs Claude's hooks. Unlike Claude it sends a time and often no transcript, and unlike
    # Grok no workspace.
    keys = event.payload.keys() & {"timestamp", "transcript_path", "workspaceRoot"}
    return keys == {"timestamp"} and event.agent in ("copilot", "claude", UNKNOWN_AGENT)


def _interpret(event: Event) -> None:
    # Its own payloads do not name their event.
    if event.prompt and not event.name:
        event.start_turn()
    # VS Code gives no reason, and sends Stop only when a turn is over.
    reason = event.text("stopReason", "stop_reason")
    if reason == "end_turn" or (event.name == "Stop" and not reason):
        event.finish(event.reply)
    if editor.is_transcript(event.transcript):
        event.start_output = usual_start_output


READER = Reader(
    _find,
    _find_named,
    has_sent=_has_sent,
    interpret=_interpret,
    start_output=lambda brief: json.dumps({"additionalContext": brief}) + "\n",
    converse=converser(replay, skim, BULKY),
    keeps_elsewhere=editor.is_transcript,
)
