"""Payloads and transcripts of clients that run hooks written for another."""

from cut_off import REQUEST, checkpoint, hook_errors, saved
from helpers import Folder
from written import dump


def test_vs_codes_copilot_finishes_a_turn_with_no_reason(ready, home):
    storage = Folder(home / ".config/Code/User/workspaceStorage/0a1b")
    events = [
        {"type": "session.start", "data": {"sessionId": "chat"}},
        {"type": "user.message", "data": {"content": REQUEST}},
        {"type": "assistant.message", "data": {"content": "Done."}},
    ]
    name = "GitHub.copilot-chat/transcripts/chat.jsonl"
    storage.write({name: "".join(map(dump, events))})
    storage.write({"workspace.json": {"folder": ready.root.as_uri()}})
    assert REQUEST in ready.baker("handoff")

    stop = {"hook_event_name": "Stop", "session_id": "chat", "transcript_path": str(storage / name)}
    checkpoint(ready, stop, "--agent", "claude")

    session = saved(ready)[-1]["session"]
    assert (session["agent"], session["ending"]) == ("copilot", "finished")
    assert hook_errors(home) == ""


def test_groks_events_have_names_of_their_own(ready):
    def ending_after(name, **fields):
        payload = {"hookEventName": name, "sessionId": "chat", "workspaceRoot": str(ready.root)}
        checkpoint(ready, payload | fields)
        return saved(ready)[-1]["session"]["ending"]

    assert ending_after("user_prompt_submit", prompt=REQUEST) == "interrupted"
    assert ending_after("stop") == "finished"
    assert ending_after("stop_failure", error="rate_limit") == "limit"
