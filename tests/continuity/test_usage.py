"""`baker limits`, the status line, the reminder near a limit, and the record of pauses."""

import json
import os
import subprocess
import time
from hashlib import sha256

import claude_writer
import codex_writer
import pytest
from cut_off import checkpoint, hit_limit, run_hook, stop
from helpers import Folder, Project, stand_in

SETTINGS = ".claude/settings.json"
OWN_LINE = """printf 'mine: %s' "$(cat)" # it's "quoted" """


def accounts(project, *arguments):
    return {each["agent"]: each for each in project.baker_json("limits", *arguments)["accounts"]}


def used(account):
    return {window["window"]: window["used_percent"] for window in account["usage"]}


def in_hours(hours):
    return int(time.time()) // 60 * 60 + hours * 3600


def just_now(*records):
    return [record | {"timestamp": time.time()} for record in records]


def codex_usage(five_hours, week=10, **fields):
    windows = {
        "primary": {"used_percent": five_hours, "window_minutes": 299, "resets_at": in_hours(2)},
        "secondary": {"used_percent": week, "window_minutes": 10080, "resets_at": in_hours(50)},
    }
    return codex_writer.event("token_count", rate_limits={"limit_id": "codex", **windows, **fields})


def claude_status(percent, resets_at, session="one"):
    limits = {"five_hour": {"used_percentage": percent, "resets_at": resets_at}}
    return json.dumps({"session_id": session, "rate_limits": limits})


def shell(project, line, given, **env):
    result = subprocess.run(
        ["/bin/sh", "-c", line],
        cwd=project.root,
        env=os.environ | env,
        input=given.encode(),
        capture_output=True,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


def test_codexs_usage_and_limit_show_from_any_folder(ready, outside, codex):
    work = [codex_writer.user("Go"), codex_usage(97.5)]
    codex.write(*just_now(*work))
    account = accounts(outside)["codex"]
    assert used(account) == {"5-hour": 97.5, "weekly": 10} and not account["paused"]

    reset = in_hours(48)
    words = time.strftime("try again at %b %dth, %Y %I:%M %p.", time.localtime(reset))
    error = {"message": words, "codex_error_info": "usage_limit_exceeded"}
    refusal = codex_usage(0, limit_id="premium", primary=None, secondary=None)
    codex.write(*just_now(*work, refusal, codex_writer.event("task_complete", error=error)))
    account = accounts(outside)["codex"]
    assert account["paused_until"] == reset and used(account)["5-hour"] == 97.5
    output = outside.baker("limits")
    assert "98% of 5-hour" in output and "paused until" in output

    assert not accounts(outside, "--unpause")["codex"]["paused"]
    assert not accounts(ready)["codex"]["paused"]


def test_a_limit_that_a_hook_saw_holds_until_the_account_answers_again(ready, outside, claude):
    transcript = hit_limit(claude)
    checkpoint(ready, stop(transcript, hook_event_name="SessionEnd"))
    transcript.unlink()
    assert accounts(outside)["claude"]["paused"]

    claude.write(claude_writer.user("Hello?"), cwd=outside.root, time=time.time())
    assert accounts(outside)["claude"]["paused"]
    talk = claude_writer.user("Hello?"), claude_writer.agent("Hello.")
    claude.write(*talk, cwd=outside.root, time=time.time())
    assert not accounts(ready)["claude"]["paused"]


def test_resume_heeds_a_pause_that_the_released_oven_stored(ready, claude, codex, home, tmp_path):
    claude.write(claude_writer.user("Go"))
    name = sha256(f"codex {codex.folder}".encode()).hexdigest()[:16]
    pause = {"format": 1, "until": time.time() + 900, "reason": "it failed at once on A-1"}
    Folder(home).write({f".baker/state/oven/pauses/{name}.json": pause})
    stand_in(tmp_path / "bin", "claude", "")
    output = ready.baker("resume", env=stand_in(tmp_path / "bin", "codex", ""), status=1)
    assert "baker resume claude" in output and "baker resume codex" not in output
    assert accounts(ready)["codex"]["reason"] == pause["reason"]


def test_the_status_line_keeps_the_users_own_and_gives_it_back(ready, home):
    user = Project(home)
    own = {"statusLine": {"type": "command", "command": OWN_LINE, "padding": 0}, "model": "opus"}
    user.write({SETTINGS: own})
    before = user.read(SETTINGS)
    user.baker("global", "sync", "-y")
    assert user.read(SETTINGS) == before

    user.baker("global", "sync", "-y", "--status-line")
    assert "Up to date" in user.baker("global", "sync", "-y")
    settings, reset = user.json(SETTINGS), in_hours(2)
    line, status = settings["statusLine"]["command"], claude_status(42, reset)
    assert shell(ready, line, status) == f"mine: {status}"
    assert shell(ready, line, "not JSON") == "mine: not JSON"
    assert shell(ready, line, status, PATH="/usr/bin:/bin") == f"mine: {status}"
    shell(ready, line, claude_status(30, reset, "idle in another terminal"))
    [window] = accounts(ready)["claude"]["usage"]
    assert (window["used_percent"], window["resets_at"]) == (42, reset)

    remind = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "PostToolUse", "session_id": "one"}
    assert shell(ready, remind, json.dumps(event)) == ""
    shell(ready, line, claude_status(93, reset))
    assert shell(ready, remind, json.dumps(event | {"agent_id": "a subagent"})) == ""
    assert "memory/hot.md" in shell(ready, remind, json.dumps(event))
    assert shell(ready, remind, json.dumps(event)) == ""

    user.baker("global", "sync", "-y", "--no-status-line")
    assert user.read(SETTINGS) == before


def test_with_no_status_line_of_their_own_the_user_sees_the_usage(outside, home):
    user = Project(home)
    (user / ".claude").mkdir()
    user.baker("global", "sync", "-y", "--status-line")
    line = user.json(SETTINGS)["statusLine"]["command"]
    assert shell(outside, line, claude_status(42.4, in_hours(-1))) == "5-hour 42%"
    assert accounts(outside)["claude"]["usage"] == []
    user.baker("global", "sync", "-y", "--no-status-line")
    assert not user.has(SETTINGS)


@pytest.mark.parametrize("event", ["PostToolUse", "UserPromptSubmit"])
def test_codex_is_reminded_once_in_each_session(ready, codex, event):
    def remind(percent, name="one"):
        transcript = codex.write(codex_writer.user("Go"), codex_usage(percent), name=name)
        payload = stop(transcript, hook_event_name=event)
        return run_hook(ready, payload, "limits", "--hook", "--agent", "codex")

    assert remind(89) == ""
    told = json.loads(remind(91))["hookSpecificOutput"]
    assert told["hookEventName"] == event and "memory/hot.md" in told["additionalContext"]
    assert remind(95) == ""
    assert remind(95, "two") != ""
    (ready / "memory").rename(ready / "old-notes")
    assert remind(95, "three") == ""
