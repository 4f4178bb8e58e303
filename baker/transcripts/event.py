"""What a hook's payload says, in the keys that most agents share. Each reader adds its agent's."""

from __future__ import annotations

import json
from collections.abc import Callable

from baker.json_fields import Record, items, string
from baker.transcripts.limits import is_limit
from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT

UNKNOWN_AGENT = "unknown"


class Event:
    def __init__(self, payload: Record, named_agent: str) -> None:
        self.payload = payload
        self.agent = named_agent or UNKNOWN_AGENT
        self.name = self.text("hook_event_name", "hookEventName")
        self.session_id = self.text("session_id", "sessionId")
        self.transcript = self.text("transcript_path", "transcriptPath")
        # Why a session started: "startup", "resume", "compact" and so on.
        self.source = self.text("source")
        self.prompt = self.text("prompt").strip()
        self.starts_turn = False
        self.reply = ""
        self.todos: list[tuple[str, str]] = []
        # Empty when the event does not say how the turn stands.
        self.ending = ""
        self.ending_detail = ""
        self.resets_at: float | None = None
        # True for work that the client does for itself, which gets no checkpoint.
        self.is_housekeeping = False
        # False where the client ignores what a start hook prints.
        self.takes_context = True
        # Set where the sender wants another form of that output than its reader's usual one.
        self.start_output: Callable[[str], str] | None = None
        self._read_outcome()

    def text(self, *keys: str) -> str:
        """The first of these fields that holds any text."""
        return next(filter(None, (string(self.payload, key) for key in keys)), "")

    @property
    def transcript_parts(self) -> list[str]:
        """The folders and the name in the transcript's path, on any system."""
        return self.transcript.replace("\\", "/").split("/")

    @property
    def plain_name(self) -> str:
        """Clients write the same event as StopFailure, stopFailure or stop_failure."""
        return self.name.lower().replace("_", "")

    def start_turn(self) -> None:
        self.starts_turn, self.ending = True, INTERRUPTED

    def finish(self, reply: str = "") -> None:
        self.reply, self.ending = reply, FINISHED

    def _fail(self, message: str, kind: str = "") -> None:
        self.ending = LIMIT if is_limit(message, kind) else INTERRUPTED
        self.ending_detail = message or kind

    def _read_outcome(self) -> None:
        last_message = self.text("last_assistant_message", "lastAssistantMessage")
        if self.plain_name == "userpromptsubmit":
            self.start_turn()
        elif self.plain_name == "stopfailure":
            # Here the last message is the error, not the agent's words.
            message = last_message or self.text("error_message", "errorDetails")
            self._fail(message, self.text("error", "error_type"))
        elif isinstance(self.payload.get("error"), dict):
            self._fail(string(self.payload, "error", "message"))
        elif last_message and self.plain_name != "subagentstop":
            self.finish(last_message)


def working_folder(payload: Record) -> str:
    """Where the agent works, which need not be where it runs its hooks."""
    folders = [payload.get("cwd"), payload.get("workspaceRoot"), *items(payload, "workspace_roots")]
    return next(filter(None, map(string, folders)), "")


def usual_start_output(brief: str) -> str:
    output = {"hookEventName": "SessionStart", "additionalContext": brief}
    return json.dumps({"hookSpecificOutput": output}) + "\n"
