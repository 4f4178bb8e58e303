import shutil
from contextlib import suppress

import psutil
import pytest
from bakery import eventually, install_addons

from baker_oven.background import is_alive

# Installed from outside the package. Each kills the conductor once, after the call that DIE names.
ADDON = """
import os, pathlib, signal
from baker_oven.addons.process import Processes
from baker_oven.addons.remote import JsonApi
from baker_oven.addons.worktrees import GitWorktrees

def dying(parent):
    class Dying(parent):
        def __getattribute__(self, name):
            found = super().__getattribute__(name)
            if name != os.environ.get("DIE", "").partition(":")[0]:
                return found
            def call(*arguments, **fields):
                result = found(*arguments, **fields)
                detail = os.environ["DIE"].partition(":")[2]
                if detail in repr((result, fields)):
                    os.kill(os.getpid(), signal.SIGKILL)
                return result
            return call
    return Dying

Remote, Executor, Workspace = map(dying, (JsonApi, Processes, GitWorktrees))
"""
STEPS = [
    "heartbeat",
    "capacity",
    "claim:Claim",
    "ensure",
    "update_run:running",
    "start",
    "unfinished_runs:state='done'",
    "due_tickets:Ticket",
    "report_change",
    "report_check",
    "update_run:finalised",
    "closed_among:Ticket",
    "remove",
]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.slow
def test_a_conductor_killed_at_any_step_picks_up_again(bakery, tmp_path, monkeypatch, step):
    slots = ("remote", "executor", "workspace")
    install_addons(tmp_path / "site", monkeypatch, ADDON, **{slot: slot.title() for slot in slots})
    bakery.project.edit(
        "baker.toml", 'executor = "process"', "\n".join(f'{s} = "own"' for s in slots)
    )
    key = bakery.file()

    bakery.oven("start", "--foreground", env={"DIE": step}, status=-9)
    bakery.oven("start")

    bakery.finish(key)
    assert bakery.run_states(key).count("done") == 2 and "failed" not in bakery.run_states(key)
    assert bakery.on_branch(key, f"memory/log/2026-01-01-{key}.md")
    assert not bakery.worktree(key)


@pytest.mark.slow
def test_agents_that_crash_quit_hang_or_leave_children(bakery):
    bakery.set("run_seconds = 15")
    causes = {"crash": "exited with 1", "quit": "without moving", "wait": "ran out of time"}
    keys = {act: bakery.file(f"working: {act}") for act in (*causes, "detach")}
    bakery.oven("start")
    bakery.wait_for_act(keys["detach"])
    children = []
    for process in bakery.processes("BAKER_JOB"):
        with suppress(psutil.NoSuchProcess):  # Other tickets' jobs end meanwhile.
            children += process.children()

    bakery.finish(*keys.values())

    assert not any(map(is_alive, children))
    for act, cause in causes.items():
        assert bakery.run_states(keys[act]) == ["done", "failed", "done"]
        assert cause in bakery.runs(keys[act])[1]["error_log"] and cause in bakery.oven("report")
        assert bakery.on_branch(keys[act], "half-done.txt")


@pytest.mark.slow
def test_a_child_whose_variables_are_hidden_ends_with_its_run(bakery):
    key = bakery.file("working: orphan")
    bakery.oven("start")
    bakery.finish(key)
    with suppress(psutil.NoSuchProcess):
        assert not is_alive(psutil.Process(int(bakery.home.read("notes/orphan"))))


@pytest.mark.slow
def test_a_restart_adopts_a_live_agent_and_fails_a_lost_one(bakery):
    kept, lost = bakery.file("working: wait"), bakery.file("working: wait")
    bakery.oven("start")
    for key in (kept, lost):
        bakery.wait_for_act(key)
    assert "already serves this checkout" in bakery.oven("start", status=1)
    bakery.oven("stop")
    for process in bakery.processes("BAKER_JOB"):
        with suppress(psutil.NoSuchProcess, KeyError):
            is_wrapper = "baker_oven.conductor.wrapper" in process.cmdline()
            if is_wrapper and process.environ()["BAKER_TICKET"] == lost:
                process.kill()

    bakery.oven("start")
    eventually(lambda: "session was lost" in bakery.oven("status"))
    bakery.home.write({"notes/go": ""})

    bakery.finish(kept, lost)
    assert bakery.run_states(kept) == ["done", "done"]
    assert bakery.run_states(lost) == ["done", "failed", "done"]


@pytest.mark.slow
def test_an_agent_outlives_the_server_being_down(bakery):
    key = bakery.file("working: wait")
    bakery.oven("start")
    bakery.wait_for_act(key)
    database = bakery.home / ".baker/state/oven/oven.sqlite3"
    blocker = database.with_name("oven.sqlite3.migrating")
    blocker.unlink(missing_ok=True)
    blocker.mkdir()  # No server can start while this is here.
    bakery.project.baker("serve", "--stop")
    eventually(lambda: "did not start" in bakery.oven("status").partition("Lately")[2])

    blocker.rmdir()
    eventually(lambda: "works again" in bakery.oven("status"))
    bakery.home.write({"notes/go": ""})

    bakery.finish(key)
    assert bakery.run_states(key) == ["done", "done"]


