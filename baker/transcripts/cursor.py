"""Cursor: `projects/<slug>/agent-transcripts/<id>/<id>.jsonl`, with no results, times or tokens.

Written from published descriptions of the format, and not run against the client.
"""

from __future__ import annotations

import os
import re

from baker.transcripts import sources
from baker.transcripts.digest import Digest, digest_file
from baker.transcripts.jsonl import parse
from baker.transcripts.session import Session, belongs_to
from baker.transcripts.sources import field, items, prose, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from baker.transcripts.sources import Depth, Record

_TRANSCRIPTS = "agent-transcripts"


def find(account: str, root: str, skipped: list[str]) -> Iterator[Session]:
    folders, is_ours = {}, sources.project_test(root)
    for project in sources.children(os.path.join(account, "projects")):
        folder = _workspace(project)
        if is_ours(folder):
            folders.update(dict.fromkeys(_transcripts(project), folder))
        elif not folder and _is_named_for(project, root) and _transcripts(project):
            skipped.append(f"{project}: does not record which folder it is for")
    return sources.load_each(
        sources.newest_first(folders),
        account,
        lambda path: _load(account, folders[path], path, sources.THOROUGH),
        skipped,
    )


def read(account: str, root: str, session_id: str, path: str) -> Session | None:
    folders = {}
    for project in sources.children(os.path.join(account, "projects")):
        if path and not path.startswith(project + os.sep):
            continue
        # Without a recorded folder, the hook that fired in this project vouches for the slug.
        folder = _workspace(project) or (root if _is_named_for(project, root) else "")
        if belongs_to(folder, root):
            folders.update(dict.fromkeys(_transcripts(project), folder))
    return sources.load_first(
        (found for found in folders if found == path or _session_id(found) == session_id),
        account,
        lambda path: _load(account, folders[path], path, sources.QUICK),
    )


def _workspace(project: str) -> str:
    return string(sources.document(os.path.join(project, ".workspace-trusted")), "workspacePath")


def _is_named_for(project: str, root: str) -> bool:
    word = "[A-Za-z0-9]+"
    return re.findall(word, os.path.basename(project)) == re.findall(word, root)


def _transcripts(project: str) -> list[str]:
    """Subagents are in a folder further down. Old versions wrote `<id>.txt`."""
    return [
        os.path.join(path, f"{os.path.basename(path)}.jsonl") if os.path.isdir(path) else path
        for path in sources.children(os.path.join(project, _TRANSCRIPTS))
        if path.endswith((".jsonl", ".txt")) or os.path.isdir(path)
    ]


def _session_id(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _load(account: str, folder: str, path: str, depth: Depth) -> Session:
    session = Session("cursor", account, _session_id(path), folder, path)
    session.updated = sources.modified(path)
    digest_file(session, depth, _replay, _skim)
    if not session.messages and not sources.first_record(path).keys() & {"role", "type"}:
        raise sources.UnreadableError
    return session


def _skim(line: bytes) -> Record | None:
    return parse(line) if line.startswith(b'{"role":"user"') or b'"TodoWrite"' in line else None


def _replay(digest: Digest, records: list[Record]) -> None:
    todos: dict[str, Record] = {}
    for record in records:
        content = field(record, "message", "content")
        if record.get("role") == "user":
            digest.user(_typed_text(prose(content)))
        elif record.get("role") == "assistant":
            # The mark stands where the model's reasoning was.
            digest.agent(prose(content).replace("[REDACTED]", ""))
            calls = [block for block in items(content) if field(block, "type") == "tool_use"]
            for call in calls:
                _tool(digest, string(call, "name"), field(call, "input"), todos)
            (digest.working if calls else digest.finished)()
        elif record.get("type") == "turn_ended" and record.get("status") == "success":
            digest.finished()
        elif record.get("type") == "turn_ended":
            digest.failed(string(record, "error"))
    digest.todos(todos.values(), "content")


def _typed_text(text: str) -> str:
    _, opening, rest = text.partition("<user_query>")
    if opening:
        return rest.rpartition("</user_query>")[0] or rest
    return "" if text.lstrip().startswith("<") else text


def _tool(digest: Digest, name: str, arguments: object, todos: dict[str, Record]) -> None:
    if name == "Shell":
        digest.command_call("", string(arguments, "command"))
    elif name in ("Write", "StrReplace", "Edit", "Delete"):
        digest.edited(string(arguments, "path") or string(arguments, "file_path"))
    elif name == "ApplyPatch":
        for path in re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)", string(arguments)):
            digest.edited(path)
    elif name == "TodoWrite":
        if not field(arguments, "merge"):
            todos.clear()
        for todo in items(arguments, "todos"):
            if isinstance(todo, dict):
                todos.setdefault(string(todo, "id") or string(todo, "content"), {}).update(todo)
