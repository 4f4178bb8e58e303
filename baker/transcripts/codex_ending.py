"""Work out how a Codex session ended from its records, last first."""

from __future__ import annotations

from baker.transcripts.codex_records import full_windows, is_limit
from baker.transcripts.jsonl import as_record, as_text
from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REQUESTS = ("UserMessage", "user_message")
_WORK = (
    *("CommandExecution", "FileChange", "local_shell_call", "function_call"),
    *("function_call_output", "custom_tool_call", "custom_tool_call_output"),
)


class Ending:
    def __init__(self, session: Session) -> None:
        # Once it is settled, earlier records change nothing.
        self.settled = False
        self._session = session
        self._decided = False
        self._turn_closed = False
        self._full_windows: list[float] | None = None

    def take(self, kind: str, body: dict[str, Any], time: float) -> None:
        if kind == "token_count" and self._full_windows is None:
            self._full_windows = full_windows(body, time)
        elif not self._decided and (ending := self._shown_by(kind, body)):
            self._decided, self._session.ending = True, ending
            self._session.updated = time
        if self._decided:
            at_limit = self._session.ending == LIMIT
            if at_limit and self._full_windows:
                self._session.resets_at = max(self._full_windows) or None
            # The reset time comes shortly before the error, in the same turn.
            self.settled = not at_limit or self._full_windows is not None or kind in _REQUESTS

    def _shown_by(self, kind: str, body: dict[str, Any]) -> str:
        if kind in ("task_complete", "turn_complete", "error"):
            if error := body if kind == "error" else as_record(body.get("error")):
                self._session.ending_detail = as_text(error.get("message"))
                return LIMIT if is_limit(error) else INTERRUPTED
            # With no reply it may close a `!command`, or an older client's failed turn.
            self._turn_closed = True
            return FINISHED if body.get("last_agent_message") else ""
        if kind == "turn_aborted":
            return INTERRUPTED
        if kind in ("AgentMessage", "agent_message") or body.get("role") == "assistant":
            return self._cut_off() if body.get("phase") == "commentary" else FINISHED
        if kind in _REQUESTS:
            return LIMIT if self._full_windows else INTERRUPTED
        return self._cut_off() if kind in _WORK and body.get("source") != "user_shell" else ""

    def _cut_off(self) -> str:
        # Older clients record no error, only a window that is used up.
        if self._full_windows:
            return LIMIT
        return FINISHED if self._turn_closed else INTERRUPTED
