"""Gemini CLI writes a reply again, whole, each time that one of its calls advances."""

import os

from baker.json_fields import Record, count, field, items, mapping, string
from baker.transcripts import sessions_in
from baker.transcripts.digest import prose
from baker.transcripts.gemini.changes import is_acknowledgement
from baker.transcripts.gemini.messages import output_of, shell_outcome, typed_text
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    SAID,
    Tally,
    Usage,
    records_in,
    with_cached_input,
    written_since,
)

_PRINTED = ("init", "message", "tool_use", "tool_result", "error", "result")


def read(lookup: Lookup, tally: Tally) -> None:
    for session in sessions_in(lookup):
        children = lookup.children(os.path.dirname(session.path), os.path.basename(session.id))
        for path in (session.path, *written_since(lookup, children)):
            tally.start_transcript(is_subagents=path != session.path)
            for record in records_in(path):
                tally.at(record.get("timestamp"))
                _take(record, tally)


def read_printed(record: Record, tally: Tally) -> bool:
    kind, call = record.get("type"), string(record, "tool_id")
    if kind not in _PRINTED or "timestamp" not in record or "uuid" in record:
        return False
    if kind == "init":
        tally.use_model(string(record, "model"))
    elif kind == "message" and record.get("role") == "assistant":
        tally.speak(string(record, "content"))
    elif kind == "tool_use":
        tally.call(call, string(record, "tool_name"), record.get("parameters"))
    elif kind == "tool_result":
        output = string(record, "output") or string(record, "error", "message")
        tally.result(call, output, FAILURE if record.get("status") == "error" else RESULT)
    else:
        tally.step(ERROR, string(record, "error", "message") or string(record, "message"))
    if stats := mapping(record, "stats"):
        usage = with_cached_input(stats, "input_tokens", "cached", "output_tokens")
        # Only the total has the reasoning.
        output_tokens = count(stats, "total_tokens") - count(stats, "input_tokens")
        tally.session_total(usage._replace(output=max(usage.output, output_tokens)))
    return True


def _take(message: Record, tally: Tally) -> None:
    kind, key = message.get("type"), string(message, "id")
    text = prose(message.get("content")) if tally.is_new(key) else ""
    if kind == "error":
        tally.step(ERROR, text)
    elif kind == "user" and not tally.is_subagents:
        tally.step(PROMPT, typed_text(text))
    elif is_acknowledgement(message):
        tally.compacted()
    elif kind == "gemini":
        tally.step(SAID, text)
        if used := mapping(message, "tokens"):
            usage = with_cached_input(used, "input", "cached", "output")
            apart = Usage(fresh=count(used, "tool"), output=count(used, "thoughts"))
            tally.request(key, usage.plus(apart), string(message, "model"))
        for call in items(message, "toolCalls"):
            _take_call(call, tally)


def _take_call(call: object, tally: Tally) -> None:
    key, status = string(call, "id"), field(call, "status")
    tally.call(key, string(call, "name"), field(call, "args"))
    if status in ("success", "error", "cancelled"):
        tally.at(field(call, "timestamp"))
        is_shell = field(call, "name") == "run_shell_command"
        _, code, output = shell_outcome(call) if is_shell else (False, None, output_of(call))
        tally.result(key, output, RESULT if status == "success" else FAILURE, code)
