"""pi: `sessions/<folder's slug>/<time>_<id>.jsonl`, a tree of entries that name their parents."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from baker.json_fields import Record, field, integer, items, parse, string
from baker.spellings import spellings_of
from baker.transcripts import Reader, files
from baker.transcripts.accounts import current_account, real_folder
from baker.transcripts.digest import (
    Digest,
    converser,
    digest_file,
    prose,
    split_exit_code,
    without_blocks,
)
from baker.transcripts.files import UnreadableError
from baker.transcripts.jsonl import first_record
from baker.transcripts.lookup import Lookup
from baker.transcripts.session import COMMAND_TEXT, TOOL, Session
from baker.transcripts.times import parse_time

_LINK = r'\{"type":"[^"]*","id":"([^"]*)","parentId":"([^"]*)"'


def _find(lookup: Lookup, ending: str = ".jsonl") -> Iterator[Session]:
    # The slug only narrows the search: `a/b` and `a-b` share one.
    names = (re.sub(r"^[/\\]", "", root) for root in spellings_of(lookup.root))
    slugs = ("--" + re.sub(r"[/\\:]", "-", name) + "-" for name in names)
    prefixes = tuple(os.path.join(lookup.account, "sessions", slug).lower() for slug in slugs)
    # Each folder of transcripts, with the folder that they must stay inside.
    groups = lookup.children("sessions")
    bounds = {group: lookup.account for group in groups if group.lower().startswith(prefixes)}
    moved = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    if moved and lookup.account == current_account(lookup.agent):
        bounds[real_folder(moved)] = real_folder(moved)
    paths = (path for group in bounds for path in lookup.children(group) if path.endswith(ending))
    for path in files.newest_first(paths):
        yield from lookup.load_each([path], _load, inside=bounds[os.path.dirname(path)])


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    return lookup.load_each([path], _load) if path else _find(lookup, f"_{session_id}.jsonl")


def _load(lookup: Lookup, path: str) -> Session | None:
    header = first_record(path)
    if header.get("type") != "session" or not (folder := string(header, "cwd")):
        raise UnreadableError
    if not lookup.is_ours(folder):
        return None
    session = lookup.new_session(string(header, "id"), folder, path)
    session.started = parse_time(header.get("timestamp"))
    return digest_file(session, lookup.depth, _replay, _skim)


def _skim(line: bytes) -> Record:
    """Of a long record only its place in the tree is needed, and that is at its start."""
    start = line[:200]
    is_bulky = b'"role":"assistant"' in start or b'"role":"toolResult"' in start
    if is_bulky and (link := re.match(_LINK, start.decode(errors="replace"))):
        return {"id": link[1], "parentId": link[2]}
    return parse(line)


def _current_branch(records: list[Record]) -> list[Record]:
    entries = [record for record in records if record and record.get("type") != "session"]
    whole = bool(records) and records[0].get("type") == "session"
    places = {string(entry, "id"): place for place, entry in enumerate(entries)}
    branch, place = [], len(entries) - 1
    while place >= 0:
        entry = entries[place]
        branch.append(entry)
        parent = string(entry, "parentId")
        may_fork = entry.get("type") == "branch_summary" or _role(entry) == "user"
        if parent and places.get(parent, place) < place:
            place = places[parent]
        elif entry.get("parentId", "") is None or (parent and may_fork and not whole):
            break
        else:
            # The parent's line was damaged or huge, or the file is from before branches.
            place -= 1
    return branch[::-1]


def _role(entry: Record) -> str:
    return string(entry, "message", "role")


def _replay(digest: Digest, records: list[Record]) -> None:
    for entry in _current_branch(records):
        kind = entry.get("type")
        if kind == "compaction":
            digest.summary(string(entry, "summary"))
        elif kind == "model_change":
            digest.model(string(entry, "modelId"))
        elif kind == "message" and (add := _MESSAGES.get(_role(entry))):
            digest.at(entry.get("timestamp"))
            add(digest, entry["message"])


def _user(digest: Digest, message: Record) -> None:
    text = prose(message.get("content"))
    typed = without_blocks(text, "file", "skill")
    if text.startswith('<skill name="'):
        name = text.split('"', 2)[1]
        typed = f"/skill:{name} {typed}"
    digest.user(typed)
    if text.startswith('<skill name="'):
        digest.conversation.add(COMMAND_TEXT, text.partition(">")[2].partition("</skill>")[0])


def _assistant(digest: Digest, message: Record) -> None:
    digest.agent(prose(message.get("content")))
    digest.model(string(message, "model"))
    digest.tokens(*(integer(message, "usage", key) for key in ("input", "output", "cacheRead")))
    for block in items(message, "content"):
        if tool := string(block, "name"):
            digest.conversation.call(string(block, "id"), tool, field(block, "arguments"))
        if field(block, "name") in ("write", "edit"):
            digest.edit_call(string(block, "id"), string(block, "arguments", "path"))
        elif field(block, "name") == "bash":
            digest.command_call(string(block, "id"), string(block, "arguments", "command"))
    if message.get("stopReason") == "stop":
        digest.finished()
    elif message.get("stopReason") == "error":
        digest.failed(string(message, "errorMessage"))
    elif message.get("stopReason") == "aborted":
        digest.working()
        digest.cancelled()
    else:
        digest.working()


def _tool_result(digest: Digest, message: Record) -> None:
    call = string(message, "toolCallId")
    # pi asks for no permission, so only the dialog of an extension has the user's words.
    said = prose(message.get("content")) if call in digest.conversation.awaiting_user else ""
    digest.conversation.result(call, said, message.get("details"), bool(message.get("isError")))
    if message.get("isError"):
        output = prose(message.get("content"))
        digest.result(call, True, *split_exit_code(output, r"Command exited with code (\d{1,10})"))
    else:
        digest.result(call, False, 0)
    digest.working()


def _typed_command(digest: Digest, message: Record) -> None:
    # `!!command` is how the user keeps a command from the model.
    if not message.get("excludeFromContext"):
        digest.conversation.add(TOOL, string(message, "command"), "run by the user")
        digest.command_call("", string(message, "command"))
        digest.result("", False, integer(message, "exitCode"), string(message, "output"))


_MESSAGES = {
    "user": _user,
    "assistant": _assistant,
    "toolResult": _tool_result,
    "bashExecution": _typed_command,
}


READER = Reader(
    _find,
    _find_named,
    converse=converser(_replay, _skim, (b'"role":"toolResult"',)),
)
