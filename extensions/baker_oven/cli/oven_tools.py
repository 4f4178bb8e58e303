"""An MCP server over stdio. Agents start these outside their sandbox, so it can commit for them."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from baker.api import BakerError, __version__
from baker_oven import states
from baker_oven.branches.worktree import Worktree
from baker_oven.client.api import Api
from baker_oven.client.thread import discussion
from baker_oven.conductor.jobs import MARKER, Job

_PROTOCOL = "2025-06-18"
_NOT_JSON, _NO_REQUEST, _NO_METHOD, _BAD_PARAMETERS = -32700, -32600, -32601, -32602
# Each tool's purpose, and its arguments, which are all text and all needed.
_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "ticket_show": ("Read your ticket and its comments.", {}),
    "commit": (
        "Commit all your changes. This also concludes a merge.",
        {"message": "The commit message"},
    ),
    "ticket_comment": (
        "Comment on your ticket.",
        {"kind": "comment, plan, handoff, summary or review", "text": "Markdown"},
    ),
    "ticket_move": (
        "Move your ticket. This ends your run, so do it last.",
        {"state": ", ".join(states.TICKET)},
    ),
    "ticket_freeze": ("Ask a person. This ends your run.", {"question": "What you need to know"}),
    "ticket_new": ("File a child of your ticket.", {"title": "One line", "body": "Markdown"}),
    "run_cancel": ("Give up. The ticket is frozen until a person has read why.", {"reason": "Why"}),
}


def tools(arguments: Namespace) -> int:
    if not all(map(os.environ.get, ("BAKER_TOKEN", "BAKER_TICKET", MARKER))):
        raise BakerError("only an agent that the conductor started can use these tools")
    for line in filter(bytes.strip, sys.stdin.buffer):
        if answer := _reply_to(line):
            print(json.dumps({"jsonrpc": "2.0", **answer}), flush=True)
    return 0


def _reply_to(line: bytes) -> dict[str, Any] | None:
    """None for a notification or a response."""
    try:
        message = json.loads(line)
    except (RecursionError, ValueError):
        return {"id": None, **_error(_NOT_JSON, "That is no JSON.")}
    if not isinstance(message, dict):
        return {"id": None, **_error(_NO_REQUEST, "That is no request.")}
    if "id" not in message or "result" in message or "error" in message:
        return None
    if not isinstance(message.get("method"), str):
        return {"id": message["id"], **_error(_NO_REQUEST, "A request names a method.")}
    if not isinstance(given := message.get("params") or {}, dict):
        return {"id": message["id"], **_error(_BAD_PARAMETERS, "`params` must be an object.")}
    return {"id": message["id"], **_answer(message["method"], given)}


def _error(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def _answer(method: str, given: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"name": "oven", "version": __version__}
        capabilities: dict[str, Any] = {"tools": {}}
        return {
            "result": {
                "protocolVersion": _PROTOCOL,
                "capabilities": capabilities,
                "serverInfo": about,
            }
        }
    if method == "tools/list":
        return {"result": {"tools": list(map(_described, _TOOLS))}}
    if method == "tools/call":
        name, arguments = given.get("name"), given.get("arguments") or {}
        if not isinstance(name, str) or name not in _TOOLS:
            return _error(_BAD_PARAMETERS, f"Unknown tool. There are: {', '.join(_TOOLS)}.")
        if not isinstance(arguments, dict):
            return _error(_BAD_PARAMETERS, "`arguments` must be an object.")
        try:
            text, has_failed = _call(name, arguments), False
        except (BakerError, OSError, ValueError) as error:
            text, has_failed = str(error), True
        return {"result": {"content": [{"type": "text", "text": text}], "isError": has_failed}}
    return {"result": {}} if method == "ping" else _error(_NO_METHOD, "There is no such method.")


def _described(name: str) -> dict[str, Any]:
    purpose, arguments = _TOOLS[name]
    properties = {key: {"type": "string", "description": text} for key, text in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": purpose, "inputSchema": schema}


def _call(name: str, given: dict[str, Any]) -> str:
    if missing := [key for key in _TOOLS[name][1] if not isinstance(given.get(key), str)]:
        raise BakerError(f"this needs {' and '.join(missing)}, as text")
    api, key = Api.connect(), os.environ["BAKER_TICKET"]
    # This also shows that the run is still live.
    ticket = api.get("tickets", key)
    if name == "ticket_show":
        title = f"# {key}: {ticket['title']} ({ticket['state']})"
        return "\n\n".join([title, ticket["body"], discussion(api, key)])
    if name == "commit":
        return _commit(ticket["branch"], given["message"])
    if name == "ticket_new":
        fields = {"project": ticket["project"], "title": given["title"], "body": given["body"]}
        return f"Filed {api.create('tickets', **fields)['key']}."
    if name == "ticket_comment":
        api.create("comments", ticket=key, kind=given["kind"], body=given["text"])
        return "Posted."
    if name == "ticket_move":
        api.change("tickets", key, state=given["state"])
    elif name == "ticket_freeze":
        api.change("tickets", key, frozen=True, frozen_reason=given["question"])
    else:
        api.act(key, "cancel-runs", reason=given["reason"])
    return "Done. Your run has ended: stop now."


def _commit(branch: str, message: str) -> str:
    path = Path(Job(Path(os.environ[MARKER])).notes()["worktree"])
    worktree = Worktree(path, path)
    if worktree.branch() != branch:
        raise BakerError(f"the worktree is not on {branch}")
    return worktree.commit_work(message)
