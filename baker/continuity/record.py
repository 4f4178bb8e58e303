"""The record behind a brief: the conversation as a private Markdown file, for searching."""

import os
from collections.abc import Iterator

from baker.continuity.handoff_log import short_id
from baker.continuity.search import CHECKPOINT, Found
from baker.private_files import CHECKPOINTS, checkpoint_folder
from baker.transcripts import session as kinds
from baker.transcripts.files import first_bytes
from baker.transcripts.session import Entry

RECORDS_KEPT = 20
_FOLDER = "records"
_TOOL_LINE_LENGTH = 300
# How much of the record before it a record repeats, so that one file has a whole chain.
_EARLIER_BYTES = 8 * 1024 * 1024
_HEADINGS = {
    kinds.USER: "The user",
    kinds.AGENT: "The agent",
    kinds.ANSWER: "The user answered",
    kinds.PLAN: "The user approved this plan",
    kinds.REFUSAL: "The user turned down",
    kinds.COMMAND_TEXT: "The text of that command",
    kinds.QUESTION: "The agent asked",
    kinds.PROPOSAL: "The agent proposed this plan",
    kinds.SUMMARY: "The client summarised the conversation",
    kinds.ERROR: "The request failed",
    kinds.NOTICE: "The client",
    kinds.STAND_IN: "The client, in place of a reply",
    kinds.EARLIER: "The context was cleared. The conversation up to here is from",
    kinds.BRIEF: "The session was given this brief",
}


def record_path(name: str) -> str:
    """From the project's top."""
    return f"{CHECKPOINTS}/{_FOLDER}/{name}.md"


def record_name(found: Found) -> str:
    """One for each session. That from a checkpoint does not replace a fuller one."""
    return short_id(found.session.agent, found.session.id, found.source)


def write_record(root: str, found: Found, entries: list[Entry], earlier: str) -> None:
    """`earlier` names the record of the brief that this session was given."""
    folder, name = checkpoint_folder(root, _FOLDER), record_name(found)
    path = os.path.join(folder.path, f"{earlier}.md")
    has_earlier = earlier.isalnum() and earlier != name and not os.path.islink(path)
    folder.write(f"{name}.md", _parts(found, entries, path if has_earlier else ""))
    folder.keep_last_written(RECORDS_KEPT)


def _parts(found: Found, entries: list[Entry], earlier_path: str) -> Iterator[str]:
    session = found.session
    yield f"# The conversation of {session.agent} session {session.id}\n\n"
    yield "Lines that start with > are quoted, and those with - are calls of tools.\n"
    if found.source == CHECKPOINT:
        yield "It comes from a checkpoint, which keeps few of the agent's words and no calls.\n"
    earlier = first_bytes(earlier_path, _EARLIER_BYTES) if earlier_path else b""
    if earlier:
        yield "The conversation that this one continued follows it, at the end of this file.\n"
    previous = ""
    for kind, text, about in entries:
        if kind == kinds.TOOL:
            line = " ".join(text.split())
            line = f"{line[:_TOOL_LINE_LENGTH]} […]" if len(line) > _TOOL_LINE_LENGTH else line
            opening = "" if previous == kinds.TOOL else "\n"
            yield f"{opening}- {line} ({about})\n" if about else f"{opening}- {line}\n"
        elif kind in (kinds.GAP, kinds.STOP):
            yield f"\n## {'A gap' if kind == kinds.GAP else 'An interruption'}\n{_quoted(text)}"
        else:
            lead_in = f"{_quoted(about)}\n" if about and kind != kinds.BRIEF else ""
            yield f"\n## {_HEADINGS.get(kind, 'Other')}\n{lead_in}{_quoted(text) if text else ''}"
        previous = kind
    if earlier:
        yield "\n" + earlier.decode(errors="replace")
    if len(earlier) == _EARLIER_BYTES:
        yield "\n\n## A gap\nThe rest of the earlier conversations is left out.\n"


def _quoted(text: str) -> str:
    return "> " + text.replace("\n", "\n> ") + "\n"
