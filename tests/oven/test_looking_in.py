"""`oven attach` and `ticket log`, and the bounds on what a job prints and how long it runs."""

import os
import subprocess
import sys

import claude_writer as claude
import pexpect
import pytest
from bakery import eventually
from helpers import COLD_BAKER, Project
from secret_samples import github_token, pem
from written import dump

from baker.formats.toml import quote
from baker_oven.conductor.job_view import JobView, with_hooks
from baker_oven.conductor.jobs import Job, Step
from baker_oven.conductor.step_log import PART_BYTES, StepLog
from baker_oven.records import write_record

EXECUTORS = ["process", pytest.param("tmux", marks=[pytest.mark.needs("tmux"), pytest.mark.slow])]
WAITER = """
import pathlib, sys, time
home = pathlib.Path.home()
print((home / "first").read_text(), end="", flush=True)
while not (home / "go").exists():
    time.sleep(0.1)
print((home / "last").read_text(), end="", flush=True)
"""
FLOODER = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGHUP, signal.SIG_IGN)
os.fork()
while True:
    os.write(1, b"more of the same\\n" * 6000)
    time.sleep(0.01)
"""
STEPS = [
    "--- before_run",
    "Preparing",
    "--- agent",
    "Agent: Looking with [",
    "> Edit billing.py",
    "$ npm test",
    "    Denied: Needs approval",
]


def printed(*records):
    return "".join(dump(record | {"session_id": "one"}) for record in records)


def use_agent(bakery, script, executor="process"):
    command = f'command = [{quote(sys.executable)}, "~/agent.py"]'
    bakery.home.write({"agent.py": script, ".baker/machine.toml": f"[agents.claude]\n{command}\n"})
    bakery.project.edit("baker.toml", '"process"', f'"{executor}"')


def start_waiting_agent(bakery, executor="process"):
    use_agent(bakery, WAITER, executor)
    denial = {"type": "system", "subtype": "permission_denied", "message": "Needs approval"}
    first = printed(
        claude.agent(f"Looking\x1b]0;title\x07 with {github_token()}\ud83d\0."),
        *claude.edit("billing.py"),
        claude.call("a", "Bash", {"command": "npm test"}),
        denial | {"tool_use_id": "a"},
    )
    bakery.home.write({"first": first, "last": printed(claude.agent("Giving up."))})
    bakery.set('hooks.before_run = "echo Preparing"')
    key = bakery.file()
    bakery.oven("once", "--trust")
    eventually(lambda: any("Needs approval" in log.read_text() for log in agent_logs(bakery)))
    return key


def agent_logs(bakery):
    return list(bakery.home.root.glob(".baker/state/oven/checkouts/*/jobs/*/agent.log*"))


def assert_shows(text, steps):
    lines = iter(text.splitlines())
    assert all(any(line.startswith(step) for line in lines) for step in steps), text
    assert '{"' not in text and "\x1b" not in text and github_token() not in text


def watch_to_the_end(bakery, *arguments):
    command, root = [*COLD_BAKER, *arguments], bakery.project.root
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as viewer:
        seen = ""
        while "Denied" not in seen and (line := viewer.stdout.readline()):
            seen += line
        bakery.home.write({"go": ""})
        seen += viewer.stdout.read()
    assert viewer.returncode == 0
    return seen


@pytest.mark.parametrize("executor", EXECUTORS)
def test_attach_shows_steps_as_they_come(bakery, executor):
    key = start_waiting_agent(bakery, executor)
    assert_shows(watch_to_the_end(bakery, "oven", "attach", key), [*STEPS, "Agent: Giving up."])


@pytest.mark.parametrize("executor", EXECUTORS)
def test_leaving_the_view_on_a_terminal_leaves_the_agent_running(bakery, executor):
    key = start_waiting_agent(bakery, executor)
    arguments, variables = [*COLD_BAKER[1:], "oven", "attach", key], os.environ | {"TERM": "xterm"}
    with pexpect.spawn(COLD_BAKER[0], arguments, cwd=bakery.project.root, env=variables) as view:
        view.expect("Denied: Needs approval", timeout=90)
        assert b"session_id" not in view.before
        view.send("\x02d" if executor == "tmux" else "\x03")
        view.expect(pexpect.EOF, timeout=90)
    assert view.exitstatus == 0 and bakery.processes("BAKER_JOB")


def test_the_log_has_a_live_run_here_and_finished_runs_anywhere(bakery, tmp_path):
    project, elsewhere = bakery.project, Project(tmp_path)
    key = start_waiting_agent(bakery)
    [first] = [run["id"] for run in bakery.runs(key)]

    assert_shows(project.baker("ticket", "log", key), [f"Run {first} by claude", *STEPS])
    assert_shows(project.baker_json("ticket", "log", key)["runs"][0]["text"], STEPS)
    assert "only its own checkout" in elsewhere.baker("ticket", "log", key)
    followed = watch_to_the_end(bakery, "ticket", "log", key, "--follow")
    assert_shows(followed, [*STEPS, "Agent: Giving up."])

    eventually(lambda: bakery.oven("once") and sum(r["finalised"] for r in bakery.runs(key)) > 1)
    second = bakery.runs(key)[1]["id"]
    stored = [*STEPS[3:], "Agent: Giving up."]
    whole = elsewhere.baker("ticket", "log", key)
    assert_shows(whole, [f"Run {first} ", *stored, "--- error", f"Run {second} ", *stored])
    [only] = elsewhere.baker_json("ticket", "log", key, "--run", second)["runs"]
    assert (only["id"], only["state"]) == (second, "failed")
    assert_shows(only["text"], stored)
    assert "has no run 999" in project.baker("ticket", "log", key, "--run", "999", status=1)
    assert "no run yet" in project.baker("ticket", "log", bakery.file())


@pytest.mark.slow
def test_following_goes_on_through_verification_and_later_runs(bakery):
    bakery.set('verify = "sleep 2; echo All $((40 + 2)) pass"')
    key = bakery.file("qualification: wait")
    bakery.oven("start", "--trust")
    bakery.wait_for_act(key)
    command = [*COLD_BAKER, "ticket", "log", key, "--follow"]

    with subprocess.Popen(command, cwd=bakery.project.root, stdout=subprocess.PIPE) as viewer:
        assert any(b"Waiting for a go" in line for line in viewer.stdout)
        bakery.home.write({"notes/go": ""})
        rest = viewer.stdout.read().decode()

    assert "for working" in rest and "All 42 pass" in rest
    bakery.finish(key)
    assert "All 42 pass" in bakery.project.baker("ticket", "log", key).partition("for working")[2]


@pytest.mark.slow
@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_flood_that_ignores_signals_ends_at_its_limit_with_no_conductor(bakery, executor):
    use_agent(bakery, FLOODER, executor)
    bakery.set("run_seconds = 1")
    key = bakery.file()

    bakery.oven("once")

    eventually(lambda: agent_logs(bakery) and not bakery.processes("BAKER_JOB"))
    assert PART_BYTES < sum(log.stat().st_size for log in agent_logs(bakery)) < 2.1 * PART_BYTES
    bakery.set('served_states = ["review"]')
    bakery.oven("once")
    error = bakery.runs(key)[0]["error_log"]
    assert "agent ran out of time" in error and "more of the same" in error


class StalledTerminal:
    """An executor whose terminal nobody reads."""

    def start(self, folder, command, variables):
        self.unread, terminal = os.openpty()
        self.wrapper = subprocess.Popen(command, env=variables, stdout=terminal)
        os.close(terminal)


@pytest.mark.posix
def test_a_stalled_terminal_holds_up_neither_a_step_nor_its_limit(tmp_path):
    job, executor = Job(tmp_path / "job"), StalledTerminal()
    loud = Step("loud", ["sh", "-c", "seq 2000000; sleep 2; echo The end"], 600)
    job.start(executor, [loud, Step("late", ["sleep", "600"], 1)], tmp_path, {})

    executor.wrapper.wait(90)
    os.close(executor.unread)

    assert job.outcome()["results"] == {"loud": 0, "late": None}
    assert job.output("loud", 100).endswith("2000000\nThe end")


def noted_job(folder, *names):
    write_record(folder / "job.json", steps=[{"name": name} for name in names])
    return Job(folder)


def test_a_secret_that_comes_in_parts_is_never_shown(tmp_path):
    view, log = JobView(noted_job(tmp_path, "verify")), StepLog(tmp_path, "verify")
    token, key = github_token(), pem()
    seen = ""
    for part in (
        "café ".encode()[:-2],
        "é ".encode()[1:],
        token[:10].encode(),
        token[10:].encode(),
    ):
        log.append(part)
        seen += view.news(is_last=False)
    for line in ["\n", *key.splitlines(keepends=True), "\nNo newline"]:
        log.append(line.encode())
        seen += view.news(is_last=False)
    seen += view.news(is_last=True)

    assert seen.startswith("--- verify\ncafé [") and seen.endswith("No newline\n")
    assert token[10:] not in seen and not any(line in seen for line in key.splitlines()[1:-1])


def test_a_view_loses_no_line_as_a_log_turns_over_and_says_when_it_falls_behind(tmp_path):
    view, log = JobView(noted_job(tmp_path, "agent")), StepLog(tmp_path, "agent")
    filler = printed({"type": "system", "text": "x" * (PART_BYTES // 8)}).encode()
    seen = ""
    for number in range(20):
        log.append(filler + b"line %d" % number)
        log.append(b" ends\n")
        seen += view.news(is_last=False)
    for _ in range(30):
        log.append(filler)
    log.append(b"The end\n")

    assert seen.splitlines() == ["--- agent", *(f"line {n} ends" for n in range(20))]
    assert view.news(is_last=True) == "[Some output is left out.]\nThe end\n"


def test_hooks_surround_a_stored_transcript_and_housekeeping_is_not_shown(tmp_path):
    run = noted_job(tmp_path / "1", "before_run", "leftovers", "agent")
    after = noted_job(tmp_path / "1.after", "after_run", "never_begun")
    Project(run.folder).write({"before_run.log": "a", "leftovers.log": "b", "agent.log": "c"})
    Project(after.folder).write({"after_run.log": "Broken\n"})
    write_record(after.folder / "outcome.json", results={"after_run": 3})

    assert JobView(run).news(is_last=True) == "--- before_run\na\n--- agent\nc\n"
    assert with_hooks("Agent: Hi.\n", "agent", [run, after]) == (
        "--- before_run\na\n--- agent\nAgent: Hi.\n"
        "--- after_run\nBroken\nafter_run exited with 3.\n"
    )
