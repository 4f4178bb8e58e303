"""Claude Code prints the same records as it stores, but for their token counts."""

import os

from baker.json_fields import Record, count, mapping, mappings, string
from baker.transcripts.claude.records import command_outcome, content_of, texts, typed_text
from baker.transcripts.jsonl import first_record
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
    amount,
    records_in,
    transcripts_of,
    written_since,
)


def read(lookup: Lookup, tally: Tally) -> None:
    for path in transcripts_of(lookup):
        tally.start_session()
        for each in (path, *_subagents(lookup, path)):
            tally.start_transcript(is_subagents=each != path)
            for record in records_in(each):
                tally.at(record.get("timestamp"))
                if record.get("type") == "cost-state":
                    tally.session_total(_total(record, "totalCostUSD"))
                elif tally.is_in_run and tally.is_new(string(record, "uuid")):
                    _take(record, tally)


def read_printed(record: Record, tally: Tally) -> bool:
    kind = string(record, "type")
    if not kind or not ("session_id" in record or mapping(record, "message").get("content")):
        return False
    tally.is_subagents = bool(record.get("parent_tool_use_id"))
    if kind == "result":
        tally.session_total(_total(record, "total_cost_usd"))
        # Any other error was printed as a message before.
        if (ending := string(record, "subtype")).startswith("error"):
            tally.step(ERROR, ending.replace("_", " "))
    else:
        _take(record, tally)
    return "session_id" in record or kind in ("user", "assistant")


def _subagents(lookup: Lookup, path: str) -> list[str]:
    home = path.removesuffix(".jsonl")
    own = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(os.path.join(home, "subagents"))
        for name in names
    ]
    # Older clients keep them beside the session's.
    beside = [
        each
        for each in written_since(lookup, lookup.children(os.path.dirname(path)))
        if os.path.basename(each).startswith("agent-")
        and os.path.isfile(each)
        and first_record(each).get("sessionId") == os.path.basename(home)
    ]
    return written_since(lookup, own) + beside


def _take(record: Record, tally: Tally) -> None:
    if record.get("type") == "assistant":
        _take_reply(record, tally)
    elif record.get("subtype") == "compact_boundary":
        tally.compacted()
    elif record.get("subtype") == "permission_denied":
        tally.result(string(record, "tool_use_id"), string(record, "message"), DENIAL)
    elif record.get("type") == "user":
        # What it prints as the user's is its own text, such as a summary.
        tally.step(PROMPT, typed_text(record) if "cwd" in record else "")
        for block in mappings(content_of(record)):
            code, output = command_outcome(block)
            kind = FAILURE if block.get("is_error") else RESULT
            if record.get("toolDenialKind"):
                kind, output = DENIAL, "\n".join(texts(block.get("content")))
            tally.result(string(block, "tool_use_id"), output, kind, code)


def _take_reply(record: Record, tally: Tally) -> None:
    message = mapping(record, "message")
    text = "\n".join(texts(message.get("content")))
    if record.get("isApiErrorMessage") or record.get("error"):
        tally.step(ERROR, text)
    elif message.get("model") != "<synthetic>":
        used = message.get("usage")
        fresh = count(used, "input_tokens") + count(used, "cache_creation_input_tokens")
        usage = Usage(fresh, count(used, "cache_read_input_tokens"), count(used, "output_tokens"))
        tally.request(string(message, "id"), usage, string(message, "model"))
        tally.step(SAID, text)
        for block in mappings(message, "content"):
            if block.get("type") == "tool_use":
                tally.call(string(block, "id"), string(block, "name"), block.get("input"))


def _total(record: Record, cost_key: str) -> Usage:
    total = Usage(dollars=amount(record, cost_key))
    for used in mapping(record, "modelUsage").values():
        fresh = count(used, "inputTokens") + count(used, "cacheCreationInputTokens")
        cached, output = count(used, "cacheReadInputTokens"), count(used, "outputTokens")
        total = total.plus(Usage(fresh, cached, output))
    return total
