"""Gemini CLI: `tmp/<slug>/chats/session-*.jsonl`, a log of changes to a list of messages."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from baker.json_fields import Record, items, mapping, parse, string
from baker.transcripts import Reader, files
from baker.transcripts.digest import Digest, converser, digest_file, first_request
from baker.transcripts.event import Event
from baker.transcripts.files import RECORD_LIMIT, UnreadableError
from baker.transcripts.gemini.changes import skim
from baker.transcripts.gemini.messages import INLINED_FILES, replay
from baker.transcripts.jsonl import first_record
from baker.transcripts.lookup import QUICK, Depth, Lookup
from baker.transcripts.session import Session
from baker.transcripts.times import parse_time

_PROMPT_LOG = "logs.json"


def _find(lookup: Lookup) -> Iterator[Session]:
    return _sessions(lookup, _projects(lookup, lookup.children("tmp")))


def _find_named(lookup: Lookup, session_id: str, path: str) -> Iterator[Session]:
    # Looked up by id, because on resume `path` names a new file that is not the one continued.
    homes = [os.path.dirname(os.path.dirname(path))] if path else lookup.children("tmp")
    if short_id := session_id[:8] or os.path.splitext(path)[0][-8:]:
        for session in _sessions(lookup, _projects(lookup, homes), short_id):
            if session.id.startswith(session_id) and session.first_request:
                yield session


def _projects(lookup: Lookup, homes: list[str]) -> dict[str, str]:
    """Those folders under `tmp` that are the project's, each with where Gemini was started."""
    slugs = mapping(files.document(os.path.join(lookup.account, "projects.json")), "projects")
    registered = {string(slug): folder for folder, slug in slugs.items()}
    if any(len(os.path.basename(home)) == 64 for home in homes):
        # Old versions recorded nothing of the folder but its hash.
        from hashlib import sha256

        for folder in filter(lookup.is_ours, (lookup.root, *slugs)):
            registered[sha256(folder.encode(errors="replace")).hexdigest()] = folder
    projects = {}
    for home in homes:
        marker = files.first_bytes(os.path.join(home, ".project_root"), 4096)
        folder = os.fsdecode(marker).strip() or registered.get(os.path.basename(home), "")
        if lookup.is_ours(folder):
            projects[home] = folder
    return projects


def _sessions(lookup: Lookup, projects: dict[str, str], short_id: str = "") -> Iterator[Session]:
    found: list[tuple[float, str, str, list[Record]]] = []
    for home, folder in projects.items():
        # Subagents are one level further down.
        chats = set(lookup.children(home, "chats"))
        for path in chats:
            # Resuming an old session leaves its .json document beside the new .jsonl log.
            is_replaced = f"{path}l" in chats
            if path.endswith((f"{short_id}.jsonl", f"{short_id}.json")) and not is_replaced:
                found.append((files.modified(path), path, folder, []))
        if not short_id or not found:
            log = os.path.join(home, _PROMPT_LOG)
            if prompts := _orphaned_prompts(log, chats):
                found.append((parse_time(prompts[-1].get("timestamp")), log, folder, prompts))
    found.sort(key=lambda entry: entry[:2], reverse=True)
    details = {path: (folder, prompts) for _, path, folder, prompts in found}

    def load(lookup: Lookup, path: str) -> Session | None:
        folder, prompts = details[path]
        session = lookup.new_session("", folder, path)
        return _from_prompts(session, prompts) if prompts else _from_chat(session, lookup.depth)

    return lookup.load_each(details, load)


def _orphaned_prompts(log: str, chats: set[str]) -> list[Record]:
    """The last session's prompts if its file is gone: Gemini deletes one that got no answer."""
    try:
        data = files.last_bytes(log, QUICK.in_full) if os.path.isfile(log) else b""
        entries = json.loads(data) if len(data) < QUICK.in_full else None
    except (OSError, ValueError, RecursionError):
        return []
    prompts = [
        entry
        for entry in (items(entries) or _indented_records(data, 2))
        if isinstance(entry, dict) and _is_prompt(string(entry, "message"))
    ]
    session_id = string(prompts[-1], "sessionId") if prompts else ""
    if any(os.path.splitext(path)[0].endswith(session_id[:8]) for path in chats):
        return []
    return [entry for entry in prompts if session_id and entry.get("sessionId") == session_id]


def _is_prompt(text: str) -> bool:
    """False for a slash command. A prompt may still begin with a path."""
    words = text.split(maxsplit=1)
    return bool(words) and not (words[0].startswith("/") and words[0].count("/") == 1)


def _from_prompts(session: Session, prompts: list[Record]) -> Session:
    session.id = prompts[0]["sessionId"]
    session.started = parse_time(prompts[0].get("timestamp"))
    digest = Digest(session)
    for entry in prompts:
        digest.at(entry.get("timestamp"))
        digest.user(entry["message"])
    return digest.close()


def _from_chat(session: Session, depth: Depth) -> Session | None:
    path, is_log = session.path, session.path.endswith(".jsonl")
    header, head, tail = (first_record(path), [], []) if is_log else _document(path, depth)
    if not string(header, "sessionId"):
        raise UnreadableError
    if header.get("kind") == "subagent":
        return None
    session.id, session.started = header["sessionId"], parse_time(header.get("startTime"))
    if is_log:
        return digest_file(session, depth, replay, skim)
    digest = Digest(session)
    replay(digest, tail)
    session.first_request = first_request(head, replay) or session.first_request
    return digest.close()


def _document(path: str, depth: Depth) -> tuple[Record, list[Record], list[Record]]:
    """The header, first messages and last messages of an old session: one JSON document."""
    if os.path.getsize(path) < RECORD_LIMIT:
        whole = files.document(path)
        return whole, [], [whole]
    start = files.first_bytes(path, depth.in_full)
    header = parse(start.partition(b'"messages"')[0] + b'"messages": []}')
    end = files.last_bytes(path, depth.in_full * 2)
    return header, _indented_records(start, 4), _indented_records(end, 4)


def _indented_records(data: bytes, indent: int) -> list[Record]:
    """The whole objects at one indentation in any slice of a pretty-printed document."""
    margin = "\n" + " " * indent
    pieces = data.decode(errors="replace").split(margin + "{\n")[1:]
    records = (parse("{" + piece.partition(margin + "}")[0] + "}") for piece in pieces)
    return [record for record in records if record]


def _has_sent(event: Event) -> bool:
    *folders, name = event.transcript_parts
    return folders[-1:] == ["chats"] and name.startswith("session-")


def _interpret(event: Event) -> None:
    # The user's words come wrapped in the hooks' context and the files that they name.
    words = event.prompt.rpartition("</hook_context>")[2]
    event.prompt = words.partition(INLINED_FILES)[0].strip()
    reply = event.text("prompt_response")
    if event.name == "BeforeAgent":
        event.start_turn()
    elif reply and reply != "[no response text]":
        event.finish(reply)


READER = Reader(
    _find,
    _find_named,
    has_sent=_has_sent,
    interpret=_interpret,
    converse=converser(replay, skim, (b'[{"functionResponse"',)),
)
