"""Gemini CLI: `tmp/<slug>/chats/session-*.jsonl`, a log of changes to a list of messages."""

from __future__ import annotations

import json
import os

from baker.transcripts import sources
from baker.transcripts.digest import Digest, digest_file, first_request, without_blocks
from baker.transcripts.jsonl import LINE_LIMIT, parse
from baker.transcripts.session import LIMIT, Session
from baker.transcripts.sources import field, integer, items, prose, string
from baker.transcripts.times import parse_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from baker.transcripts.sources import Depth, Record

_PROMPT_LOG = "logs.json"
# The only sign that the user message before it is a summary.
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_INJECTED = (
    "System: Please continue.",
    "System: Potential loop detected.",
    "I ran the following shell command:\n```",
    "This is the Gemini CLI. We are setting up the context",
)
# "tool" stands for a tool result that was only skimmed.
_TALK = ("user", "gemini", "tool")
_INLINED_FILES = "--- Content from referenced files ---"
_SHELL_FOOTER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    return _sessions(account, _projects(account, root), "", sources.THOROUGH, skipped)


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    # Looked up by id, because on resume `path` names a new file that is not the one continued.
    home = os.path.dirname(os.path.dirname(path))
    short_id = session_id[:8] or os.path.splitext(path)[0][-8:]
    found = _sessions(account, _projects(account, root, home), short_id, sources.QUICK, [])
    named = (session for session in found if short_id and session.id.startswith(session_id))
    return next((session for session in named if session.first_request), None)


def _projects(account: str, root: str, only: str = "") -> dict[str, str]:
    """The project's folders under `tmp`, each with the folder that Gemini was started in."""
    homes = [only] if only else sources.children(os.path.join(account, "tmp"))
    registry = sources.document(os.path.join(account, "projects.json")).get("projects")
    slugs = registry if isinstance(registry, dict) else {}
    registered = {string(slug): folder for folder, slug in slugs.items()}
    is_ours = sources.project_test(root)
    if any(len(os.path.basename(home)) == 64 for home in homes):
        # Old versions recorded nothing of the folder but its hash.
        from hashlib import sha256

        for folder in filter(is_ours, (root, *slugs)):
            registered[sha256(folder.encode(errors="replace")).hexdigest()] = folder
    projects = {}
    for home in homes:
        marker = sources.glance(os.path.join(home, ".project_root"), 4096)
        folder = os.fsdecode(marker).strip() or registered.get(os.path.basename(home), "")
        if is_ours(folder):
            projects[home] = folder
    return projects


def _sessions(
    account: str, projects: dict[str, str], short_id: str, depth: Depth, skipped: list[str]
) -> Iterator[Session]:
    found: list[tuple[float, str, str, list[Record]]] = []
    for home, folder in projects.items():
        # Subagents are one level further down.
        chats = set(sources.children(os.path.join(home, "chats")))
        for path in chats:
            # Resuming an old session leaves its document beside the new log.
            if path.endswith((f"{short_id}.jsonl", f"{short_id}.json")) and f"{path}l" not in chats:
                found.append((sources.modified(path), path, folder, []))
        if not short_id or not found:
            log = os.path.join(home, _PROMPT_LOG)
            if prompts := _orphaned_prompts(log, chats):
                found.append((parse_time(prompts[-1].get("timestamp")), log, folder, prompts))
    found.sort(key=lambda entry: entry[:2], reverse=True)
    details = {path: (folder, prompts) for _, path, folder, prompts in found}

    def load(path: str) -> Session | None:
        folder, prompts = details[path]
        session = Session("gemini", account, "", folder, path)
        return _from_prompts(session, prompts) if prompts else _from_chat(session, depth)

    return sources.load_each(details, account, load, skipped)


def _orphaned_prompts(log: str, chats: set[str]) -> list[Record]:
    """The last session's prompts if its file is gone: Gemini deletes one that got no answer."""
    try:
        data = sources.last_bytes(log, sources.QUICK[0]) if os.path.isfile(log) else b""
        entries = json.loads(data) if len(data) < sources.QUICK[0] else None
    except (OSError, ValueError, RecursionError):
        return []
    prompts = [
        entry
        for entry in (items(entries) or sources.indented_records(data, 2))
        if isinstance(entry, dict) and _is_prompt(string(entry, "message"))
    ]
    session_id = string(prompts[-1], "sessionId") if prompts else ""
    if any(os.path.splitext(path)[0].endswith(session_id[:8]) for path in chats):
        return []
    return [entry for entry in prompts if session_id and entry.get("sessionId") == session_id]


