"""Copilot CLI writes its subagents' events among the session's own."""

from baker.json_fields import Record, field, integer, mapping, string
from baker.transcripts.copilot.events import EXIT_LINE
from baker.transcripts.digest import split_exit_code
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    DENIAL,
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    SAID,
    Tally,
    records_in,
    transcripts_of,
    with_cached_input,
)

# Its `cost` is in premium requests, not in money.
_FIGURES = ("inputTokens", "cacheReadTokens", "outputTokens")


def read(lookup: Lookup, tally: Tally) -> None:
    for path in transcripts_of(lookup):
        tally.start_session()
        for record in records_in(path):
            tally.at(record.get("timestamp"))
            tally.is_subagents = bool(record.get("agentId"))
            _take(string(record, "type"), mapping(record, "data"), tally)


def _take(kind: str, data: Record, tally: Tally) -> None:
    call = string(data, "toolCallId")
    if kind == "session.usage_record":
        usage = with_cached_input(data.get("usage"), *_FIGURES)
        tally.request("", usage, string(data, "usage", "model"))
    elif kind == "session.compaction_complete":
        tally.request("", with_cached_input(data.get("compactionTokensUsed"), *_FIGURES), turns=0)
        tally.compacted()
    elif kind in ("user.message", "assistant.message"):
        tally.step(PROMPT if kind == "user.message" else SAID, string(data, "content"))
    elif kind == "tool.execution_start":
        tally.call(call, string(data, "toolName"), data.get("arguments"))
    elif kind == "tool.execution_complete" and data.get("success") is False:
        is_denied = field(data, "error", "code") == "denied"
        tally.result(call, string(data, "error", "message"), DENIAL if is_denied else FAILURE)
    elif kind == "tool.execution_complete":
        stated, output = split_exit_code(string(data, "result", "content"), EXIT_LINE)
        tally.result(call, output, RESULT, stated or integer(data, "shellExecution", "exitCode"))
    elif kind == "session.error":
        tally.step(ERROR, string(data, "message"))
