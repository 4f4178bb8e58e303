"""What a single Codex record says, in the old format (events and calls) or the new (items)."""

from __future__ import annotations

import os
import re

from baker.json_fields import Record, count, integer, mapping, mappings, parse, string
from baker.transcripts.limits import is_limit
from baker.transcripts.session import ANSWER, Entry
from baker.transcripts.times import parse_time

# Each in the new format, then in the old.
USER_KINDS = ("UserMessage", "user_message")
AGENT_KINDS = ("AgentMessage", "agent_message")
CALLS = ("function_call", "custom_tool_call", "local_shell_call")
# A line's innermost type is near its start, and looking there is far cheaper than parsing it.
KIND, KIND_REACH = rb'"type": ?"(?!event_msg"|response_item"|item_completed")(\w+)"', 512
PATCH_START = "*** Begin Patch"
_CLIENT_TEXT = (
    *("# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<skill>"),
    *("<user_shell_command>", "<turn_aborted>", "<hook_prompt", "<subagent_notification>"),
)
# The editor and the app put what they have open before the user's words, under such headings.
_WRAPPERS = (
    *("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser:"),
    *(
        "# Files pasted by the user",
        "# Selected text:",
        "# Chrome tabs:",
        "<in-app-browser-context",
    ),
)
_REQUEST_HEADING = r"(?m)^## My request(?: for Codex)?:"
_REPLY_TAG = "send_user_message_question_reply>"
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def unwrap(record: Record) -> tuple[str, Record]:
    """The innermost type of a record, and the object that has it."""
    kind, body = string(record, "type"), mapping(record, "payload")
    if kind in ("compacted", "turn_context"):
        return kind, body
    if kind == "event_msg" and body.get("type") == "item_completed":
        body = mapping(body, "item")
    elif kind == "response_item":
        # Under this name, agents also write to each other.
        if body.get("type") == "agent_message":
            return "", {}
    elif kind != "event_msg":
        return "", {}
    return string(body, "type"), body


def joined_text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (string(part, "text") for part in mappings(content))))


def message_text(body: Record) -> str:
    return joined_text(body.get("message") or body.get("content")).strip()


def typed_text(kind: str, body: Record) -> str:
    """What the person typed, or "" for any other record."""
    text = message_text(body) if kind in USER_KINDS else ""
    if replies := question_replies(text):
        return "\n".join(answer for _, answer, _ in replies)
    return "" if text.startswith(_CLIENT_TEXT) else without_wrappers(text)


def without_wrappers(text: str) -> str:
    if not text.startswith((*_WRAPPERS, "## My request")):
        return text
    # With nothing typed, the files that the user attached are all that the message says.
    return re.split(_REQUEST_HEADING, text, maxsplit=1)[-1].strip() or text


def question_replies(text: str) -> list[Entry]:
    """The answers to questions that the agent asked without waiting. They come as a message."""
    text = without_wrappers(text)
    if not text.startswith(f"<{_REPLY_TAG}"):
        return []
    listed = text.removeprefix(f"<{_REPLY_TAG}").partition(f"</{_REPLY_TAG}")[0]
    replies = mappings(parse(f'{{"replies": {listed}}}'), "replies")
    answered = [reply for reply in replies if string(reply, "answer")]
    return [(ANSWER, reply["answer"], string(reply, "question")) for reply in answered]


def summary_text(body: Record) -> str:
    text = string(body, "message")
    if text.startswith("Another language model"):
        text = text.partition("\n")[2]
    return text.strip()


def arguments_of(call: Record) -> Record:
    return mapping(call, "action") or parse(string(call, "arguments"))


def command_line(command: object) -> str:
    if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
        return string(command)
    if len(command) > 2 and command[-2] in ("-c", "-lc", "-Command", "/c"):
        return string(command[-1])
    return " ".join(word if word.split() == [word] else _quoted(word) for word in command)


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def call_outcome(output: object) -> tuple[int | None, str, str]:
    """A call's exit code, its output, and the id of its process if that is still running."""
    text = joined_text(mapping(output).get("content", output))
    if text.startswith("{") and "metadata" in (wrapped := parse(text)):
        return integer(wrapped, "metadata", "exit_code"), string(wrapped, "output"), ""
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
    for path, change in mapping(changes).items():
        paths += [path, string(change, "move_path")]
    return list(filter(None, paths))


def token_totals(event: Record) -> dict[str, int]:
    usage = mapping(event, "info", "total_token_usage")
    keys = {"input": "input_tokens", "output": "output_tokens", "cached": "cached_input_tokens"}
    return {name: count(usage, key) for name, key in keys.items()} if usage else {}


def full_windows(event: Record, now: float) -> list[float] | None:
    """When each used-up limit resets (0.0 if unknown), or None when no limits are reported."""
    limits = mapping(event, "rate_limits")
    windows = mappings([limits.get("primary"), limits.get("secondary")])
    resets = []
    for window in windows:
        used, wait = window.get("used_percent"), count(window, "resets_in_seconds")
        if isinstance(used, int | float) and used >= 100:
            after_wait = now + wait if now and 0 < wait < now else 0.0
            resets.append(parse_time(window.get("resets_at")) or after_wait)
    return resets if windows else None


def is_limit_error(error: Record) -> bool:
    # Either the error's name, or an object that has the name as its key and a status below it.
    info = error.get("codex_error_info")
    statuses = (integer(detail, "http_status_code") for detail in mapping(info).values())
    return is_limit(string(error, "message"), string(info), next(filter(None, statuses), None))
