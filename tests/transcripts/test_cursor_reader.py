import pytest
from recordings import (
    CONVERSATION,
    REQUEST,
    TODOS,
    Account,
    append,
    check_damage_is_survived,
    check_only_this_project,
    check_unreadable_is_named,
)

from baker.transcripts.session import FINISHED, INTERRUPTED, LIMIT


@pytest.fixture
def account(tmp_path):
    return Account(tmp_path, "cursor", "documented")


@pytest.fixture
def log(account):
    return account.file("chat-1.jsonl")


def test_documented_format(account, log):
    session = account.session()
    assert (session.id, session.first_request) == ("chat-1", REQUEST)
    assert session.messages == [*CONVERSATION[:2], *CONVERSATION[3:5]]
    assert (session.todos, session.files) == (TODOS, ["test_billing.py", "billing.py"])
    assert session.commands == [("python3 -m unittest", None, "")]
    assert (session.ending, session.ending_detail) == (LIMIT, "Usage limit reached")
    assert session.updated == log.stat().st_mtime
    assert vars(account.read("chat-1", log)) == vars(account.read("chat-1")) == vars(session)


@pytest.mark.parametrize(
    ("status", "ending"), [("success", FINISHED), ("error", INTERRUPTED), ("aborted", INTERRUPTED)]
)
def test_endings(account, log, status, ending):
    append(log, {"type": "turn_ended", "status": status})
    assert account.session().ending == ending


def test_a_slug_is_enough(account, log):
    account.file(".workspace-trusted").unlink()
    assert account.session().first_request == REQUEST
    assert account.read("chat-1", log).first_request == REQUEST


def test_a_subagent_is_never_the_session(account, log):
    child = log.parent / "subagents/child.jsonl"
    child.parent.mkdir()
    child.write_text(log.read_text())
    assert account.session().id == "chat-1"
    assert account.read("child", child) is None


def test_damage_is_survived(account, log):
    check_damage_is_survived(account, log)


def test_unreadable_is_named(account, log):
    check_unreadable_is_named(account, log)


def test_only_this_project(tmp_path):
    check_only_this_project(tmp_path, "cursor", "documented")
