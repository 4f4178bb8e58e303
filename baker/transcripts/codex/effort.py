"""Codex gives each subagent a rollout of its own, with the same folder as its parent's."""

from baker.json_fields import Record, count, integer, mapping, string
from baker.transcripts.codex import GLANCE_BYTES, is_hidden, rollouts
from baker.transcripts.codex.records import (
    AGENT_KINDS,
    CALLS,
    arguments_of,
    call_outcome,
    changed_files,
    command_line,
    joined_text,
    message_text,
    patched_files,
    typed_text,
    unwrap,
)
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    DENIAL,
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    SAID,
    Tally,
    Usage,
    records_in,
    with_cached_input,
)

_FIGURES = ("input_tokens", "cached_input_tokens", "output_tokens")
_OUTCOMES = {"failed": FAILURE, "declined": DENIAL}


def read(lookup: Lookup, tally: Tally) -> None:
    for path in sorted(lookup.without_other_projects(rollouts(lookup), GLANCE_BYTES)):
        records = records_in(path)
        meta = mapping(next(records, None), "payload")
        if not lookup.is_ours(string(meta, "cwd")):
            continue
        tally.start_session()
        tally.start_transcript(is_subagents=is_hidden(meta))
        rollout = _Rollout(tally)
        # What comes before is a copy of the parent's history.
        start = count(meta, "subagent_history_start_ordinal")
        for record in records:
            if count(record, "ordinal") >= start:
                rollout.take(record)
        rollout.close()


class _Rollout:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._records_requests = False
        self._last_total = Usage()
        self._last_message = ("", "")
        # A newer client follows a call with items that say better what it did, so calls wait here.
        self._unshown: dict[str, tuple[str, object]] = {}

    def take(self, record: Record) -> None:
        tally, (kind, body) = self._tally, unwrap(record)
        tally.at(record.get("timestamp"))
        if record.get("type") == "token_usage_record":
            self._records_requests = True
            usage = with_cached_input(mapping(record, "payload", "usage"), *_FIGURES)
            tally.request(string(record, "payload", "response_id"), usage)
        elif kind == "token_count":
            self._take_count(mapping(body, "info"))
        elif kind == "turn_context":
            tally.use_model(string(body, "model"))
        elif kind in AGENT_KINDS or typed_text(kind, body):
            self._take_message(kind, body)
        elif kind in CALLS:
            self._take_call(kind, body)
        elif kind.endswith("_call_output"):
            self._show(call := string(body, "call_id"))
            code, output, _ = call_outcome(body.get("output"))
            tally.result(call, output or joined_text(body.get("output")), code=code)
        elif kind in ("CommandExecution", "FileChange", "McpToolCall"):
            self._take_item(kind, body)
        elif kind == "compacted":
            tally.compacted()
        elif kind in ("task_complete", "error"):
            tally.step(ERROR, string(body, "error", "message") or string(body, "message"))

    def close(self) -> None:
        for call in list(self._unshown):
            self._show(call)

    def _take_count(self, info: Record) -> None:
        """It is written again, unchanged, whenever the account's limits are reported."""
        total = with_cached_input(info.get("total_token_usage"), *_FIGURES)
        if not any(total) or total == self._last_total:
            return
        self._last_total = total
        if not self._records_requests:
            self._tally.request("", with_cached_input(info.get("last_token_usage"), *_FIGURES))
        # A subagent's may go on from its parent's.
        if not self._tally.is_subagents:
            self._tally.session_total(total)

    def _take_message(self, kind: str, body: Record) -> None:
        text = message_text(body) if kind in AGENT_KINDS else typed_text(kind, body)
        (last_kind, last_text), self._last_message = self._last_message, (kind, text)
        # Some clients write each message in both formats.
        if text != last_text or kind == last_kind:
            self._tally.step(SAID if kind in AGENT_KINDS else PROMPT, text)

    def _take_call(self, kind: str, body: Record) -> None:
        call, tool = string(body, "call_id"), string(body, "name") or kind
        arguments: Record | str = string(body, "input") or arguments_of(body)
        if tool == "apply_patch":
            arguments = " ".join(patched_files(string(arguments) or string(arguments, "input"), ""))
        elif isinstance(arguments, dict) and "command" in arguments:
            arguments = {"command": command_line(arguments["command"])}
        if self._tally.count_call(call):
            self._unshown[call] = (tool, arguments)

    def _take_item(self, kind: str, body: Record) -> None:
        tally, item = self._tally, string(body, "id")
        if not self._unshown.pop(item, None):
            # It comes from a script, whose items have ids of their own.
            self._unshown = {k: call for k, call in self._unshown.items() if call[0] != "exec"}
        if kind == "CommandExecution":
            tally.show_call(item, "", {"command": command_line(body.get("command"))})
        elif kind == "FileChange":
            tally.show_call(item, "apply_patch", " ".join(changed_files(body.get("changes"))))
        else:
            tally.show_call(item, string(body, "tool"), body.get("arguments"))
        output = string(body, "aggregated_output") or string(body, "error", "message")
        output = output or joined_text(mapping(body, "result").get("content"))
        outcome = _OUTCOMES.get(string(body, "status"), RESULT)
        tally.result(item, output, outcome, integer(body, "exit_code"))

    def _show(self, call: str) -> None:
        if waiting := self._unshown.pop(call, None):
            self._tally.show_call(call, *waiting)
