"""pi records each request's tokens and price with its reply, or with its compaction."""

from baker.json_fields import Record, count, mapping, mappings, string
from baker.transcripts.digest import prose
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    SAID,
    Tally,
    Usage,
    amount,
    records_in,
    transcripts_of,
)


def read(lookup: Lookup, tally: Tally) -> None:
    for path in transcripts_of(lookup):
        tally.start_session()
        for entry in records_in(path):
            tally.at(entry.get("timestamp"))
            if entry.get("type") == "compaction":
                tally.request("", _usage(entry.get("usage")), turns=0)
                tally.compacted()
            else:
                _take(mapping(entry, "message"), tally)


def _take(message: Record, tally: Tally) -> None:
    role, text = message.get("role"), prose(message.get("content"))
    if role == "user":
        tally.step(PROMPT, text)
    elif role == "toolResult":
        kind = FAILURE if message.get("isError") else RESULT
        tally.result(string(message, "toolCallId"), text, kind)
    elif role == "assistant":
        if any(usage := _usage(message.get("usage"))):
            tally.request("", usage, string(message, "model"))
        tally.step(SAID, text)
        tally.step(ERROR, string(message, "errorMessage"))
        for block in mappings(message, "content"):
            if block.get("type") == "toolCall":
                tally.call(string(block, "id"), string(block, "name"), block.get("arguments"))


def _usage(used: object) -> Usage:
    fresh, cached = count(used, "input") + count(used, "cacheWrite"), count(used, "cacheRead")
    return Usage(fresh, cached, count(used, "output"), amount(used, "cost", "total"))
