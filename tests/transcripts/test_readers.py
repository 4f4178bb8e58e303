"""What holds for all the readers together."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from baker.agents import AGENTS
from baker.transcripts import READERS, read_event, reader_for
from baker.transcripts.event import Event

CHECKOUT = Path(__file__).parents[2]
PAYLOADS = [
    ("claude", {"transcript_path": "/h/.claude/projects/-app/one.jsonl"}),
    ("claude", {"transcript_path": "C:\\h\\.claude\\projects\\C--app\\one.jsonl"}),
    ("codex", {"transcript_path": "/projects/.codex/sessions/2026/12/25/rollout-one.jsonl"}),
    ("codex", {"type": "agent-turn-complete"}),
    ("gemini", {"timestamp": 1, "transcript_path": "/h/.gemini/tmp/a/chats/session-one.jsonl"}),
    ("opencode", {"agent": "opencode"}),
    ("copilot", {"timestamp": 1, "transcript_path": "/h/.copilot/session-state/a/events.jsonl"}),
    ("copilot", {"timestamp": 1, "hook_event_name": "SessionStart"}),
    ("kimi", {"client_type": "kimi_code_cli"}),
    ("cursor", {"cursor_version": "2", "transcript_path": "/projects/a/agent-transcripts/a.txt"}),
    ("grok", {"hookEventName": "stop", "workspaceRoot": "/app", "timestamp": 1}),
]


@pytest.mark.parametrize(("agent", "payload"), PAYLOADS)
def test_exactly_one_reader_recognises_a_payload(agent, payload):
    for named in ("", "claude", agent):
        event = Event(payload, named)
        assert [name for name in READERS if reader_for(name).has_sent(event)] == [agent]
        assert read_event(payload, named).agent == agent


def test_an_agent_with_no_reader_is_understood_in_the_usual_keys():
    payload = {"session_id": "s", "last_assistant_message": "Done."}
    event = read_event(payload | {"transcript_path": "/h/projects/a/chats/s.jsonl"}, "newcomer")
    assert (event.agent, event.session_id, event.reply) == ("newcomer", "s", "Done.")


@pytest.mark.parametrize(
    ("agent", "output"),
    [("cursor", {"additional_context": "Hi"}), ("copilot", {"additionalContext": "Hi"})],
)
def test_a_start_hook_answers_in_its_agents_form(agent, output):
    assert json.loads(reader_for(agent).start_output("Hi")) == output


def test_shared_modules_name_no_agent():
    package = CHECKOUT / "baker"
    paths = [*package.glob("continuity/*.py"), package / "cli/hooks.py"]
    paths += [path for path in package.glob("transcripts/[a-z]*.py") if path.stem not in READERS]
    names = rf"(?i)\b(?:{'|'.join(AGENTS)})\b"
    assert {
        path.name: found for path in paths if (found := re.findall(names, path.read_text()))
    } == {}


def test_loading_the_readers_imports_nothing_slow_and_compiles_no_pattern():
    code = (
        "import __future__, collections.abc, json, os, re, sys, time\n"
        "before = set(sys.modules); re._compile = None\n"
        f"from baker.transcripts import {', '.join(READERS)}\n"
        "print([name for name in set(sys.modules) - before if not name.startswith('baker')])"
    )
    command = [sys.executable, "-S", "-B", "-c", code]
    assert subprocess.check_output(command, cwd=CHECKOUT, text=True) == "[]\n"
