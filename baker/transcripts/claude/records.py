"""What a single Claude Code record says, apart from the client's own additions."""

from __future__ import annotations

import re

from baker.json_fields import Record, field, integer, mapping, mappings, string
from baker.transcripts.decisions import feedback_in
from baker.transcripts.limits import is_limit, is_on_one_model, reset_time
from baker.transcripts.session import LIMIT, Session
from baker.transcripts.times import parse_time

INTERRUPTION = "[Request interrupted by user"
REFUSAL = "The user doesn't want to"
_CLIENT_TEXT = (
    INTERRUPTION,
    *("<task-notification>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"),
    *("<user-prompt-submit-hook>", "<user-memory-input>", "<teammate-message"),
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    *("Unknown slash command:", "Unknown skill:", "<bash-notification>", "<agent-notification>"),
)
_COMMAND_TAGS = ("<command-name>", "<command-message>")
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
# Their arguments set up the client and ask nothing of the agent.
_CLIENT_COMMANDS = (
    *("/add-dir", "/clear", "/color", "/compact", "/config", "/copy", "/effort", "/export"),
    *("/fast", "/login", "/mcp", "/model", "/output-style", "/permissions", "/plugin"),
    *("/rename", "/resume", "/theme", "/agents", "/context", "/cost", "/doctor", "/exit", "/help"),
    *("/hooks", "/ide", "/logout", "/memory", "/rewind", "/status", "/statusline", "/usage"),
)
_SUMMARY_FOOTERS = (
    "\nIf you need specific details from before compaction",
    "\nPlease continue the conversation from where",
    "\nContinue the conversation from where",
    "\nRecent messages are preserved verbatim",
)


def content_of(record: Record) -> object:
    return field(record, "message", "content")


def texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [string(part, "text") for part in mappings(content) if part.get("type") == "text"]


def typed_text(record: Record) -> str:
    """What the person typed, or "" for any other record."""
    if record.get("isSidechain") is True or record.get("isCompactSummary"):
        return ""
    if record.get("type") == "user":
        source, content = record, content_of(record)
    elif record.get("type") == "attachment":
        source = mapping(record, "attachment")
        content = source.get("prompt")
        if source.get("type") != "queued_command" or source.get("commandMode") == "bash":
            return ""
    else:
        return ""
    origin = mapping(source, "origin").get("kind", "human")
    if source.get("isMeta") or (origin != "human" and source.get("promptSource") != "sdk"):
        return ""
    return "\n".join(filter(None, map(own_words, texts(content))))


def own_words(text: str) -> str:
    text = text.strip()
    while tag := next((tag for tag in _CONTEXT_TAGS if text.startswith(f"<{tag}>")), ""):
        text = text.partition(f"</{tag}>")[2].lstrip()
    while text.endswith("</system-reminder>") and "\n<system-reminder>" in text:
        text = text.rpartition("\n<system-reminder>")[0].rstrip()
    if text.startswith(_COMMAND_TAGS):
        # A command that stands for a prompt has its message first. The client's own have not.
        command = command_in(text)
        return command if " " in command or text.startswith("<command-message>") else ""
    return "" if text.startswith(_CLIENT_TEXT) else text


def command_in(text: str) -> str:
    """The slash command with its arguments, unless it only sets up the client."""
    name = _inside("command-name", text).lstrip("/") if text.startswith(_COMMAND_TAGS) else ""
    if not name or f"/{name}" in _CLIENT_COMMANDS:
        return ""
    return f"/{name} {_inside('command-args', text)}".strip()


def queued_words(text: str) -> str:
    """The queue holds text as it was typed, and also the client's notices."""
    is_for_client = text.strip().partition(" ")[0] in _CLIENT_COMMANDS
    return "" if is_for_client or text.startswith(("<", "{", "!")) else text.strip()


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def refusal_reason(record: Record) -> str:
    """What the person typed when turning down a tool call."""
    for block in mappings(content_of(record)):
        text = "\n".join(texts(block.get("content")))
        if block.get("is_error") and text.startswith(REFUSAL):
            return own_words(feedback_in(text))
    return ""


def summary_text(record: Record) -> str:
    text = "\n".join(texts(content_of(record)))
    if "\nSummary:" in f"\n{text}":
        text = f"\n{text}".partition("\nSummary:")[2]
    elif text.startswith("This session is being continued"):
        text = text.partition("\n")[2]
    for footer in _SUMMARY_FOOTERS:
        text = text.partition(footer)[0]
    return text.strip()


def command_outcome(result: Record) -> tuple[int | None, str]:
    """The exit code of a shell call, and its output."""
    text = "\n".join(texts(result.get("content")))
    if not result.get("is_error"):
        return (0 if result else None), text
    if match := re.match(r"(?:Error: )?Exit code (-?\d{1,10})\n?", text):
        return int(match[1]), text[match.end() :]
    return None, "" if text.startswith((REFUSAL, INTERRUPTION)) else text


def read_error(session: Session, record: Record, text: str) -> None:
    """Note the API error at which the session stopped, and its details if it is a limit."""
    session.ending_detail = text
    kind = f"{string(record, 'error')} {string(record, 'apiError')}"
    if not is_limit(text, kind, integer(record, "apiErrorStatus")):
        return
    quota = mapping(record, "apiErrorParams", "rate_limit_info") | mapping(record, "quotaLimits")
    # Older clients give the time only in the text.
    stated_time = text.partition("limit reached|")[2]
    session.ending = LIMIT
    session.resets_at = parse_time(quota.get("resetsAt")) or parse_time(stated_time) or None
    session.resets_at = session.resets_at or reset_time(text, session.updated)
    session.limit_is_on_one_model = is_on_one_model(text, string(quota, "rateLimitType"))
