"""Kimi Code keeps each subagent's log in a folder beside the main agent's."""

import os

from baker.json_fields import Record, count, field, mapping, string
from baker.transcripts.digest import prose
from baker.transcripts.lookup import Lookup
from baker.transcripts.tally import (
    ERROR,
    FAILURE,
    PROMPT,
    RESULT,
    Tally,
    Usage,
    records_in,
    transcripts_of,
    written_since,
)


def read(lookup: Lookup, tally: Tally) -> None:
    for main in transcripts_of(lookup):
        folder, name = os.path.split(main)
        logs = [os.path.join(each, name) for each in lookup.children(os.path.dirname(folder))]
        for path in written_since(lookup, logs):
            tally.start_transcript(is_subagents=path != main)
            for record in records_in(path):
                tally.at(record.get("time"))
                _take(record, tally)


def _take(record: Record, tally: Tally) -> None:
    kind, event = record.get("type"), mapping(record, "event")
    if kind == "usage.record":
        used = record.get("usage")
        fresh = count(used, "inputOther") + count(used, "inputCacheCreation")
        tally.request("", Usage(fresh, count(used, "inputCacheRead"), count(used, "output")))
    elif kind == "llm.request":
        tally.use_model(string(record, "model"))
    elif kind == "turn.prompt" and field(record, "origin", "kind") == "user":
        tally.step(PROMPT, prose(record.get("input")))
    elif kind == "turn.ended":
        tally.step(ERROR, string(record, "error", "message"))
    elif kind == "context.apply_compaction":
        tally.compacted()
    elif event.get("type") == "content.part":
        tally.speak(prose([event.get("part")]))
    elif event.get("type") == "step.end":
        tally.end_speech()
    elif event.get("type") == "tool.call":
        tally.call(string(event, "toolCallId"), string(event, "name"), event.get("args"))
    elif event.get("type") == "tool.result":
        outcome = FAILURE if field(event, "result", "isError") else RESULT
        tally.result(string(event, "toolCallId"), prose(field(event, "result", "output")), outcome)
