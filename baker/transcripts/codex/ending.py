"""Work out how a Codex session ended from its records, last first."""

from __future__ import annotations

from baker.json_fields import Record, mapping, string
from baker.transcripts.codex.records import AGENT_KINDS, USER_KINDS, full_windows, is_limit_error
from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT, Session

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
        # When each used-up limit resets. None until a record reports on the limits.
        self._full_windows: list[float] | None = None

    def take(self, kind: str, body: Record, time: float) -> None:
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
            self.settled = not at_limit or self._full_windows is not None or kind in USER_KINDS

    def _shown_by(self, kind: str, body: Record) -> str:
        """The ending that this record shows, or "" if it shows none."""
        if kind in ("task_complete", "turn_complete", "error"):
            error = body if kind == "error" else mapping(body, "error")
            if error:
                self._session.ending_detail = string(error, "message")
                return LIMIT if is_limit_error(error) else INTERRUPTED
            # With no reply it may close a `!command`, or an older client's failed turn.
            self._turn_closed = True
            return FINISHED if body.get("last_agent_message") else ""
        if kind == "turn_aborted":
            return INTERRUPTED
        if kind in AGENT_KINDS or body.get("role") == "assistant":
            return self._cut_off() if body.get("phase") == "commentary" else FINISHED
        if kind in USER_KINDS:
            return LIMIT if self._full_windows else INTERRUPTED
        return self._cut_off() if kind in _WORK and body.get("source") != "user_shell" else ""

    def _cut_off(self) -> str:
        # Older clients record no error, only a window that is used up.
        if self._full_windows:
            return LIMIT
        return FINISHED if self._turn_closed else INTERRUPTED
