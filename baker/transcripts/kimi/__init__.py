"""Kimi Code: `session_index.jsonl` names each session's folder, which holds one log per agent."""

from __future__ import annotations

import os
from collections.abc import Iterator

from baker.json_fields import Record, field, integer, items, parse, string
from baker.spellings import is_inside
from baker.transcripts import Reader, files
from baker.transcripts.digest import (
    Digest,
    converser,
    digest_file,
    prose,
    split_exit_code,
    without_blocks,
)
from baker.transcripts.files import UnreadableError
from baker.transcripts.jsonl import first_record, lines_backward
from baker.transcripts.limits import TOO_MANY_REQUESTS
from baker.transcripts.lookup import Lookup, require_file
from baker.transcripts.session import COMMAND_TEXT, Session
from baker.transcripts.times import parse_time

_INDEX_BUDGET = 8 * 1024 * 1024
_MAIN_LOG = os.path.join("agents", "main", "wire.jsonl")
_EXIT_LINE = r"Command failed with exit code: (-?\d{1,10})\."
_BULKY = (b'"tool.result"', b'"agent.message.appended"', b'{"type":"llm.')
_SKIMMED = (
    b'{"type":"turn.prompt"',
    b'{"type":"turn.steer"',
    b'{"type":"context.undo"',
    b'{"type":"context.clear"',
    b'{"type":"context.apply_compaction"',
    b'{"type":"tools.update_store"',
)


def _find(lookup: Lookup) -> Iterator[Session]:
    entries = dict(_indexed(lookup))
    paths = files.newest_first(entries)
    return lookup.load_each(paths, lambda lookup, path: _load(lookup, path, entries[path]))


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    if session_id and (found := next(_indexed(lookup, session_id), None)):
        log, entry = found
        yield from lookup.load_each([log], lambda lookup, path: _load(lookup, path, entry))


def _indexed(lookup: Lookup, only_id: str = "") -> Iterator[tuple[str, Record]]:
    """Each of the project's logs with its entry. A later line replaces or deletes an earlier."""
    account = lookup.account
    index = os.path.join(account, "session_index.jsonl")
    if not os.path.lexists(index):
        return
    seen, needle = set(), only_id.encode(errors="replace")
    try:
        require_file(index, account)
        for line in lines_backward(index, _INDEX_BUDGET):
            entry = parse(line) if needle in line else {}
            session_id = string(entry, "sessionId")
            if not session_id or session_id in seen or only_id not in ("", session_id):
                continue
            seen.add(session_id)
            if lookup.is_ours(string(entry, "workDir")):
                if log := _log_path(account, string(entry, "sessionDir")):
                    yield log, entry
                else:
                    lookup.skip(index, f"{session_id} is not inside {account}")
        if not seen and os.path.getsize(index):
            raise UnreadableError
    except OSError as error:
        lookup.skip(index, error)


def _log_path(account: str, folder: str) -> str:
    log = os.path.normpath(os.path.join(folder, _MAIN_LOG))
    if is_inside(log, account) and "\0" not in log:
        return log
    # The index keeps the old paths after the account folder is moved.
    log = os.path.join(account, "sessions", *log.split(os.sep)[-5:])
    return log if os.path.exists(log) else ""


def _load(lookup: Lookup, path: str, entry: Record) -> Session | None:
    state = files.document(path.removesuffix(_MAIN_LOG) + "state.json")
    if field(state, "custom", "child_session_kind"):
        return None
    header = first_record(path)
    if header.get("type") != "metadata":
        raise UnreadableError
    session = lookup.new_session(entry["sessionId"], entry["workDir"], path)
    session.started = parse_time(header.get("created_at"))
    return digest_file(session, lookup.depth, _replay, _skim)


def _skim(line: bytes) -> Record | None:
    return parse(line) if line.startswith(_SKIMMED) else None


def _is_typed(record: Record) -> bool:
    return record.get("type") in ("turn.prompt", "turn.steer") and (
        field(record, "origin", "kind") == "user"
        or field(record, "origin", "trigger") == "user-slash"
    )


