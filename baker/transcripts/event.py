"""What a hook's payload says, whichever agent sent it."""

from __future__ import annotations

import os
import time

from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNKNOWN_AGENT = "unknown"
_LIMIT_WORDS = ("rate_limit", "rate limit", "ratelimit", "quota", "usage limit", "429")
# A shorter wait is an ordinary retry.
_LIMIT_WAIT_SECONDS = 60


class Event:
    def __init__(self, payload: dict[str, Any], hinted_agent: str = "") -> None:
        self._payload = payload
        self.name = self._text("hook_event_name", "hookEventName", "type")
        self.session_id = self._text("session_id", "sessionId", "conversation_id", "thread-id")
        self.transcript = self._text("transcript_path", "transcriptPath")
        self.folder = self._text("cwd", "workspaceRoot") or _last(payload.get("workspace_roots"), 0)
        self.source = self._text("source")
        self.agent = self._sender(hinted_agent)
        self.prompt = _typed(self._text("prompt") or _last(payload.get("input-messages")))
        # Copilot's payloads do not name their event.
        is_bare_prompt = not self.name and self.agent == "copilot" and bool(self.prompt)
        self.starts_turn = is_bare_prompt or self.name in ("UserPromptSubmit", "BeforeAgent")
        self.reply = ""
        self.todos = self._plan()
        # Empty when the event does not say how the turn stands.
        self.ending = INTERRUPTED if self.starts_turn else ""
        self.ending_detail = ""
        self.resets_at: float | None = None
        self._read_outcome()

    @property
    def is_housekeeping(self) -> bool:
        """Codex also notifies for the hidden thread that makes up a session's title."""
        return self.name == "agent-turn-complete" and self.prompt.startswith("Generate a concise")

    def _sender(self, hint: str) -> str:
        """Copilot, Cursor and Grok run Claude's hooks too, so the command line is only a hint."""
        payload = self._payload
        folders, file = os.path.split(self.transcript.replace("\\", "/"))
        is_unlike_claude = "timestamp" in payload and "transcript_path" not in payload
        signs = {
            "opencode": payload.get("agent") == "opencode",
            "cursor": "cursor_version" in payload,
            "grok": "hookEventName" in payload and "workspaceRoot" in payload,
            "kimi": self._text("client_type").startswith("kimi"),
            "codex": self.name == "agent-turn-complete" or file.startswith("rollout-"),
            "gemini": file.startswith("session-") and folders.endswith("/chats"),
            "copilot": "/session-state/" in folders
            or (is_unlike_claude and hint in ("", "claude")),
            "claude": "/projects/" in folders,
        }
        return next((agent for agent, sign in signs.items() if sign), hint or UNKNOWN_AGENT)

    def _read_outcome(self) -> None:
        payload = self._payload
        reply = self._text("last_assistant_message", "last-assistant-message", "prompt_response")
        error, retry = payload.get("error"), payload.get("retry")
        if self.name == "StopFailure":
            # Here the "last message" is the error, not the agent's words.
            self._fail(self._text("error", "error_type"), reply or self._text("error_message"))
        elif isinstance(error, dict):
            self._fail("", str(error.get("message") or ""))
        elif isinstance(retry, dict) and isinstance(retry.get("next"), int | float):
            if retry["next"] / 1000 > time.time() + _LIMIT_WAIT_SECONDS:
                self.ending, self.resets_at = LIMIT, retry["next"] / 1000
                self.ending_detail = str(retry.get("message") or "")
        elif self.name == "stop":
            self.ending = FINISHED if payload.get("status") == "completed" else INTERRUPTED
        elif self.agent == "copilot" and self._text("stopReason", "stop_reason") == "end_turn":
            self.ending = FINISHED
        elif self.name == "afterAgentResponse":
            self.reply = self._text("text")
        elif reply and reply != "[no response text]" and self.name != "SubagentStop":
            self.reply, self.ending = reply, FINISHED

    def _fail(self, kind: str, detail: str) -> None:
        is_limit = any(word in f"{kind} {detail}".lower() for word in _LIMIT_WORDS)
        self.ending, self.ending_detail = LIMIT if is_limit else INTERRUPTED, detail or kind

    def _plan(self) -> list[tuple[str, str]]:
        """Codex's plan is often in no transcript record, only in this payload."""
        tool_input = self._payload.get("tool_input")
        is_plan = self._text("tool_name") == "update_plan" and isinstance(tool_input, dict)
        steps = tool_input.get("plan") if is_plan and tool_input else None
        return [
            (str(step.get("status")), str(step.get("step")))
            for step in (steps if isinstance(steps, list) else [])
            if isinstance(step, dict)
        ]

    def _text(self, *keys: str) -> str:
        values = map(self._payload.get, keys)
        return next((value for value in values if value and isinstance(value, str)), "")


def _last(items: object, index: int = -1) -> str:
    return str(items[index]) if items and isinstance(items, list) else ""


def _typed(prompt: str) -> str:
    """Gemini wraps the user's words in its hooks' context and the files that they name."""
    words = prompt.rpartition("</hook_context>")[2]
    return words.partition("--- Content from referenced files ---")[0].strip()
