"""An error is a limit or it is not, whichever reader or hook meets it."""

import claude_writer
import codex_writer
import pytest
from recordings import Account, append

from baker.transcripts import read_event

BUSY = "API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited"
LIMITS = [
    "Credit balance is too low",
    'API Error: 429 {"type":"error"}',
    "Request failed (429)",
    "You've hit your weekly limit",
    "You exceeded your quota of 500 requests a day",
    "RESOURCE_EXHAUSTED",
]
OTHER_ERRORS = [
    'API Error: 500 {"type":"api_error","request_id":"req_011429abc"}',
    "unexpected status 500, request id: 429",
    "The server failed; request id 7f3a-429-9c1d",
    "Error: 503 the quota service is down",
    "EDQUOT: Disk quota exceeded",
    "connect ECONNREFUSED 127.0.0.1:429",
    BUSY,
]


def claude_session(tmp_path, message, **fields):
    account = claude_writer.Account(tmp_path / "account", tmp_path.resolve() / "app")
    return account.session(claude_writer.user("go"), claude_writer.error(message, **fields))


def in_claudes_transcript(tmp_path, message):
    return claude_session(tmp_path, message, error="unknown").ending


def in_codexs_transcript(tmp_path, message, info="other"):
    account = codex_writer.Account(tmp_path / "account", tmp_path.resolve() / "app")
    error = {"message": message, "codex_error_info": info}
    failure = codex_writer.event("task_complete", error=error)
    return account.session(codex_writer.user("go"), failure).ending


def in_copilots_transcript(tmp_path, message, **fields):
    account = Account(tmp_path, "copilot", "task")
    error = {"type": "session.error", "data": {"message": message, **fields}}
    append(account.file("events.jsonl"), error)
    return account.session().ending


def in_a_hook(tmp_path, message, kind="unknown"):
    payload = {"hook_event_name": "StopFailure", "error": kind, "last_assistant_message": message}
    return read_event(payload).ending


@pytest.mark.parametrize(
    "ending_of", [in_claudes_transcript, in_codexs_transcript, in_copilots_transcript, in_a_hook]
)
@pytest.mark.parametrize("message", LIMITS + OTHER_ERRORS)
def test_words_decide_where_nothing_else_is_recorded(tmp_path, ending_of, message):
    assert ending_of(tmp_path, message) == ("limit" if message in LIMITS else "interrupted")


@pytest.mark.parametrize(
    ("message", "fields", "ending"),
    [
        ("No.", {"error": "rate_limit"}, "limit"),
        ("No.", {"apiErrorStatus": 429}, "limit"),
        ("No.", {"error": "billing_error", "apiErrorStatus": 400}, "limit"),
        ("The rate limit service failed", {"apiErrorStatus": 500}, "interrupted"),
        (BUSY, {"error": "rate_limit", "apiErrorStatus": 429}, "interrupted"),
    ],
)
def test_structured_fields_come_before_words(tmp_path, message, fields, ending):
    assert claude_session(tmp_path, message, **fields).ending == ending


def test_the_other_readers_and_hooks_pass_their_fields_on(tmp_path):
    words, info = "The rate limit service failed", {"failed": {"http_status_code": 502}}
    assert in_codexs_transcript(tmp_path, words, info) == "interrupted"
    assert in_copilots_transcript(tmp_path, words, statusCode=502) == "interrupted"
    assert in_a_hook(tmp_path, "No.", "rate_limit") == "limit"
    assert in_a_hook(tmp_path, BUSY, "rate_limit") == "interrupted"
