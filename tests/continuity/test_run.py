"""`baker run`, with stand-ins for the clients."""

import json
import os
import shlex
import signal
import sys
import termios
import time
from pathlib import Path

import claude_writer
import pexpect
import psutil
import pytest
from cut_off import TITLE, assert_has_the_task, hit_limit, run_hook
from helpers import COLD_BAKER, REPOSITORY, Folder, slow, stand_in

CLIENT = Path(__file__).with_name("stand_in_client.py")
WAITS = "wait for the user's go"


class Stage:
    def __init__(self, project, home):
        self.project, self.home = project, Folder(home)
        self.terminals = []

    def script(self, *lines):
        self.home.write({"script": "\n".join(lines), "starts": ""})

    def run(self, *arguments, **options):
        return self.project.baker("run", *arguments, command=COLD_BAKER, **options)

    def open(self, *arguments, command=None):
        program, *words = command or [*COLD_BAKER, "run", *arguments]
        terminal = pexpect.spawn(
            program, words, cwd=self.project.root, encoding="utf-8", timeout=60
        )
        self.terminals.append(terminal)
        return terminal

    def starts(self):
        return [json.loads(line) for line in self.home.read("starts").splitlines()]

    def agents(self):
        return [start["agent"] for start in self.starts()]

    def paused(self):
        accounts = self.project.baker_json("limits")["accounts"]
        return [Path(account["account"]).name for account in accounts if account["paused"]]


@pytest.fixture
def stage(ready, home, tmp_path, monkeypatch):
    writers = REPOSITORY / "tests/transcripts"
    for agent in ("claude", "codex"):
        line = f'PYTHONPATH={writers} exec {sys.executable} {CLIENT} {agent} "$@"'
        monkeypatch.setenv("PATH", stand_in(tmp_path / "bin", agent, line)["PATH"])
    stage = Stage(ready, home)
    yield stage
    for terminal in stage.terminals:
        terminal.close(force=True)


def status_of(terminal):
    terminal.expect(pexpect.EOF)
    terminal.close()
    return terminal.exitstatus


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_at_a_limit_the_next_agent_gets_the_brief_once(stage):
    stage.script("limit 3600", "hook, exit 7")
    stage.run("claude", "codex -m 'a b'", "--", "--verbose", status=7, cwd="memory")
    first, second = stage.starts()
    assert (first["arguments"], first["folder"]) == (["--verbose"], str(stage.project / "memory"))
    assert is_gone(first["pid"]) and second["folder"] == str(stage.project.root)
    *options, brief = second["arguments"]
    assert options == ["-m", "a b", "--"]
    assert f"The request in session-{first['pid']}." in brief and WAITS in brief
    assert stage.home.read("picked-up") == ""
    assert stage.paused() == [".claude"]


@pytest.mark.slow
def test_it_goes_round_the_fallback_list_and_waits_for_the_first_reset(stage):
    (stage.home / "my work").mkdir()
    fallback = 'fallback = ["claude", "gemini", "claude=~/my work", "codex"]\n'
    stage.home.write({".baker/config.toml": fallback})
    stage.script("limit 3600, exit 1", "limit 12, exit 1", "tell, limit 3600", "exit 0")
    terminal = stage.open("--go")
    terminal.expect("gemini is not installed")
    terminal.expect(r"Waiting for Claude Code \(.*my work\)")
    terminal.expect("Starting in 0:00:01")
    assert status_of(terminal) == 0
    first, *later = starts = stage.starts()
    assert [start["account"] for start in starts] == [".claude", "my work", ".codex", "my work"]
    for brief in (start["arguments"][-1] for start in later):
        assert brief.count(TITLE) == 1 and f"session-{first['pid']}" in brief
        assert WAITS not in brief


@pytest.mark.slow
@pytest.mark.parametrize("start", ["tell, switch old, tell", "work, sleep 2", "hook, sleep 2"])
def test_only_its_own_session_counts(stage, claude, start):
    over = claude_writer.error("429", quotaLimits={"resetsAt": time.time() - 60})
    claude.write(claude_writer.user("Old work"), over, name="old", time=time.time() - 600)
    stage.script(f"{start}, ask, sleep 3, exit 5")
    terminal = stage.open("claude", "codex")
    terminal.expect("waiting")
    hit_limit(claude, name="elsewhere", time=time.time())
    terminal.sendline()
    assert (status_of(terminal), stage.agents()) == (5, ["claude"])


