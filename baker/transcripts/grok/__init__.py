"""Grok Build: `sessions/<URL-encoded folder>/<id>/updates.jsonl`, in the Agent Client Protocol.

Written from published descriptions of the format, and not run against the client.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from baker.json_fields import Record, field, integer, items, parse, string
from baker.transcripts import Reader, files
from baker.transcripts.digest import Digest, converser, digest_file, prose, without_blocks
from baker.transcripts.event import Event
from baker.transcripts.files import UnreadableError
from baker.transcripts.jsonl import first_record
from baker.transcripts.lookup import Lookup, is_name
from baker.transcripts.session import INTERRUPTED, LIMIT, Session
from baker.transcripts.times import parse_time

_UPDATES = "updates.jsonl"
_USER, _AGENT = "user_message_chunk", "agent_message_chunk"


def _find(lookup: Lookup) -> Iterator[Session]:
    newer = os.path.join(lookup.account, "agent-host", "sessions")
    if lookup.children(newer):
        lookup.skip(newer, "the format of Grok 2 is not known")
    homes = (home for group in _groups(lookup) for home in lookup.children(group))
    paths = files.newest_first(os.path.join(home, _UPDATES) for home in homes)
    return lookup.load_each(paths, _load)


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    if path:
        homes = [os.path.dirname(path)]
    else:
        groups = _groups(lookup) if is_name(session_id) else []
        homes = [os.path.join(group, session_id) for group in groups]
    return lookup.load_each((os.path.join(home, _UPDATES) for home in homes), _load)


def _groups(lookup: Lookup) -> list[str]:
    """The folders that may hold the project's sessions. A very long path gets some other name."""
    groups = []
    for group in lookup.children("sessions"):
        name = os.fsencode(os.path.basename(group))
        folder = os.fsdecode(re.sub(rb"%([0-9A-Fa-f]{2})", lambda m: bytes([int(m[1], 16)]), name))
        if not os.path.isabs(folder) or lookup.is_ours(folder):
            groups.append(group)
    return groups


def _load(lookup: Lookup, path: str) -> Session | None:
    home = os.path.dirname(path)
    summary = files.document(os.path.join(home, "summary.json"))
    if not (folder := string(summary, "info", "cwd")):
        raise UnreadableError("its summary.json names no folder")
    if string(summary, "session_kind").startswith("subagent") or not lookup.is_ours(folder):
        return None
    session = lookup.new_session(os.path.basename(home), folder, path)
    session.started = parse_time(summary.get("created_at"))
    session.model = string(summary, "current_model_id")
    digest_file(session, lookup.depth, _replay, _skim)
    if not session.messages and os.path.getsize(path) and not _kind(first_record(path)):
        raise UnreadableError
    return session


def _skim(line: bytes) -> Record | None:
    start = line[:256]
    wanted = b'"user_message_chunk"' in start or b'"rewind_marker"' in start or b'"plan"' in start
    return parse(line) if wanted else None


def _kind(record: Record) -> str:
    return string(record, "params", "update", "sessionUpdate")


def _prompt_number(record: Record) -> int | None:
    return integer(record, "params", "update", "_meta", "promptIndex")


def _not_rewound(records: list[Record]) -> list[Record]:
    kept: list[Record] = []
    starts: dict[int, int] = {}
    for record in records:
        target = integer(record, "params", "update", "target_prompt_index")
        if _kind(record) == "rewind_marker" and target is not None:
            dropped = [starts.pop(number) for number in list(starts) if number >= target]
            del kept[min(dropped, default=len(kept)) :]
        elif _kind(record) == _USER and (number := _prompt_number(record)) is not None:
            starts.setdefault(number, len(kept))
        elif _kind(record) == _USER and not (kept and _kind(kept[-1]) == _USER):
            # Old versions do not number their prompts.
            starts[max(starts, default=-1) + 1] = len(kept)
        kept.append(record)
    return kept


def _replay(digest: Digest, records: list[Record]) -> None:
    records = [record for record in _not_rewound(records) if _kind(record)]
    chunks: list[str] = []
    for record, following in zip(records, [*records[1:], {}], strict=False):
        kind, update = _kind(record), field(record, "params", "update")
        if kind in (_USER, _AGENT):
            digest.at(record.get("timestamp"))
            chunks.append(_visible_text(update))
            if (kind, _prompt_number(record)) != (_kind(following), _prompt_number(following)):
                _message(digest, kind, "".join(chunks))
                chunks = []
        elif add := _EVENTS.get(kind):
            digest.at(record.get("timestamp"))
            add(digest, update)


def _visible_text(update: object) -> str:
    if field(update, "_meta", "hostTurn") or field(update, "_meta", "hideFromScrollback"):
        return ""
    content = field(update, "content")
    if field(content, "_meta", "bash_command"):
        return ""
    return string(content, "_meta", "displayText") or prose([content])


def _message(digest: Digest, kind: str, text: str) -> None:
    if kind == _USER:
        digest.user(without_blocks(text, "system-reminder"))
    else:
        digest.agent(text)
        digest.working()


def _tool_call(digest: Digest, update: object) -> None:
    call, tool = string(update, "toolCallId"), string(update, "title") or string(update, "kind")
    digest.conversation.call(call, tool, field(update, "rawInput"))
    digest.command_call(call, string(update, "rawInput", "command"))
    _tool_update(digest, update)


def _tool_update(digest: Digest, update: object) -> None:
    call, blocks = string(update, "toolCallId"), items(update, "content")
    for block in blocks:
        if field(block, "type") == "diff":
            digest.edit_call(call, string(block, "path"))
    if (status := string(update, "status").lower()) in ("completed", "failed"):
        output = prose([field(block, "content") for block in blocks])
        code = integer(update, "rawOutput", "exit_code")
        digest.result(call, status == "failed", code, output)
        # What a command printed is no refusal, whatever it says.
        digest.conversation.result(call, "" if code else output, failed=status == "failed")


def _plan(digest: Digest, update: object) -> None:
    digest.todos(items(update, "entries"), "content")


def _retry(digest: Digest, update: object) -> None:
    if field(update, "type") in ("failed", "exhausted"):
        detail = string(update, "message") or string(update, "reason")
        digest.failed(detail, "rate_limit" if field(update, "is_rate_limited") is True else "")


def _turn_end(digest: Digest, update: object) -> None:
    keys = ("inputTokens", "outputTokens", "cachedReadTokens")
    digest.tokens(*(integer(update, "usage", key) for key in keys))
    reason = field(update, "stop_reason")
    if reason in ("end_turn", None):
        digest.finished()
    elif digest.session.ending != LIMIT:
        detail = string(update, "agent_result") if reason in ("error", "rate_limit") else ""
        digest.failed(detail, string(reason))


_EVENTS = {
    "tool_call": _tool_call,
    "tool_call_update": _tool_update,
    "plan": _plan,
    "retry_state": _retry,
    "turn_completed": _turn_end,
}


def _interpret(event: Event) -> None:
    event.takes_context = False
    # It sends `stop` once more when the session closes, with another reason.
    if event.plain_name == "stop" and event.text("reason") in ("", "end_turn"):
        event.finish(event.reply)
    elif event.plain_name == "stop":
        event.ending = ""
    elif event.plain_name == "stopcancelled":
        event.ending = INTERRUPTED


READER = Reader(
    _find,
    _find_named,
    has_sent=lambda event: "hookEventName" in event.payload and "workspaceRoot" in event.payload,
    interpret=_interpret,
    converse=converser(_replay, _skim, (b'"tool_call_update"', b'"agent_thought_chunk"')),
)
