import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from baker.transcripts import find_sessions, read_session

FIXTURES = Path(__file__).parent / "fixtures/claude"
REQUEST = "Make the invoice job skip tenants on a free plan. Do not touch LegacyBillingService."
CORRECTION = "Good. Now add the tests; a tenant with no plan counts as free."
QUESTION = "billable() now skips free-plan tenants. Shall I write the tests next?"
TODOS = [
    ("completed", "Filter free-plan tenants in billable()"),
    ("in_progress", "Write tests for the filter"),
    ("pending", "Document the rule in README"),
]
NOON = 1798200000


def dump(record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def said(session, speaker="user"):
    return [text for who, text in session.messages if who == speaker]


def wrongly_typed(value):
    """Copies of a record, each with one field at any depth replaced."""
    for key in value if isinstance(value, dict) else range(len(value)):
        inner = wrongly_typed(value[key]) if isinstance(value[key], dict | list) else ()
        for replacement in (None, 7, "x", [[]], {"x": {}}, *inner):
            changed = value.copy()
            changed[key] = replacement
            yield changed


def assert_well_typed(session):
    texts = [session.id, session.model, session.first_request, session.ending_detail]
    texts += [text for pair in session.messages + session.todos for text in pair]
    texts += [*session.files, session.summary]
    for command, code, output in session.commands:
        texts += [command, output]
        assert code is None or type(code) is int
    assert all(isinstance(text, str) for text in texts)
    assert all(type(count) is int for count in session.tokens.values())


def slug(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def reply(block, stop, model="claude", **fields):
    message = {"role": "assistant", "model": model, "content": [block], "stop_reason": stop}
    return {"message": message, "type": "assistant", **fields}


def agent(text, stop="end_turn", **fields):
    return reply({"type": "text", "text": text}, stop, **fields)


def error(text, **fields):
    return agent(text, "stop_sequence", model="<synthetic>", isApiErrorMessage=True, **fields)


def call(call_id, name, arguments, **fields):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return reply(block, "tool_use", **fields)


def result(call_id, content="", failed=False, **fields):
    block = {"tool_use_id": call_id, "type": "tool_result", "content": content, "is_error": failed}
    return user([block], **fields)


def shell(command, code, output):
    content = f"Exit code {code}\n{output}" if code else output
    return [call(command, "Bash", {"command": command}), result(command, content, code != 0)]


def edit(path, failed=False):
    details = "Error" if failed else {"filePath": path}
    return [
        call(path, "Edit", {"file_path": path}),
        result(path, "", failed, toolUseResult=details),
    ]


def queued(prompt, kind="human"):
    attachment = {"type": "queued_command", "prompt": prompt, "origin": {"kind": kind}}
    return {"attachment": attachment, "type": "attachment"}


def compaction(summary):
    text = f"This session is being continued.\n\nSummary:\n{summary}\n\n"
    text += "Continue the conversation from where it stopped."
    boundary = {"parentUuid": None, "type": "system", "subtype": "compact_boundary"}
    return [boundary, user(text, isCompactSummary=True)]


def reading(megabytes):
    pair = [call("read", "Read", {}), result("read", "x" * 20_000)]
    return pair * (50 * megabytes)


class Account:
    def __init__(self, base):
        self.folder, self.root = base / "account", base / "my-app"
        self.folder.mkdir()
        self.root.mkdir()
        self.skipped = []

    def find(self):
        self.skipped = []
        return list(find_sessions("claude", str(self.folder), str(self.root), self.skipped))

    def read(self, session_id, path=""):
        return read_session("claude", str(self.folder), str(self.root), session_id, str(path))

    def session(self, *records):
        """The session in these records, which a hook and a handoff must read alike."""
        path = self.write(*records)
        [session] = self.find()
        assert vars(self.read("one", path)) == vars(session)
        assert self.skipped == []
        return session

    def copy(self, sample):
        for source in (FIXTURES / sample).rglob("*.json*"):
            name = str(source.relative_to(FIXTURES / sample))
            target = self.folder / name.replace("-home-dev-my-app", slug(self.root))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes().replace(b"/home/dev/my-app", bytes(self.root)))
        return max(self.folder.rglob("*.jsonl"), key=os.path.getsize)

    def write(self, *records, name="one", cwd=None, folder=None, time=NOON):
        cwd = str(cwd or self.root)
        path = self.folder / "projects" / (folder or slug(cwd)) / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines, parent = [], None
        for number, record in enumerate(records):
            record = {"parentUuid": parent, "isSidechain": False, "cwd": cwd} | record
            parent = record.setdefault("uuid", f"u{number}")
            lines.append(dump(record | {"timestamp": time}))
        path.write_text("".join(lines))
        return path


@pytest.fixture
def account(tmp_path):
    return Account(tmp_path.resolve())


@pytest.mark.parametrize("sample", ["billing", "older-billing"])
def test_a_half_written_last_line_changes_nothing(account, sample):
    path = account.copy(sample)
    [before] = account.find()
    path.write_bytes(path.read_bytes() + dump(user("cut off")).encode()[:-9])
    assert [vars(session) for session in account.find()] == [vars(before)]


@pytest.mark.parametrize("sample", ["billing", "older-billing"])
def test_wrongly_typed_fields_raise_nothing(account, sample):
    path = account.copy(sample)
    lines = path.read_text().splitlines(keepends=True)
    variants = [[dump(changed) for changed in wrongly_typed(json.loads(line))] for line in lines]
    for turn in range(max(map(len, variants))):
        for step in (2, 3):
            mixed = [
                variants[n][turn % len(variants[n])] if n % step == 1 else line
                for n, line in enumerate(lines)
            ]
            path.write_text("".join(mixed))
            for session in account.find():
                assert_well_typed(session)
        path.write_text("".join(each[turn % len(each)] for each in variants))
        for session in account.find():
            assert_well_typed(session)


def test_keeps_the_first_request_and_the_latest_of_the_rest_unshortened(account):
    long = "word " * 9000 + "sk-" + "a1" * 20
    records = []
    for n in range(30):
        records += [user(f"ask {n}"), *shell(f"run {n}", 0, "fine"), agent(f"say {n}")]
    account.write(*records, user(long))
    [session] = account.find()
    assert session.first_request == "ask 0"
    assert said(session) == [*(f"ask {n}" for n in range(11, 30)), long]
    assert said(session, "agent") == [f"say {n}" for n in range(24, 30)]
    assert session.commands == [(f"run {n}", 0, "") for n in range(10, 30)]


def test_a_subfolder_counts_but_not_a_nested_project_or_a_look_alike(account):
    (account.root / "nested/.git").mkdir(parents=True)
    for name, suffix in {"below": "/src", "alike": "-src", "nested": "/nested"}.items():
        account.write(user(name), name=name, cwd=f"{account.root}{suffix}")
    assert [(s.id, s.folder) for s in account.find()] == [("below", f"{account.root}/src")]
    assert account.read("below").id == "below"
    assert account.read("alike") is None
    assert account.skipped == []


@pytest.mark.parametrize("content", [b"\xff\0junk\n", b'{"kind": "future"}\n'])
def test_a_transcript_that_cannot_be_understood_is_named(account, content):
    account.write(user("go"))
    path = account.write(name="bad")
    path.write_bytes(content)
    assert [session.id for session in account.find()] == ["one"]
    assert account.skipped == [f"{path}: damaged, or in a format that baker does not know"]
    assert account.read("bad", path) is None


def test_a_named_pipe_is_named_and_not_waited_for(account):
    path = account.write()
    path.unlink()
    os.mkfifo(path)
    assert account.find() == []
    assert account.skipped == [f"{path}: not a regular file"]
    assert account.read("one", path) is None


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_link_out_of_the_account_is_not_followed(account, tmp_path, level):
    path = account.write(user("go"))
    link = [path, *path.parents][level]
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    assert account.find() == []
    assert account.skipped == [f"{link}: a link that leads out of the account folder"]
    assert account.read("one", path) is None
    assert account.read("one") is None


def test_an_account_with_no_sessions(account):
    assert account.find() == account.skipped == []
    assert account.read("one") is None


def test_the_reader_imports_little():
    script = (
        "import json, os, re, sys; before = set(sys.modules); re.compile = None\n"
        "import baker.transcripts.claude\n"
        'print(*(name for name in set(sys.modules) - before if not name.startswith("baker")))'
    )
    command = [sys.executable, "-S", "-c", script]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert set(output.split()) <= {"__future__"}


def test_the_current_sample(account):
    path = account.copy("billing")
    [session] = account.find()
    assert (session.agent, session.id, session.path) == ("claude", path.stem, str(path))
    assert (session.account, session.folder) == (str(account.folder), str(account.root))
    assert (session.started, session.updated) == (1798219960.598, 1798219975.528)
    assert (session.model, session.first_request) == ("claude-sonnet-5-6", REQUEST)
    assert session.messages == [
        ("user", REQUEST),
        ("agent", "I'll plan this first."),
        ("agent", "Adding the filter."),
        ("agent", QUESTION),
        ("user", CORRECTION),
        ("agent", "Running the tests."),
        ("agent", "test_missing_plan fails with a KeyError; I'll switch to t.get('plan', 'free')."),
    ]
    assert (session.todos, session.summary) == (TODOS, "")
    assert session.files == [f"{account.root}/invoice.py", f"{account.root}/test_invoice.py"]
    [(command, code, output)] = session.commands
    assert (command, code) == ("python3 -m unittest", 1)
    assert output.startswith("E.\n") and output.endswith("FAILED (errors=1)")
    assert session.tokens == {"input": 12000, "output": 420, "cached": 3000}
    assert (session.ending, session.resets_at) == ("limit", 1798230755)
    assert session.ending_detail == "You've hit your 5-hour limit · resets 8:32pm (UTC)"
    assert vars(account.read(path.stem, path)) == vars(session)


def test_the_older_sample_among_its_warm_up_and_empty_files(account):
    path = account.copy("older-billing")
    [session] = account.find()
    assert (session.id, session.model) == (path.stem, "claude-sonnet-4-5-20250929")
    assert said(session) == [REQUEST, CORRECTION]
    assert said(session, "agent") == [QUESTION, "Running the tests."]
    assert (session.todos, session.files) == (TODOS, [f"{account.root}/invoice.py"])
    assert [command[:2] for command in session.commands] == [("python3 -m unittest", 1)]
    assert session.tokens == {"input": 6000, "output": 210, "cached": 1500}
    assert (session.ending, session.resets_at, account.skipped) == ("limit", None, [])
    for other in set(path.parent.iterdir()) - {path}:
        assert account.read(other.stem, other) is None


def test_tasks_come_from_the_transcript_when_their_folder_is_gone(account):
    path = account.copy("billing")
    for task in account.folder.glob("tasks/*/*"):
        task.unlink()
    assert account.find()[0].todos == TODOS
    with path.open("a") as file:
        file.write(dump(call("t", "TaskUpdate", {"taskId": "3", "status": "deleted"})))
    assert account.find()[0].todos == TODOS[:2]


def test_the_tasks_folder_is_read_in_order_and_without_links(account, tmp_path):
    folder = account.folder / "tasks/one"
    folder.mkdir(parents=True)
    for path in (folder / "10.json", folder / "2.json", tmp_path / "outside.json"):
        path.write_text(dump({"subject": path.stem, "status": "pending"}))
    (folder / "3.json").symlink_to(tmp_path / "outside.json")
    os.mkfifo(folder / "4.json")
    assert account.session(user("go")).todos == [("pending", "2"), ("pending", "10")]


def test_only_what_the_person_typed_is_a_message(account):
    session = account.session(
        user("<local-command-caveat>x</local-command-caveat>", isMeta=True),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user("<local-command-stdout>Set</local-command-stdout>"),
        user("<command-name>/clear</command-name><command-args></command-args>"),
        user("<command-name>/fix</command-name>\n<command-args>the login</command-args>"),
        user("The command's expanded text", isMeta=True),
        user("<task-notification>done</task-notification>"),
        user("<bash-input>ls</bash-input>"),
        user("from a peer", origin={"kind": "peer"}),
        user([{"type": "text", "text": "<ide_selection>x</ide_selection>\nthis one"}]),
        queued("typed mid-turn"),
        queued("done", "task-notification"),
        user("a subagent's task", isSidechain=True, parentUuid=None),
        agent("a subagent's answer", isSidechain=True),
        result("x", "The user doesn't want to proceed. Then, the user said:\nuse uv", True),
        {"type": "api-request-blob", "message": {"role": "user", "content": "a copy"}},
        error("API Error: 500"),
        agent("No response requested.", model="<synthetic>"),
    )
    assert session.first_request == "/fix the login"
    assert said(session) == ["/fix the login", "this one", "typed mid-turn", "use uv"]
    assert said(session, "agent") == []
    assert (session.ending, session.ending_detail) == ("interrupted", "API Error: 500")


def test_compaction_keeps_the_history_and_gives_the_latest_summary(account):
    records = [user("go"), *compaction("old"), user("more"), agent("done"), *compaction("new")]
    session = account.session(*records)
    assert (said(session), session.summary, session.ending) == (["go", "more"], "new", "finished")


@pytest.mark.parametrize("notice_first", [False, True])
@pytest.mark.parametrize("megabytes", [0, 5])
def test_a_rewound_branch_is_left_out(account, notice_first, megabytes):
    abandoned = [user("use redis"), *edit("/redis.py"), queued("and a lock"), agent("Added.")]
    again = [user("use sqlite", parentUuid="fork")]
    if notice_first:
        again = [{"parentUuid": "fork", "type": "system"}, user("use sqlite")]
    start = [user("go"), *edit("/kept.py"), agent("Ready.", uuid="fork")]
    account.write(*start, *abandoned, *again, *reading(megabytes))
    [session] = account.find()
    assert (said(session), session.files) == (["go", "use sqlite"], ["/kept.py"])
    assert "Added." not in said(session, "agent")


def test_a_rewind_to_the_start_changes_the_first_request(account):
    session = account.session(user("wrong"), agent("ok"), user("right", parentUuid=None))
    assert (session.first_request, session.messages) == ("right", [("user", "right")])


def test_a_broken_link_loses_nothing(account):
    session = account.session(user("go"), agent("ok"), user("on"), user("more", parentUuid="lost"))
    assert said(session) == ["go", "on", "more"]


def test_parallel_calls_keep_their_results(account):
    session = account.session(
        user("go"),
        call("a", "Bash", {"command": "lint"}, uuid="A"),
        call("b", "Bash", {"command": "test"}, uuid="B"),
        result("a", "clean", parentUuid="A", uuid="first"),
        result("b", "Exit code 2\nboom", True, parentUuid="B"),
        user("next", parentUuid="first"),
    )
    assert session.commands == [("lint", 0, ""), ("test", 2, "boom")]


def test_failed_and_unfinished_calls(account):
    session = account.session(
        user("go"),
        *edit("/good.py"),
        *edit("/bad.py", failed=True),
        call("refused", "Bash", {"command": "rm -r x"}),
        result("refused", "The user doesn't want to proceed.", True),
        call("edit", "Write", {"file_path": "/unanswered.py"}),
        call("running", "Bash", {"command": "sleep 9"}),
    )
    assert session.files == ["/good.py"]
    assert session.commands == [("rm -r x", None, ""), ("sleep 9", None, "")]


LIMIT = error("Limit", error="rate_limit", quotaLimits={"resetsAt": NOON})


@pytest.mark.parametrize(
    ("records", "ending", "resets_at"),
    [
        ([agent("done")], "finished", None),
        ([], "interrupted", None),
        ([agent("Looking.", "tool_use")], "interrupted", None),
        (shell("ls", 0, ""), "interrupted", None),
        ([agent("Half", None), user("[Request interrupted by user]")], "interrupted", None),
        ([LIMIT, user("<command-name>/exit</command-name>")], "limit", NOON),
        ([error(f"Claude AI usage limit reached|{NOON}")], "limit", NOON),
        ([LIMIT, user("again"), agent("done")], "finished", None),
        ([agent("API Error: 429 means a usage limit.")], "finished", None),
    ],
)
def test_endings(account, records, ending, resets_at):
    session = account.session(user("go"), *records)
    assert (session.ending, session.resets_at) == (ending, resets_at)


def test_subagents_are_not_sessions(account):
    account.write(user("task", isSidechain=True), name="side")
    path = account.write(user("task"), name="one/subagents/agent-1")
    assert account.find() == account.skipped == []
    assert account.read("one", path) is None


def test_over_long_and_non_latin_slugs(account):
    base = account.root
    account.root = base / ("a" * 200) / "ours"
    for name in ("ours", "theirs"):
        folder = f"{slug(account.root)[:200]}-{name}"
        account.write(user("go"), name=name, cwd=account.root.parent / name, folder=folder)
    assert [session.id for session in account.find()] == ["ours"]
    account.root = base / "请🙂"
    for name in ("请🙂", "求🙂"):
        account.write(user("go"), name=name, cwd=base / name, folder=f"{slug(base)}----")
    assert [session.id for session in account.find()] == ["请🙂"]


def test_sessions_come_by_last_activity_not_by_when_they_were_closed(account):
    for name, active, written in [("idle", 10, 99), ("latest", 50, 50), ("old", 5, 5)]:
        path = account.write(user("go"), name=name, time=NOON + active)
        os.utime(path, (NOON + written, NOON + written))
    assert [session.id for session in account.find()] == ["latest", "idle", "old"]


def test_a_handoff_reaches_back_past_megabytes_of_tool_output(account):
    todos = [{"content": "step", "status": "pending"}]
    account.write(
        user("go"),
        *reading(1),
        *compaction("so far"),
        user("no new dependencies"),
        queued("nor new tables"),
        *edit("/early.py"),
        *edit("/failed.py", failed=True),
        call("t", "TodoWrite", {"todos": todos}),
        result("t", toolUseResult={"oldTodos": [], "newTodos": todos}),
        *reading(4),
        *edit("/late.py"),
    )
    [session] = account.find()
    assert said(session)[-2:] == ["no new dependencies", "nor new tables"]
    assert (session.summary, session.files) == ("so far", ["/early.py", "/late.py"])
    assert session.todos == [("pending", "step")]
    assert account.read("one").first_request == "go"


def test_a_huge_last_record_leaves_the_conversation_before_it(account):
    session = account.session(user("go"), agent("ok"), *shell("cat log", 0, "x" * 5_000_000))
    assert session.messages == [("user", "go"), ("agent", "ok")]
    assert (session.commands, session.ending) == ([("cat log", 0, "")], "interrupted")
