"""Codex's todo list: the arguments of `update_plan`, as JSON or inside a JavaScript program."""

from __future__ import annotations

import re

from baker.json_fields import parse, string
from baker.transcripts.session import todo_list

# A JavaScript string, comment, word or bracket, or a colon.
_TOKEN = r"""(?s)(["'`])(?:\\.|(?!\1).)*+\1?|//[^\n]*|/\*.*?(?:\*/|$)|\w+|[][{}:(]"""
_LONGEST_SCRIPT = 64 * 1024


def listed_plan(plan: object) -> list[tuple[str, str]] | None:
    return todo_list(plan, "step") if isinstance(plan, list) else None


def scripted_plan(script: str) -> list[tuple[str, str]] | None:
    """The last literal list of steps in a program that calls `update_plan`."""
    plan: list[dict[str, str]] | None = None
    steps: list[dict[str, str]] = []
    item: dict[str, str] = {}
    called, key, previous = False, "", ""
    for match in re.finditer(_TOKEN, script[:_LONGEST_SCRIPT]):
        token = match[0]
        if token.startswith("/"):
            continue
        if token == "(":
            called = called or previous == "update_plan"
        elif token == ":":
            key = previous.strip("\"'")
        elif token == "{":
            item = {}
        elif token == "}":
            if "step" in item:
                steps.append(item)
            item = {}
        elif token == "]" and (steps or (previous == "[" and key == "plan")):
            plan, steps = steps, []
        elif match[1] and previous == ":":
            item[key] = _string_value(token)
        previous = token
    return listed_plan(plan) if called else None


def _string_value(literal: str) -> str:
    text = literal[1:-1]
    if "\\" not in text:
        return text
    as_json = {"\\'": "'", "\\`": "`", "\\$": "$", '"': '\\"', "\n": "\\n"}
    escaped = re.sub(r'\\.|["\n]', lambda match: as_json.get(match[0], match[0]), text)
    return string(parse(f'{{"text": "{escaped}"}}'), "text") or text
