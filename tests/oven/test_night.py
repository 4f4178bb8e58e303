"""A whole night and its morning, and what bounds a night."""

import json
import os
import signal
import subprocess
from datetime import datetime, timedelta

import pytest
from bakery import eventually, install_addons
from night import WAIT, adds

pytestmark = pytest.mark.slow
VERIFY = "! grep -r -e broken -e '^<<<<' src"


def events(night):
    lines = night.home.read("events").splitlines() if night.home.has("events") else []
    return list(map(json.loads, lines))


@pytest.mark.parametrize("is_killed", [False, True])
def test_eight_tickets_reach_the_base_which_passes_at_every_step(night, is_killed):
    project = night.project
    project.write({"src/prices": "cart\n"})
    night.set(f'verify = "{VERIFY}"')
    start = project.git("rev-parse", "main").strip()
    cart = night.file(
        f"summary 'Adds a cart.'; {adds('src/cart', then='review')}",
        adds("src/cart", "in euros"),
        method="default",
    )
    night.act(cart, "review", "summary 'No faults.'; move done")
    checkout = night.file(adds("src/checkout"), blockers=[cart])
    tax = night.file("echo tax >> src/prices; commit; move done")
    tip = night.file(
        "echo tip >> src/prices; commit; move done",
        "sed -i.old '/^[<=>]/d' src/prices; rm src/*.old; commit; move done",
    )
    breaker = night.file(adds("src/search", "broken"), adds("src/search"))
    forgetful = night.file("touch src/login; move done", "commit; move done")
    asker = night.file(
        "baker ticket freeze $BAKER_TICKET '1 for red, 2 for blue?'", adds("src/colour")
    )
    limited = night.file("echo half > src/export; exit 75", "commit; move done")
    keys = [cart, checkout, tax, tip, breaker, forgetful, asker, limited]

    night.start()
    for number in range(6):
        eventually(lambda n=number: len(list(night.api.find("runs"))) > 2 * n)
        night.commit_on_base({f"src/base-{number}": "moved\n"})
        if is_killed:
            os.kill(project.baker_json("oven", "status")["pid"], signal.SIGKILL)
            eventually(lambda: not project.baker_json("oven", "status")["pid"])
            night.start()
    night.frozen(asker)
    eventually(lambda: all(night.bakery.is_finished(key) for key in keys if key != asker))

    waiting, ready = night.oven("report").split("Ready to merge")
    assert "1 for red" in waiting and f"It conflicts with {tax} in src/prices." in ready
    assert "Adds a cart." in ready and "No faults." not in ready and "src/cart | 1 +" in ready
    project.baker("ticket", "unfreeze", asker, "2")
    project.baker("ticket", "rework", cart, "Use euros.")
    for _ in range(3):
        night.bakery.finish(*keys)
        night.merge("--all", status=None)

    report = night.report()
    assert (
        {t["key"] for t in report["merged"]} == {t["key"] for t in report["finished"]} == set(keys)
    )
    assert not (report["ready"] or report["open"] or night.branches())
    assert project.read("src/cart") == "in euros\n" and project.read("src/export") == "half\n"
    assert sorted(project.read("src/prices").split()) == ["cart", "tax", "tip"]
    assert all(project.has(f"src/{name}") for name in ("checkout", "search", "login", "colour"))
    prompt = night.prompt(asker, 2)
    assert prompt.index("1 for red, 2 for blue?") < prompt.index("\n2")
    if not is_killed:
        assert {"question", "limit", "night-end"} <= {each["event"] for each in events(night)}
    for commit in project.git("rev-list", "--first-parent", f"{start}..").split():
        project.git("checkout", commit)
        subprocess.run(VERIFY, shell=True, cwd=project.root, check=True)


