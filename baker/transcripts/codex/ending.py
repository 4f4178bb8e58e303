"""Work out how a Codex session ended from its records, last first."""

from __future__ import annotations

from baker.json_fields import Record, mapping, string
from baker.transcripts.codex.records import AGENT_KINDS, USER_KINDS, full_windows, is_limit_error
from baker.transcripts.limits import is_on_one_model, reset_time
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
        # Whether this client records the end of every turn. Older ones leave a failed turn open.
        self._closes_turns = False

    def take(self, kind: str, body: Record, time: float) -> None:
        if kind == "token_count" and self._full_windows is None:
            self._full_windows = full_windows(body, time)
            self._closes_turns = "limit_id" in mapping(body, "rate_limits")
        elif not self._decided and (ending := self._shown_by(kind, body)):
            self._decided, self._session.ending = True, ending
            self._session.updated = time
            if ending == LIMIT:
                # A ChatGPT plan's refusal comes with no window, so only its words give the time.
                detail = self._session.ending_detail
                self._session.resets_at = reset_time(detail, time)
                self._session.limit_is_on_one_model = is_on_one_model(detail)
        if self._decided:
            at_limit = self._session.ending == LIMIT
            if at_limit and self._full_windows:
                self._session.resets_at = max(self._full_windows) or self._session.resets_at
            # The windows come shortly before the error, in the same turn. Once the error has
            # given a time, those of an earlier request must not replace it.
            has_time = self._full_windows is not None or (
                kind == "token_count" and bool(self._session.resets_at)
            )
            self.settled = not at_limit or has_time or kind in USER_KINDS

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
            return LIMIT if self._was_refused() else INTERRUPTED
        return self._cut_off() if kind in _WORK and body.get("source") != "user_shell" else ""

    def _cut_off(self) -> str:
        if self._was_refused():
            return LIMIT
        return FINISHED if self._turn_closed else INTERRUPTED

    def _was_refused(self) -> bool:
        """Older clients record no error, only a window that is used up.

        That alone is no limit in a turn that is still open: credits can carry it past 100%.
        """
        return bool(self._full_windows) and (self._turn_closed or not self._closes_turns)
