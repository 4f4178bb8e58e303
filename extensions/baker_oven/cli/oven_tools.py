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
        try:
            message = json.loads(line)
            if "id" not in message or "method" not in message:
                continue
            answer = {
                "id": message["id"],
                **_answer(message["method"], message.get("params") or {}),
            }
        except (AttributeError, RecursionError, TypeError, ValueError):
            answer = {"id": None, "error": {"code": -32700, "message": "That is no request."}}
        print(json.dumps({"jsonrpc": "2.0", **answer}), flush=True)
    return 0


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
        try:
            text, has_failed = _call(given.get("name", ""), given.get("arguments") or {}), False
        except BakerError as error:
            text, has_failed = str(error), True
        return {"result": {"content": [{"type": "text", "text": text}], "isError": has_failed}}
    unknown = {"code": -32601, "message": "There is no such method."}
    return {"result": {}} if method == "ping" else {"error": unknown}


def _described(name: str) -> dict[str, Any]:
    purpose, arguments = _TOOLS[name]
    properties = {key: {"type": "string", "description": text} for key, text in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": purpose, "inputSchema": schema}


def _call(name: str, given: dict[str, Any]) -> str:
    if name not in _TOOLS:
        raise BakerError("there is no such tool")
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