def _is_prompt(text: str) -> bool:
    """A slash command is none, but a path is."""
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
    header, head, tail = (sources.first_record(path), [], []) if is_log else _document(path, depth)
    if not string(header, "sessionId"):
        raise sources.UnreadableError
    if header.get("kind") == "subagent":
        return None
    session.id, session.started = header["sessionId"], parse_time(header.get("startTime"))
    if is_log:
        return digest_file(session, depth, _replay, _skim)
    digest = Digest(session)
    _replay(digest, tail)
    session.first_request = first_request(head, _replay) or session.first_request
    return digest.close()


def _document(path: str, depth: Depth) -> tuple[Record, list[Record], list[Record]]:
    """The header, first messages and last messages of an old session: one JSON document."""
    if os.path.getsize(path) < LINE_LIMIT:
        whole = sources.document(path)
        return whole, [], [whole]
    start = sources.glance(path, depth[0])
    header = parse(start.partition(b'"messages"')[0] + b'"messages": []}')
    end = sources.last_bytes(path, depth[0] * 2)
    return header, sources.indented_records(start, 4), sources.indented_records(end, 4)


def _skim(line: bytes) -> Record | None:
    start = line[:200]
    if start.startswith(b'{"$set":{"lastUpdated"'):
        return None
    is_reply = b'"type":"gemini"' in start
    if start.startswith(b'{"id":"') and (is_reply or b'[{"functionResponse"' in start):
        wanted = is_reply and (b'"write_todos"' in line or b"Got it. Thanks" in start)
        if not wanted:
            # A rewind may name it, and must know that the prompt before it was answered.
            message_id = start.split(b'"', 4)[3].decode(errors="replace")
            return {"id": message_id, "type": "gemini" if is_reply else "tool"}
    return parse(line)


class _History:
    """The messages as the user lived them, which outlast those that the model is still sent."""

    def __init__(self, whole: bool) -> None:
        self.messages: dict[str, Record] = {}
        self._whole = whole
        # Compression repeats the recent messages under new ids.
        self._originals: dict[str, str] = {}
        self._added: list[str] = []

    def apply(self, record: Record) -> None:
        listed = field(record.get("$set", record), "messages")
        if isinstance(listed, list):
            ids = {string(message, "id") for message in listed}
            for message in listed:
                self._add(message)
            self._remove(self.messages.keys() - ids)
        elif target := string(record, "$rewindTo"):
            self._rewind(self._originals.get(target, target))
        elif patch := record.get("$patch"):
            for update in (patch, *items(patch, "updates")):
                # Other updates only restate a message, or mask its output to save tokens.
                message = self.messages.get(string(update, "id"), {})
                if message.get("type") == "gemini" and message.get("content") == "":
                    message["content"] = field(update, "content") or ""
            self._remove({string(removed) for removed in items(patch, "removeIds")})
        else:
            self._add(record)

    def _add(self, message: object) -> None:
        key = string(message, "id")
        if key and isinstance(message, dict) and key not in self._originals:
            if key not in self.messages:
                self._added.append(key)
            self.messages[key] = message

    def _rewind(self, target: str) -> None:
        ids = list(self.messages)
        if target in self.messages:
            self._drop(ids[ids.index(target) :])
        elif not self._whole:
            self.messages.clear()

    def _drop(self, ids: list[str]) -> None:
        kinds = [self.messages[key].get("type") for key in ids]
        # Gemini takes back a prompt whose first request failed. The user still meant it.
        if kinds[-1:] != ["user"] or "gemini" in kinds:
            for key in ids:
                del self.messages[key]

    def _remove(self, removed: set[str]) -> None:
        added = [key for key in self._added if key in self.messages]
        self._added = []
        marks = [key for key in added if _is_acknowledgement(self.messages[key])]
        if marks:
            self._merge_copies(added[added.index(marks[-1]) + 1 :], removed)
        else:
            # Only a removal at the end takes anything back. Others trim the model's context.
            taken_back = []
            for key, message in reversed(self.messages.items()):
                if message.get("type") in _TALK:
                    if key not in removed:
                        break
                    taken_back.append(key)
            self._drop(taken_back[::-1])

    def _merge_copies(self, copies: list[str], removed: set[str]) -> None:
        originals: dict[tuple[str, str], list[str]] = {}
        for key, message in self.messages.items():
            if key in removed:
                originals.setdefault(_likeness(message), []).append(key)
        for key in reversed(copies):
            if key not in removed and (same := originals.get(_likeness(self.messages[key]))):
                self._originals[key] = same.pop()
                del self.messages[key]


