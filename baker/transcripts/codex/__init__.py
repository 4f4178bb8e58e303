"""Codex keeps every project's sessions together, as `sessions/YYYY/MM/DD/rollout-*.jsonl`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from baker.json_fields import Record, items, mapping, parse, string
from baker.transcripts import Reader
from baker.transcripts.codex.history import History
from baker.transcripts.codex.records import typed_text, unwrap, without_wrappers
from baker.transcripts.codex.replay import converse
from baker.transcripts.event import Event
from baker.transcripts.files import UnreadableError, newest_first
from baker.transcripts.jsonl import Tail, lines_forward
from baker.transcripts.lookup import GLANCE, QUICK, THOROUGH, Lookup
from baker.transcripts.session import Session, todo_list
from baker.transcripts.times import parse_time

# In the units of `Tail`.
_WORK = {GLANCE: 3_000_000, QUICK: 5_000_000, THOROUGH: 34_000_000}
# Enough of a file's start to show its folder, and enough to find its first request.
GLANCE_BYTES = 1024
_HEAD_BYTES = 2 * 1024 * 1024
_DATE_FOLDERS = 3
_HIDDEN_THREADS = ("subagent", "internal", "title", "guardian", "memory")
# The one event of the `notify` setting, whose payload has keys of its own.
_NOTIFY = "agent-turn-complete"


def _find(lookup: Lookup) -> Iterator[Session]:
    # Resuming a session appends to its file, so the date in the name says little.
    paths = newest_first(rollouts(lookup))
    for path in lookup.without_other_projects(paths, GLANCE_BYTES):
        if not path.endswith(".zst"):
            yield from lookup.load_each([path], _load)
        elif not os.path.exists(path.removesuffix(".zst")):
            lookup.skip(path, "compressed, which baker does not read")


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    if path:
        return lookup.load_each([path], _load)
    named = (path for path in rollouts(lookup) if path.endswith(f"-{session_id}.jsonl"))
    return lookup.load_each(named, _load)


def rollouts(lookup: Lookup) -> Iterator[str]:
    """The latest dates come first, where a hook's session nearly always is."""
    folders = [("archived_sessions", 0), ("sessions", 0)]
    while folders:
        folder, level = folders.pop()
        below = []
        for path in lookup.children(folder):
            if path.endswith((".jsonl", ".jsonl.zst")):
                yield path
            elif level < _DATE_FOLDERS:
                below.append((path, level + 1))
        folders += sorted(below)


def _load(lookup: Lookup, path: str) -> Session | None:
    lines = lines_forward(path, _HEAD_BYTES)
    record = parse(next(lines, b""))
    if not record and not os.path.getsize(path):
        return None
    meta = mapping(record, "payload")
    if record.get("type") != "session_meta" or not string(meta, "cwd"):
        raise UnreadableError
    if is_hidden(meta) or not lookup.owns(path, meta["cwd"]):
        return None
    session_id = string(meta, "id") or path.removesuffix(".jsonl")[-36:]
    session = lookup.new_session(session_id, meta["cwd"], path)
    session.started = parse_time(meta.get("timestamp")) or parse_time(record.get("timestamp"))
    model, has_more_lines, has_known_records = "", False, False
    for line in lines:
        has_more_lines = True
        has_known_records = (
            has_known_records or b'"event_msg"' in line or b'"response_item"' in line
        )
        if b'"UserMessage"' in line or b'"user_message"' in line or b'"turn_context"' in line:
            kind, body = unwrap(parse(line))
            if kind == "turn_context":
                model = string(body, "model")
            elif request := typed_text(kind, body):
                session.first_request = request
                break
    has_request = bool(session.first_request)
    History(session, Tail(path, _WORK[lookup.depth])).read(only_ending=lookup.depth is GLANCE)
    # If something happened and yet no message can be read, the format has changed.
    something_happened = session.tokens or (has_more_lines and not has_known_records)
    if something_happened and not has_request and not session.messages:
        raise UnreadableError
    session.model = session.model or model
    session.updated = session.updated or session.started
    return session


def is_hidden(meta: Record) -> bool:
    """Subagents, and the threads that the client runs for itself, record the same folder."""
    source = " ".join([string(meta, "thread_source"), *mapping(meta, "source")])
    return bool(meta.get("parent_thread_id")) or any(word in source for word in _HIDDEN_THREADS)


def _has_sent(event: Event) -> bool:
    return event.text("type") == _NOTIFY or event.transcript_parts[-1].startswith("rollout-")


def _interpret(event: Event) -> None:
    if event.text("tool_name") == "update_plan":
        # The plan is often in no transcript record, only in this payload.
        event.todos = todo_list(items(event.payload, "tool_input", "plan"), "step")
    if event.text("type") == _NOTIFY:
        event.name = _NOTIFY
        event.session_id = event.session_id or event.text("thread-id")
        if prompts := items(event.payload, "input-messages"):
            event.prompt = string(prompts[-1]).strip()
        if reply := event.text("last-assistant-message"):
            event.finish(reply)
        # It also notifies for the hidden thread that makes up a session's title.
        event.is_housekeeping = event.prompt.startswith("Generate a concise")
    event.prompt = without_wrappers(event.prompt)


READER = Reader(
    _find,
    _find_named,
    has_sent=_has_sent,
    interpret=_interpret,
    converse=converse,
)