def test_at_its_hour_the_night_lets_its_run_finish_and_starts_no_other(night):
    first = night.file(f"{WAIT}; {adds('a.txt')}")
    second = night.file(adds("b.txt"), blockers=[first])
    night.start("--until", f"{datetime.now() + timedelta(seconds=10):%H:%M:%S}")
    assert "It starts runs until" in night.oven("status")
    eventually(lambda: "night ended" in str(night.ticket(second)["waiting_on"]))

    night.home.write({"go": ""})

    eventually(lambda: not night.project.baker_json("oven", "status")["pid"])
    assert night.bakery.is_finished(first) and not night.bakery.runs(second)
    assert [each["event"] for each in events(night)] == ["night-end"]


COUNTING_AGENT = """
from baker_oven.addons.command import Command
from baker_oven.conductor.contract import Footprint

class Counting(Command):
    def footprint(self, worktree, since, output, status):
        return Footprint(
            "half a pair: \\ud83d", tokens=600, input_tokens=500, output_tokens=100,
            cached_tokens=10**12, cost=0.25, turns=-1 if "refuse" in output else 1,
        )
"""


@pytest.fixture
def counting(night, tmp_path, monkeypatch):
    install_addons(tmp_path / "site", monkeypatch, COUNTING_AGENT, agent="Counting")
    machine = night.home.read(".baker/machine.toml")
    machine = machine.replace('"command"', '"own"').replace("parallel = 3", "parallel = 1")
    night.home.write({".baker/machine.toml": machine})
    return night


def test_the_nights_tokens_are_fresh_input_and_output_of_all_runs(counting):
    keys = [counting.file(adds(f"{name}.txt")) for name in "abc"]

    shown = counting.start("--foreground", "--max-tokens", "1,000")

    assert "used 1,200 tokens of 1,000" in shown and not counting.bakery.runs(keys[2])
    [effort] = counting.report()["effort"]
    assert (effort["input_tokens"], effort["output_tokens"], effort["cost"]) == (1000, 200, 0.5)
    assert counting.api.call("GET", "runs/1/transcript")["meta"]["text"] == "half a pair: ?"
    assert events(counting)[-1]["tokens"] == 1200


def test_a_report_that_the_server_refuses_holds_no_ticket_up(counting):
    key = counting.file("echo refuse; " + adds("a.txt"))
    counting.work(key)
    assert counting.bakery.runs(key)[0]["finalised"]


@pytest.mark.parametrize(
    "flag", ["--until=25:00", "--until=soon", "--max-tokens=0", "--max-tokens=1.5"]
)
def test_a_budget_that_makes_no_sense_is_refused(night, flag):
    assert "Write it as" in night.oven("start", flag, status=2)


def test_a_parked_ticket_and_a_run_given_up_are_told_and_reported(night):
    night.set('hooks.after_run = "echo no disk; exit 3"')
    token = "ghp_" + "a1B2" * 9
    parked = night.file("exit 1", "exit 1", "exit 1")
    quitter = night.file(f"baker ticket cancel-run $BAKER_TICKET 'No access with {token}'")
    night.start()

    assert "gave up: No access" in night.frozen(quitter)
    eventually(lambda: any(each["event"] == "night-end" for each in events(night)))

    told = {each["event"]: each["ticket"] for each in events(night)}
    assert told == {"question": quitter, "parked": parked, "night-end": None}
    assert len(night.bakery.runs(quitter)) == 1
    report = night.oven("report")
    assert "Given up" in report and "after_run exited with 3. no disk" in report
    history = str(list(night.api.find("events", ticket=quitter)))
    assert token not in report + night.home.read("events") + history + str(night.report())


def test_a_live_runs_steps_and_effort_reach_the_server(counting):
    key = counting.file(f"echo Started; {WAIT}; move done")
    counting.start()

    eventually(lambda: [run for run in counting.bakery.runs(key) if run["tokens"]])

    assert counting.bakery.run_states(key) == ["running"]
    assert "half a pair" in counting.api.call("GET", "runs/1/transcript")["meta"]["text"]
