"""What a single Codex record says, in the old format (events and calls) or the new (items)."""

from __future__ import annotations

import os
import re

from baker.transcripts.jsonl import as_count, as_record, as_records, as_text, parse
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATCH_START = "*** Begin Patch"
_CLIENT_TEXT = (
    *("# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<skill>"),
    *("<user_shell_command>", "<turn_aborted>", "<hook_prompt", "<subagent_notification>"),
)
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def unwrap(record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The innermost type of a record, and the object that has it."""
    kind, body = as_text(record.get("type")), as_record(record.get("payload"))
    if kind in ("compacted", "turn_context"):
        return kind, body
    if kind == "event_msg" and body.get("type") == "item_completed":
        body = as_record(body.get("item"))
    elif kind == "response_item":
        # Under this name, agents also write to each other.
        if body.get("type") == "agent_message":
            return "", {}
    elif kind != "event_msg":
        return "", {}
    return as_text(body.get("type")), body


def joined_text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (as_text(part.get("text")) for part in as_records(content))))


def message_text(body: dict[str, Any]) -> str:
    return joined_text(body.get("message") or body.get("content")).strip()


def typed_text(kind: str, body: dict[str, Any]) -> str:
    """What the person typed, or "" for any other record."""
    text = message_text(body) if kind in ("UserMessage", "user_message") else ""
    if text.startswith(("# Context from my IDE setup", "# Files mentioned by the user")):
        return text.partition("## My request for Codex:")[2].strip() or text
    return "" if text.startswith(_CLIENT_TEXT) else text


def summary_text(body: dict[str, Any]) -> str:
    text = as_text(body.get("message"))
    if text.startswith("Another language model"):
        text = text.partition("\n")[2]
    return text.strip()


def arguments_of(call: dict[str, Any]) -> dict[str, Any]:
    return as_record(call.get("action")) or _decoded(as_text(call.get("arguments")))


def command_line(command: object) -> str:
    if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
        return as_text(command)
    if len(command) > 2 and command[-2] in ("-c", "-lc", "-Command", "/c"):
        return as_text(command[-1])
    return " ".join(word if word.split() == [word] else _quoted(word) for word in command)


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def call_outcome(output: object) -> tuple[int | None, str, str]:
    """A call's exit code, its output, and the id of its process if that is still running."""
    text = joined_text(as_record(output).get("content", output))
    if text.startswith("{") and "metadata" in (wrapped := _decoded(text)):
        code = as_record(wrapped["metadata"]).get("exit_code")
        return code if type(code) is int else None, as_text(wrapped.get("output")), ""
    header, _, rest = text.partition("Output:\n")
    if match := re.search(r"(?:Process exited with code|Exit code:) (-?\d{1,10})", header):
        return int(match[1]), rest, ""
    if text.startswith("Success."):
        return 0, text, ""
    return None, rest, header.partition("Process running with session ID ")[2].partition("\n")[0]


def patched_files(patch: str, folder: str) -> list[str]:
    return [
        os.path.normpath(os.path.join(folder, line.partition(": ")[2].strip()))
        for line in patch.split("\n")
        if line.startswith(_PATCH_HEADERS)
    ]


def changed_files(changes: object) -> list[str]:
    paths = []
    for path, change in as_record(changes).items():
        paths += [path, as_text(as_record(change).get("move_path"))]
    return list(filter(None, paths))


def token_totals(event: dict[str, Any]) -> dict[str, int]:
    usage = as_record(as_record(event.get("info")).get("total_token_usage"))
    keys = {"input": "input_tokens", "output": "output_tokens", "cached": "cached_input_tokens"}
    return {name: as_count(usage.get(key)) for name, key in keys.items()} if usage else {}


def full_windows(event: dict[str, Any], now: float) -> list[float] | None:
    """When each used-up limit resets (0.0 if unknown), or None when no limits are reported."""
    limits = as_record(event.get("rate_limits"))
    windows = as_records([limits.get("primary"), limits.get("secondary")])
    resets = []
    for window in windows:
        used, wait = window.get("used_percent"), as_count(window.get("resets_in_seconds"))
        if isinstance(used, int | float) and used >= 100:
            after_wait = now + wait if now and 0 < wait < now else 0.0
            resets.append(parse_time(window.get("resets_at")) or after_wait)
    return resets if windows else None


def is_limit(error: dict[str, Any]) -> bool:
    info, message = error.get("codex_error_info"), as_text(error.get("message"))
    statuses = [as_record(detail).get("http_status_code") for detail in as_record(info).values()]
    if info == "usage_limit_exceeded" or 429 in statuses:
        return True
    return "usage limit" in message or "429 Too Many Requests" in message


def _decoded(text: str) -> dict[str, Any]:
    return parse(text.encode(errors="replace"))
