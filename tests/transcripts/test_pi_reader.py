import pytest
from recordings import (
    CONVERSATION,
    FOLLOW_UP,
    REQUEST,
    Account,
    append,
    assert_failing_test,
    check_damage_is_survived,
    check_only_this_project,
    check_unreadable_is_named,
    said,
)

from baker.transcripts.session import AGENT, FINISHED, INTERRUPTED, LIMIT


@pytest.fixture
def account(tmp_path):
    return Account(tmp_path, "pi", "task")


@pytest.fixture
def log(account):
    return account.file("*.jsonl")


def entry(key, parent, role, text, **more):
    message = {"role": role, "content": [{"type": "text", "text": text}], **more}
    time = "2026-12-25T18:00:00.000Z"
    return {"type": "message", "id": key, "parentId": parent, "timestamp": time, "message": message}


def test_sample(account, log):
    session = account.session()
    assert (session.id, session.model) == ("01a2ae4b-d24c-774d-afbb-31fbc620c8b6", "stub-1")
    assert (session.started, session.updated) == (1798220534.36, 1798220541.746)
    assert session.first_request == REQUEST
    assert session.messages[1:] == [(AGENT, "I'll write a test first."), *CONVERSATION[2:]]
    assert session.files == ["test_billing.py", "billing.py"]
    assert session.tokens == {"input": 4800, "output": 160, "cached": 0}
    assert session.ending == LIMIT
    assert "You exceeded your current quota." in session.ending_detail
    assert_failing_test(session)
    assert vars(account.read(session.id, log)) == vars(account.read(session.id)) == vars(session)


def test_an_abandoned_branch_is_dropped(account, log):
    append(log, entry("u", "7a7cba34", "user", "No, stop"))
    append(log, entry("a", "u", "assistant", "Stopped.", stopReason="stop"))
    session = account.session()
    assert (said(session), session.commands) == ([REQUEST, "No, stop"], [])
    assert (session.files, session.ending) == (["test_billing.py"], FINISHED)


def test_a_lost_parent_does_not_lose_the_conversation(account, log):
    append(log, entry("u", "damaged", "user", "Go on"))
    assert said(account.session()) == [REQUEST, FOLLOW_UP, "Go on"]


def test_compaction_and_inlined_text(account, log):
    append(
        log,
        {"type": "compaction", "id": "c", "parentId": "29a67a20", "summary": "Half done."},
        entry("a", "c", "user", '<file name="/a.py">\nx = 1\n</file>\nExplain'),
        entry("b", "a", "user", '<skill name="review" location="/s">\nSteps\n</skill>\n\nall'),
        entry("d", "b", "assistant", "", stopReason="aborted"),
    )
    session = account.session()
    assert said(session) == [REQUEST, FOLLOW_UP, "Explain", "/skill:review all"]
    assert (session.summary, session.ending) == ("Half done.", INTERRUPTED)


def test_a_stated_wait(account, log):
    error = "You have hit your usage limit. Try again in ~42 min."
    append(log, entry("a", "29a67a20", "assistant", "", stopReason="error", errorMessage=error))
    session = account.session()
    assert session.resets_at == session.updated + 42 * 60


def test_a_long_turn_does_not_hide_its_prompt(account, log):
    append(log, *(entry(f"a{n}", f"a{n - 1}", "toolResult", "x" * 9000) for n in range(1000)))
    append(log, entry("dead", "a999", "user", "Abandoned"), entry("b0", "a999", "user", "Last"))
    append(log, *(entry(f"b{n + 1}", f"b{n}", "toolResult", "x" * 9000) for n in range(200)))
    for session in (account.session(), account.read("", log)):
        assert (session.first_request, said(session)) == (REQUEST, ["Last"])


def test_a_moved_session_folder(account, log, tmp_path, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(log.parent.rename(tmp_path / "moved")))
    assert account.sessions() == []
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(account.path))
    assert account.session().first_request == REQUEST


def test_damage_is_survived(account, log):
    check_damage_is_survived(account, log)


def test_unreadable_is_named(account, log):
    check_unreadable_is_named(account, log)


def test_only_this_project(tmp_path):
    check_only_this_project(tmp_path, "pi", "task")
