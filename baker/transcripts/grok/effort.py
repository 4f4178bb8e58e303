"""Grok Build records tokens only as it completes a prompt, for all of that prompt's requests.

Written from published descriptions of the format, and not run against the client.
"""

from baker.json_fields import Record, count, field, integer, items, mapping, string
from baker.transcripts import sessions_in
from baker.transcripts.digest import prose
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    Tally,
    amount,
    records_in,
    with_cached_input,
)

_TICKS_PER_DOLLAR = 1e10


def read(lookup: Lookup, tally: Tally) -> None:
    for session in sessions_in(lookup):
        tally.start_session()
        for record in records_in(session.path):
            tally.at(record.get("timestamp"))
            _take(mapping(record, "params", "update"), tally)
        tally.use_model(session.model)


def _take(update: Record, tally: Tally) -> None:
    kind, call = update.get("sessionUpdate"), string(update, "toolCallId")
    if kind == "user_message_chunk":
        tally.step(PROMPT, prose([update.get("content")]))
    elif kind == "agent_message_chunk":
        tally.speak(prose([update.get("content")]))
    elif kind == "tool_call":
        tally.call(call, string(update, "title") or string(update, "kind"), update.get("rawInput"))
    elif kind == "retry_state" and update.get("type") in ("failed", "exhausted"):
        tally.step(ERROR, string(update, "message") or string(update, "reason"))
    elif kind == "turn_completed" and (used := mapping(update, "usage")):
        usage = with_cached_input(used, "inputTokens", "cachedReadTokens", "outputTokens")
        usage = usage._replace(dollars=amount(used, "costUsdTicks") / _TICKS_PER_DOLLAR)
        tally.request(string(update, "prompt_id"), usage, turns=count(used, "modelCalls") or 1)
    if (status := string(update, "status").lower()) in ("completed", "failed"):
        output = prose([field(block, "content") for block in items(update, "content")])
        code = integer(update, "rawOutput", "exit_code")
        tally.result(call, output, FAILURE if status == "failed" else RESULT, code)
