"""What a start hook gives a new session."""

import json
import subprocess
import sys
import time

import claude_writer as records
import pytest
from cut_off import REQUEST, TITLE, assert_has_the_task, hit_limit, pick_up, run_hook, stop, work
from helpers import COLD_BAKER

MINUTE, DAY = 60, 24 * 3600
# A client that runs one hook, and then works until its input closes.
CLIENT = """
import subprocess, sys
subprocess.run([*sys.argv[2:], "checkpoint", "-q"], input=sys.argv[1].encode())
print("working", flush=True)
sys.stdin.read()
"""


def test_a_new_session_is_briefed_once_after_a_cut_off(ready, claude):
    hit_limit(claude)
    assert_has_the_task(json.loads(pick_up(ready))["hookSpecificOutput"]["additionalContext"])
    assert pick_up(ready, session_id="another") == ""


def test_a_task_that_was_picked_up_keeps_its_original_request(ready, claude):
    hit_limit(claude)
    pick_up(ready)
    claude.write(records.user("Go on"), name="next", time=time.time())
    assert_has_the_task(ready.baker("handoff"))


@pytest.mark.parametrize(
    "message",
    ["Use cents for all amounts", "Paid tenants should get an invoice too", "Yes please, do that"],
)
def test_a_remark_after_a_pick_up_keeps_the_task(ready, claude, message):
    hit_limit(claude)
    pick_up(ready)
    claude.write(records.user(message), name="next", time=time.time())
    assert_has_the_task(ready.baker("handoff"))


def test_other_work_after_a_pick_up_becomes_the_task(ready, claude):
    hit_limit(claude)
    pick_up(ready)
    claude.write(records.user("Build a CSV export of orders"), name="next", time=time.time())
    brief = ready.baker("handoff")
    assert "original request (transcript)\n> Build a CSV export of orders" in brief
    assert REQUEST in brief.partition("## An earlier task")[2]
    assert "failing command" not in brief


def test_pick_up_is_silent_on_compaction_resumption_and_unattended_runs(ready, claude):
    hit_limit(claude)
    assert pick_up(ready, source="compact") == pick_up(ready, source="resume") == ""
    assert run_hook(ready, {"source": "startup"}, "handoff", "--hook", env={"BAKER_RUN": "1"}) == ""
    assert TITLE in pick_up(ready)


def test_pick_up_is_silent_after_a_finished_turn(ready, claude):
    claude.write(*work(claude), records.agent("All done."), time=time.time() - 20 * MINUTE)
    assert pick_up(ready) == ""


def test_pick_up_keeps_gemini_from_inlining_a_file(ready, claude, home):
    claude.write(records.user("Update @prices.txt " * 900), time=time.time() - 20 * MINUTE)
    output = pick_up(ready, transcript_path=str(home / ".gemini/tmp/app/chats/session-1.jsonl"))
    brief = json.loads(output)["hookSpecificOutput"]["additionalContext"]
    assert "\\@prices.txt" in brief and len(brief) < 9000


@pytest.mark.parametrize(("age", "is_given"), [(1, True), (6 * DAY, True), (8 * DAY, False)])
def test_a_limit_is_taken_at_once_and_for_a_week(ready, claude, age, is_given):
    hit_limit(claude, time=time.time() - age)
    assert (TITLE in pick_up(ready)) == is_given
    assert_has_the_task(ready.baker("handoff"))


@pytest.mark.parametrize(
    ("age", "is_given"), [(3, False), (9 * MINUTE, False), (11 * MINUTE, True), (30 * DAY, False)]
)
def test_a_session_in_mid_turn_is_taken_after_ten_quiet_minutes(ready, claude, age, is_given):
    claude.write(*work(claude), time=time.time() - age)
    assert (TITLE in pick_up(ready)) == is_given


def test_a_session_in_mid_turn_is_taken_once_its_client_has_gone(ready, claude):
    transcript = claude.write(*work(claude), time=time.time())
    payload = json.dumps(stop(transcript, hook_event_name="UserPromptSubmit"))
    with subprocess.Popen(
        [sys.executable, "-c", CLIENT, payload, *COLD_BAKER],
        cwd=ready.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as client:
        client.stdout.readline()
        assert pick_up(ready) == ""
    assert TITLE in pick_up(ready)


def test_an_aside_does_not_hide_the_cut_off(ready, claude):
    hit_limit(claude)
    aside = records.user("What is a tenant?"), records.agent("A customer.")
    claude.write(*aside, name="aside", time=time.time())
    assert_has_the_task(json.loads(pick_up(ready))["hookSpecificOutput"]["additionalContext"])


def test_grok_does_not_use_the_brief_up(ready, claude):
    hit_limit(claude)
    start = {"hookEventName": "session_start", "sessionId": "g", "workspaceRoot": str(ready.root)}
    assert run_hook(ready, start, "handoff", "--hook") == ""
    assert TITLE in pick_up(ready)
