"""What a single Claude Code record says, apart from the client's own additions."""

from __future__ import annotations

import re

from baker.transcripts.jsonl import as_record, as_records, as_text
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INTERRUPTION = "[Request interrupted by user"
REFUSAL = "The user doesn't want to"
_CLIENT_TEXT = (
    INTERRUPTION,
    *("<task-notification>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"),
    *("<user-prompt-submit-hook>", "<user-memory-input>", "<teammate-message"),
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
# Their arguments set up the client and ask nothing of the agent.
_CLIENT_COMMANDS = (
    *("/add-dir", "/clear", "/color", "/compact", "/config", "/copy", "/effort", "/export"),
    *("/fast", "/login", "/mcp", "/model", "/output-style", "/permissions", "/plugin"),
    *("/rename", "/resume", "/theme"),
)
_SUMMARY_FOOTERS = (
    "\nIf you need specific details from before compaction",
    "\nPlease continue the conversation from where",
    "\nContinue the conversation from where",
    "\nRecent messages are preserved verbatim",
)


def content_of(record: dict[str, Any]) -> object:
    return as_record(record.get("message")).get("content")


def texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [as_text(part.get("text")) for part in as_records(content) if part.get("type") == "text"]


def typed_text(record: dict[str, Any]) -> str:
    """What the person typed, or "" for any other record."""
    if record.get("isSidechain") is True or record.get("isCompactSummary"):
        return ""
    if record.get("type") == "user":
        source, content = record, content_of(record)
    elif record.get("type") == "attachment":
        source = as_record(record.get("attachment"))
        content = source.get("prompt")
        if source.get("type") != "queued_command" or source.get("commandMode") == "bash":
            return ""
    else:
        return ""
    origin = as_record(source.get("origin")).get("kind", "human")
    if source.get("isMeta") or (origin != "human" and source.get("promptSource") != "sdk"):
        return ""
    return "\n".join(filter(None, map(_own_words, texts(content))))


def _own_words(text: str) -> str:
    text = text.strip()
    while tag := next((tag for tag in _CONTEXT_TAGS if text.startswith(f"<{tag}>")), ""):
        text = text.partition(f"</{tag}>")[2].lstrip()
    while text.endswith("</system-reminder>") and "\n<system-reminder>" in text:
        text = text.rpartition("\n<system-reminder>")[0].rstrip()
    if text.startswith(("<command-name>", "<command-message>")):
        name = "/" + _inside("command-name", text).lstrip("/")
        arguments = _inside("command-args", text)
        return f"{name} {arguments}" if arguments and name not in _CLIENT_COMMANDS else ""
    return "" if text.startswith(_CLIENT_TEXT) else text


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def refusal_reason(record: dict[str, Any]) -> str:
    """What the person typed when turning down a tool call."""
    for block in as_records(content_of(record)):
        text = "\n".join(texts(block.get("content")))
        if block.get("is_error") and text.startswith(REFUSAL):
            return _own_words(text.partition("the user said:")[2])
    return ""


def summary_text(record: dict[str, Any]) -> str:
    text = "\n".join(texts(content_of(record)))
    if "\nSummary:" in f"\n{text}":
        text = f"\n{text}".partition("\nSummary:")[2]
    elif text.startswith("This session is being continued"):
        text = text.partition("\n")[2]
    for footer in _SUMMARY_FOOTERS:
        text = text.partition(footer)[0]
    return text.strip()


def command_outcome(result: dict[str, Any]) -> tuple[int | None, str]:
    """The exit code of a shell call, and its output when it failed."""
    if not result.get("is_error"):
        return (0 if result else None), ""
    text = "\n".join(texts(result.get("content")))
    if match := re.match(r"(?:Error: )?Exit code (-?\d{1,10})\n?", text):
        return int(match[1]), text[match.end() :]
    return None, "" if text.startswith((REFUSAL, INTERRUPTION)) else text


def is_limit(record: dict[str, Any], text: str) -> bool:
    """Older clients say so only in the text of the error."""
    if record.get("error") == "rate_limit" or record.get("apiErrorStatus") == 429:
        return True
    wording = r"API Error: 429|usage limit|hit your .{0,20}limit|(?:hour|weekly|session) limit"
    return record.get("apiError") == "usage_limit_reached" or bool(re.search(wording, text, re.I))


def reset_time(record: dict[str, Any], text: str) -> float | None:
    details = as_record(as_record(record.get("apiErrorParams")).get("rate_limit_info"))
    return (
        parse_time(as_record(record.get("quotaLimits")).get("resetsAt"))
        or parse_time(details.get("resetsAt"))
        or parse_time(text.partition("limit reached|")[2])
        or None
    )