def _not_undone(records: list[Record]) -> list[Record]:
    kept: list[Record] = []
    turns: list[int] = []
    for record in records:
        if record.get("type") == "context.clear":
            kept, turns = [], []
        elif record.get("type") == "context.undo" and (count := integer(record, "count") or 0) > 0:
            del kept[turns[-count] if count <= len(turns) else 0 :]
            del turns[-count:]
        else:
            if _is_typed(record) and not field(record, "origin", "inTurn"):
                turns.append(len(kept))
            kept.append(record)
    return kept


def _replay(digest: Digest, records: list[Record]) -> None:
    for record in _not_undone(records):
        kind = record.get("type")
        if kind == "context.append_loop_event":
            digest.at(record.get("time"))
            _loop_event(digest, record.get("event"))
        elif _is_typed(record):
            digest.at(record.get("time"))
            digest.user(_typed_text(record))
            if field(record, "origin", "trigger") == "user-slash":
                digest.conversation.add(COMMAND_TEXT, prose(record.get("input")))
        elif kind == "turn.ended":
            digest.at(record.get("time"))
            _turn_end(digest, record)
        elif kind == "turn.step.retrying" and record.get("statusCode") == TOO_MANY_REQUESTS:
            digest.at(record.get("time"))
            delay = record.get("delayMs")
            wait = delay / 1000 if isinstance(delay, int | float) and 0 < delay < 1e12 else None
            digest.failed(string(record, "errorMessage"), status=TOO_MANY_REQUESTS, wait=wait)
        elif kind == "llm.request":
            digest.model(string(record, "model"))
        elif kind == "usage.record":
            keys = ("inputOther", "output", "inputCacheRead")
            digest.tokens(*(integer(record, "usage", key) for key in keys))
        elif kind == "tools.update_store" and record.get("key") == "todo":
            digest.todos(items(record, "value"), "title")
        elif kind == "context.apply_compaction":
            digest.summary(
                string(record, "summary")
                or string(record, "contextSummary")
                or prose(field(record, "summary", "content"))
            )


def _typed_text(record: Record) -> str:
    origin = record["origin"]
    # For a slash command the input is the whole skill or template.
    if skill := string(origin, "skillName"):
        return f"/skill:{skill} {string(origin, 'skillArgs')}"
    if command := string(origin, "commandName"):
        return f"/{string(origin, 'pluginId')}:{command} {string(origin, 'commandArgs')}"
    return without_blocks(prose(record.get("input")), "system-reminder", "system")


def _loop_event(digest: Digest, event: object) -> None:
    kind, call = field(event, "type"), string(event, "toolCallId")
    if kind == "tool.call":
        digest.conversation.call(call, string(event, "name"), field(event, "args"))
    elif kind == "tool.result":
        output, failed = prose(field(event, "result", "output")), field(event, "result", "isError")
        # What a failing command printed is no refusal, whatever it says.
        printed = split_exit_code(output, _EXIT_LINE)[0] is not None
        digest.conversation.result(call, "" if printed else output, failed=bool(failed))
    if kind == "step.begin" or field(event, "finishReason") == "tool_use":
        digest.working()
    elif kind == "step.end" and field(event, "finishReason") == "end_turn":
        # The Stop hook runs before `turn.ended` is written.
        digest.finished()
    elif kind == "content.part":
        digest.agent(prose([field(event, "part")]))
    elif kind == "tool.call" and field(event, "name") in ("Write", "Edit"):
        digest.edit_call(call, string(event, "args", "path"))
    elif kind == "tool.call" and field(event, "name") == "Bash":
        digest.command_call(call, string(event, "args", "command"))
    elif kind == "tool.result" and field(event, "result", "isError"):
        output = prose(field(event, "result", "output"))
        digest.result(call, True, *split_exit_code(output, _EXIT_LINE))
    elif kind == "tool.result":
        digest.result(call, False, 0)


def _turn_end(digest: Digest, record: Record) -> None:
    if record.get("reason") == "completed":
        digest.finished()
    elif error := record.get("error"):
        digest.failed(string(error, "message"), status=integer(error, "details", "statusCode"))
    else:
        digest.working()


READER = Reader(
    _find,
    _find_named,
    has_sent=lambda event: event.text("client_type").startswith("kimi"),
    converse=converser(_replay, _skim, _BULKY),
)