def test_no_ticket_is_claimed_for_an_agent_that_cannot_start(bakery):
    agents = 'fallback = ["pi"]\n[agents.claude]\n[agents.pi]\ncommand = ["true"]\n'
    bakery.home.write({".baker/machine.toml": agents})
    key = bakery.file()

    assert "claude is not installed" in bakery.oven("start")

    assert "pi cannot start: it has no sandbox" in bakery.oven("status")
    eventually(lambda: bakery.ticket(key)["waiting_on"][0]["code"] == "withheld")
    assert bakery.runs(key) == []


@pytest.mark.slow
def test_an_agent_that_fails_every_ticket_at_once_is_paused(bakery):
    broken = 'max_parallel = 3\n[agents.broken]\nharness = "command"\ncommand = ["false"]\n'
    bakery.home.write({".baker/machine.toml": broken})
    keys = [bakery.file() for _ in range(20)]
    bakery.oven("start")

    eventually(lambda: "it failed at once on" in bakery.oven("status"))
    assert not bakery.runs(keys[-1])


@pytest.mark.parametrize("change", [{"state": "cancelled"}, {"conductor": None}, {"frozen": True}])
@pytest.mark.slow
def test_taking_a_ticket_away_ends_its_agent_and_keeps_its_files(bakery, change):
    key = bakery.file("working: wait")
    bakery.oven("start")
    bakery.wait_for_act(key)

    bakery.api.change("tickets", key, **change)

    eventually(lambda: bakery.runs(key)[-1]["finalised"])
    assert not bakery.processes("BAKER_JOB")
    bakery.oven("clean")
    assert (bakery.worktree(key) / "half-done.txt").exists()
    assert f"{key}: run 2 finalised" in bakery.oven("status")


@pytest.mark.slow
def test_a_worktree_deleted_by_hand_is_made_again_with_its_commits(bakery):
    key = bakery.file("working: wait")
    bakery.oven("start")
    bakery.wait_for_act(key)
    for command in (["add", "--all"], ["commit", "--message=half"]):
        bakery.project.git("-C", bakery.worktree(key), *command)

    shutil.rmtree(bakery.worktree(key))
    bakery.home.write({"notes/go": ""})

    bakery.finish(key)
    assert bakery.on_branch(key, "half-done.txt")
    assert "worktree was deleted" in bakery.oven("status")


@pytest.mark.slow
def test_a_dirty_worktree_is_kept_until_it_is_clean(bakery):
    key = bakery.file("working: wait")
    bakery.project.git("config", "status.showUntrackedFiles", "no")
    bakery.oven("start")
    bakery.wait_for_act(key)
    bakery.api.change("tickets", key, state="cancelled")
    eventually(lambda: "its worktree is kept" in bakery.oven("status"))

    eventually(lambda: str(bakery.worktree(key)) in bakery.oven("status"))
    assert "Kept" in bakery.oven("clean")
    (bakery.worktree(key) / "half-done.txt").unlink()
    assert "Removed" in bakery.oven("clean")


@pytest.mark.slow
def test_a_failing_hook_parks_the_ticket_and_says_why(bakery):
    bakery.set('hooks.after_create = "echo no network; test -e ~/online"')
    key = bakery.file()
    bakery.oven("start", "--trust")

    eventually(lambda: bakery.ticket(key)["parked_until"])
    assert "after_create exited with 1.\nno network" in bakery.runs(key)[0]["error_log"]
    assert "Parked" in bakery.oven("status") and not bakery.home.has("notes")
    bakery.home.write({"online": ""})
    bakery.project.baker("ticket", "retry", key)
    bakery.finish(key)


@pytest.mark.slow
def test_stop_with_agents_leaves_no_process_and_no_live_run(bakery):
    key = bakery.file("working: wait")
    bakery.oven("start")
    bakery.wait_for_act(key)

    bakery.oven("stop", "--agents")

    assert not bakery.processes("BAKER_JOB")
    assert bakery.run_states(key) == ["done", "cancelled"]
    assert bakery.ticket(key)["waiting_on"][0]["code"] == "conductor-stopped"


@pytest.mark.slow
def test_no_agent_starts_in_a_worktree_that_is_on_another_branch(bakery):
    key = bakery.file("qualification: wait")
    bakery.oven("once")
    bakery.wait_for_act(key)
    bakery.oven("stop", "--agents")
    bakery.project.git("-C", bakery.worktree(key), "switch", "--create", "mine")

    bakery.oven("once")

    assert "is on mine" in bakery.ticket(key)["frozen_reason"]
    assert not bakery.processes("BAKER_JOB")