@pytest.mark.parametrize(
    ("agents", "tells"),
    [
        slow(["claude", "codex"], "tell"),
        slow(["codex", "claude"], "tell"),
        slow(["claude", "codex"], "hook"),
    ],
)
def test_it_follows_the_client_into_a_new_session(stage, agents, tells):
    stage.script(f"{tells}, work, sleep 1.5, switch cleared, {tells}, limit 3600", "exit 0")
    stage.run(*agents)
    assert "The request in cleared." in stage.starts()[1]["arguments"][-1]


@pytest.mark.slow
def test_a_stubborn_full_screen_client_is_gone_and_the_terminal_sane(stage):
    stage.script("ask, screen, limit 3600", "ask, exit 0")
    terminal = stage.open("claude", "codex")
    terminal.expect("waiting")
    modes = termios.tcgetattr(terminal.child_fd)
    terminal.sendline()
    terminal.expect_exact("\x1b[?25l")
    terminal.expect("waiting")
    for undone in ("\x1b[?1049l", "\x1b[?1003l", "\x1b[<u", "\x1b[?25h"):
        assert undone in terminal.before
    assert termios.tcgetattr(terminal.child_fd) == modes
    assert is_gone(stage.starts()[0]["pid"]) and is_gone(stage.home.read("child"))
    terminal.sendline()
    assert status_of(terminal) == 0


def test_keys_and_resizes_are_the_clients(stage):
    stage.script("signals, ask, suspend, ask, ask, exit 9")
    shell = stage.open(command=["env", "PS1=ready>", "bash", "--norc", "-i"])
    shell.sendline(shlex.join([*COLD_BAKER, "run", "claude"]))
    shell.expect("waiting")
    shell.sendintr()
    shell.expect("got SIGINT")
    shell.setwinsize(30, 100)
    shell.expect("got SIGWINCH")
    # First the client stops only itself, and then Ctrl-Z stops all.
    for key in ("\n", "\x1a"):
        shell.send(key)
        shell.expect("Stopped")
        shell.sendline("fg")
        shell.expect("got SIGCONT")
    shell.send("\n\n")
    shell.expect("ready>")
    shell.sendline("echo status $?")
    shell.expect("status 9")


@pytest.mark.parametrize("ending", [signal.SIGHUP, slow(signal.SIGTERM)])
def test_the_client_does_not_outlive_baker(stage, ending):
    stage.script("ask")
    terminal = stage.open("claude", "codex")
    terminal.expect("waiting")
    os.kill(terminal.pid, ending)
    assert status_of(terminal) == 128 + ending
    [start] = stage.starts()
    assert is_gone(start["pid"])


def test_a_first_agent_that_is_paused_is_passed_over(stage, claude):
    hit_limit(claude)
    stage.script("exit 0", "exit 0")
    assert "Claude Code is paused until" in stage.run("claude", "codex")
    assert run_hook(stage.project, {"source": "startup"}, "handoff", "--hook") == ""
    stage.run("claude", "codex")
    briefed, plain = stage.starts()
    assert stage.agents() == ["codex", "codex"] and plain["arguments"] == []
    assert_has_the_task(briefed["arguments"][-1])

    terminal = stage.open("claude")
    terminal.expect("Starting in 0:59")
    terminal.sendintr()
    assert status_of(terminal) == 130


def test_a_prompt_for_a_paused_agent_goes_to_the_next(stage, claude):
    hit_limit(claude)
    stage.script("exit 0")
    stage.run("claude -p", "codex exec", "--", "Fix the login page")
    (start,) = stage.starts()
    assert start["arguments"] == ["exec", "--", "Fix the login page"]


@pytest.mark.slow
def test_a_limit_on_one_model_pauses_no_account(stage):
    one_model = "limit 3600 seven_day_opus"
    stage.script(one_model, "limit 3600", f"{one_model}, sleep 3, exit 4")
    stage.run("claude", "codex", status=4)
    assert stage.agents() == ["claude", "codex", "claude"]
    assert stage.paused() == [".codex"]


def test_a_list_that_cannot_work_starts_nothing(stage):
    stage.script()
    for agents, status, cause in (
        ([], 2, "fallback"),
        (["claude", "gemini"], 1, "gemini is not installed"),
        (["claude", "codx"], 2, "Did you mean 'codex'"),
        (["claude=~/.missing"], 1, "no such account folder"),
        (["claude, codex"], 2, "names several agents"),
        (["claude", "--model", "opus"], 2, "Quote an agent with its arguments"),
        (["claude="], 2, "names no account"),
        (["claude 'open"], 2, "close every quote"),
    ):
        assert cause in stage.project.baker("run", *agents, status=status)
    assert stage.starts() == []