def _likeness(message: Record) -> tuple[str, str]:
    return string(message, "type"), prose(message.get("content")).strip()


def _is_acknowledgement(message: Record) -> bool:
    return _likeness(message) == ("gemini", _ACKNOWLEDGEMENT)


def _replay(digest: Digest, records: list[Record]) -> None:
    history = _History(whole=bool(records) and "sessionId" in records[0])
    for record in records:
        history.apply(record)
    messages = list(history.messages.values())
    for message, following in zip(messages, [*messages[1:], {}], strict=False):
        kind, text = _likeness(message)
        if kind == "user" and (_is_acknowledgement(following) or text[:16] == "<state_snapshot>"):
            digest.summary(text.replace("<state_snapshot>", "").replace("</state_snapshot>", ""))
        elif kind == "user":
            digest.at(message.get("timestamp"))
            digest.user(_typed_text(prose(message.get("displayContent")) or text))
        elif kind == "gemini" and "content" in message and text != _ACKNOWLEDGEMENT:
            digest.at(message.get("timestamp"))
            _reply(digest, message, text)
        elif kind == "error" and text.startswith("[API Error: "):
            digest.at(message.get("timestamp"))
            # What follows the bracket is advice about Gemini's own commands.
            digest.failed(text.removeprefix("[API Error: ").partition("]\n")[0].removesuffix("]"))
        elif kind == "info" and text == "Request cancelled." and digest.session.ending != LIMIT:
            digest.working()


def _typed_text(text: str) -> str:
    text = without_blocks(text, "session_context", "hook_context").partition(_INLINED_FILES)[0]
    return "" if text.startswith(_INJECTED) or text == "Please continue." else text


def _reply(digest: Digest, message: Record, text: str) -> None:
    digest.agent(text)
    digest.model(string(message, "model"))
    digest.tokens(*(integer(message, "tokens", key) for key in ("input", "output", "cached")))
    calls = items(message, "toolCalls")
    for call in calls:
        name, succeeded = field(call, "name"), field(call, "status") == "success"
        if name == "run_shell_command":
            _command(digest, call)
        elif succeeded and name in ("write_file", "replace"):
            path = string(call, "resultDisplay", "filePath") or string(call, "args", "file_path")
            digest.edited(path)
        elif succeeded and name == "write_todos":
            digest.todos(items(call, "args", "todos"), "description")
    if calls or not text or any(field(part, "functionCall") for part in items(message, "content")):
        digest.working()
    else:
        digest.finished()


def _command(digest: Digest, call: object) -> None:
    digest.command_call("", string(call, "args", "command"))
    responses = [field(part, "functionResponse") for part in items(call, "result")]
    # After a patch, each call of a batch holds the results of all.
    own = [response for response in responses if field(response, "id") == field(call, "id")]
    response = field(next(iter(own or responses), None), "response")
    output = (string(response, "output") or string(response, "error")).strip()
    output = output.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    footer: dict[str, str] = {}
    while True:
        rest, _, line = output.rpartition("\n")
        name, _, value = line.partition(": ")
        if name not in _SHELL_FOOTER or name in footer:
            break
        footer[name], output = value, rest
    if output.startswith("Command: "):
        # Old versions echo the command and its folder first.
        output = output.partition("\nOutput: ")[2] or output
    output = output.removeprefix("Output: ").removesuffix("\nError: (none)")
    failed = field(call, "status") == "error" or footer.get("Signal", "(none)") != "(none)"
    stated = footer.get("Exit Code", "")
    code = 0 if field(call, "status") == "success" and not failed else None
    if stated.removeprefix("-").isdecimal() and len(stated) < 12:
        code = int(stated)
    digest.result("", failed, code, output)
