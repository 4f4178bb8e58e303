"""Grok Build: `sessions/<URL-encoded folder>/<id>/updates.jsonl`, in the Agent Client Protocol.

Written from published descriptions of the format, and not run against the client.
"""

from __future__ import annotations

import os
import re

from baker.transcripts import sources
from baker.transcripts.digest import Digest, digest_file, without_blocks
from baker.transcripts.jsonl import parse
from baker.transcripts.session import LIMIT, Session, belongs_to
from baker.transcripts.sources import field, integer, items, prose, string
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from baker.transcripts.sources import Depth, Record

_UPDATES = "updates.jsonl"
_USER, _AGENT = "user_message_chunk", "agent_message_chunk"


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    if sources.children(newer := os.path.join(account, "agent-host", "sessions")):
        skipped.append(f"{newer}: the format of Grok 2 is not known")
    homes = (home for group in _groups(account, root) for home in sources.children(group))
    paths = sources.newest_first(os.path.join(home, _UPDATES) for home in homes)
    return sources.load_each(
        paths, account, lambda path: _load(account, root, path, sources.THOROUGH), skipped
    )


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    if path:
        homes = [os.path.dirname(path)]
    else:
        groups = _groups(account, root) if sources.is_name(session_id) else []
        homes = [os.path.join(group, session_id) for group in groups]
    paths = (os.path.join(home, _UPDATES) for home in homes)
    return sources.load_first(
        paths, account, lambda path: _load(account, root, path, sources.QUICK)
    )


def _groups(account: str, root: str) -> list[str]:
    """Those that may hold the project's sessions. Very long folders get other names."""
    is_ours, groups = sources.project_test(root), []
    for group in sources.children(os.path.join(account, "sessions")):
        name = os.fsencode(os.path.basename(group))
        folder = os.fsdecode(re.sub(rb"%([0-9A-Fa-f]{2})", lambda m: bytes([int(m[1], 16)]), name))
        if not os.path.isabs(folder) or is_ours(folder):
            groups.append(group)
    return groups


def _load(account: str, root: str, path: str, depth: Depth) -> Session | None:
    home = os.path.dirname(path)
    summary = sources.document(os.path.join(home, "summary.json"))
    if not (folder := string(summary, "info", "cwd")):
        raise sources.UnreadableError("its summary.json names no folder")
    if string(summary, "session_kind").startswith("subagent") or not belongs_to(folder, root):
        return None
    session = Session("grok", account, os.path.basename(home), folder, path)
    session.started = parse_time(summary.get("created_at"))
    session.model = string(summary, "current_model_id")
    digest_file(session, depth, _replay, _skim)
    if not session.messages and os.path.getsize(path) and not _kind(sources.first_record(path)):
        raise sources.UnreadableError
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
    digest.command_call(string(update, "toolCallId"), string(update, "rawInput", "command"))
    _tool_update(digest, update)


def _tool_update(digest: Digest, update: object) -> None:
    call, blocks = string(update, "toolCallId"), items(update, "content")
    for block in blocks:
        if field(block, "type") == "diff":
            digest.edit_call(call, string(block, "path"))
    if (status := string(update, "status").lower()) in ("completed", "failed"):
        output = prose([field(block, "content") for block in blocks])
        digest.result(call, status == "failed", integer(update, "rawOutput", "exit_code"), output)


def _plan(digest: Digest, update: object) -> None:
    digest.todos(items(update, "entries"), "content")


def _retry(digest: Digest, update: object) -> None:
    if field(update, "type") in ("failed", "exhausted"):
        detail = string(update, "message") or string(update, "reason")
        digest.failed(detail, field(update, "is_rate_limited") is True)


def _turn_end(digest: Digest, update: object) -> None:
    keys = ("inputTokens", "outputTokens", "cachedReadTokens")
    digest.tokens(*(integer(update, "usage", key) for key in keys))
    reason = field(update, "stop_reason")
    if reason in ("end_turn", None):
        digest.finished()
    elif digest.session.ending != LIMIT:
        detail = string(update, "agent_result") if reason in ("error", "rate_limit") else ""
        digest.failed(detail, reason == "rate_limit")


_EVENTS = {
    "tool_call": _tool_call,
    "tool_call_update": _tool_update,
    "plan": _plan,
    "retry_state": _retry,
    "turn_completed": _turn_end,
}
