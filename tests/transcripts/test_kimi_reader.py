import json

import pytest
from recordings import (
    CONVERSATION,
    FOLLOW_UP,
    REQUEST,
    TODOS,
    Account,
    append,
    assert_failing_test,
    check_damage_is_survived,
    check_only_this_project,
    check_unreadable_is_named,
    said,
)

from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT

ID = "session_c76f645b-ea09-4acd-9c75-5796c9c3d156"


@pytest.fixture
def account(tmp_path):
    return Account(tmp_path, "kimi", "task")


@pytest.fixture
def log(account):
    return account.file("wire.jsonl")


def prompt(text, record="turn.prompt", **origin):
    content = [{"type": "text", "text": text}]
    return {"type": record, "input": content, "origin": {"kind": "user", **origin}}


def test_sample(account):
    session = account.session()
    assert (session.id, session.model, session.todos) == (ID, "stub-1", TODOS)
    assert (session.started, session.updated) == (1798220542.848, 1798220552.838)
    assert (session.first_request, session.messages) == (REQUEST, CONVERSATION)
    assert session.files == ["test_billing.py", "billing.py"]
    assert session.tokens == {"input": 6000, "output": 200, "cached": 0}
    assert (session.ending, session.ending_detail) == (
        LIMIT,
        "429 You exceeded your current quota.",
    )
    assert_failing_test(session)
    assert vars(account.read(ID)) == vars(session)
    assert account.read(ID[:-1]) is None


def test_undo_takes_a_turn_with_what_was_typed_during_it(account, log):
    append(log, prompt("And hurry", "turn.steer", inTurn=True))
    assert said(account.session())[-1] == "And hurry"
    append(log, {"type": "context.undo", "count": 1})
    session = account.session()
    assert (session.messages, session.commands, session.ending) == (CONVERSATION[:3], [], FINISHED)


def test_compaction_skills_and_injections(account, log):
    append(
        log,
        {"type": "context.apply_compaction", "summary": "Half done.", "compactedCount": 9},
        prompt("A reminder", kind="injection"),
        prompt("Steps", kind="skill_activation", trigger="user-slash", skillName="review"),
        {"type": "turn.ended", "reason": "cancelled"},
    )
    session = account.session()
    assert said(session) == [REQUEST, FOLLOW_UP, "/skill:review"]
    assert (session.summary, session.ending) == ("Half done.", INTERRUPTED)


def test_waiting_to_retry_is_a_limit(account, log):
    retry = {"type": "turn.step.retrying", "statusCode": 429, "delayMs": 60_000}
    append(log, prompt("Again"), {**retry, "time": 1798221000000})
    session = account.session()
    assert (session.ending, session.resets_at) == (LIMIT, 1798221060)


def test_a_long_turn_does_not_hide_its_prompt(account, log):
    filler = [{"type": "agent.message.appended", "text": "x" * 9000}]
    append(log, *filler * 1000, prompt("Last"), *filler * 200)
    for session in (account.session(), account.read(ID)):
        assert (session.first_request, said(session)) == (REQUEST, ["Last"])


def test_a_handoff_looks_further_for_the_last_prompt(account, log):
    append(log, *[{"type": "agent.message.appended", "text": "x" * 9000}] * 1200)
    assert said(account.session()) == [REQUEST, FOLLOW_UP]


def test_child_and_deleted_sessions_are_left_out(account):
    state = account.file("state.json")
    state.write_text(json.dumps({"custom": {"child_session_kind": "child"}}))
    assert account.sessions() == []
    state.unlink()
    assert account.session().id == ID
    append(account.file("session_index.jsonl"), {"sessionId": ID, "deleted": True})
    assert (account.sessions(), account.skipped) == ([], [])


@pytest.mark.parametrize("folder", ["{root}/stolen", "{account}/../my-app/stolen", "{account}/\0"])
def test_the_index_cannot_lead_out_of_the_account(account, log, folder):
    log.parents[2].rename(account.root / "stolen")
    folder = folder.format(root=account.root, account=account.path)
    entry = {"sessionId": ID, "sessionDir": folder, "workDir": str(account.root)}
    append(account.file("session_index.jsonl"), entry)
    assert account.sessions() == []
    assert "is not inside" in account.skipped[0]
    assert account.read(ID) is None


def test_an_unreadable_index_is_named(account):
    check_unreadable_is_named(account, account.file("session_index.jsonl"))


def test_damage_is_survived(account, log):
    check_damage_is_survived(account, log)


def test_unreadable_is_named(account, log):
    check_unreadable_is_named(account, log)


def test_only_this_project(tmp_path):
    check_only_this_project(tmp_path, "kimi", "task")
