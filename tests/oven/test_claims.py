"""Which ticket may run, where, and why not."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from oven_world import status_of

from benchmarks.ovens import claim, drain, in_processes, patiently, register


@pytest.mark.parametrize("is_killed", [False, True], ids=["steady", "killed midway"])
@pytest.mark.slow
def test_eight_processes_claim_each_of_a_thousand_tickets_once_under_the_cap(server, is_killed):
    api = server.as_operator()
    conductors = register(api, "SHOP", 8, cap=5)
    server.fill("SHOP", 1000)

    def kill_midway():
        while int(next(api.find("runs", size=1), {"id": 0})["id"]) < 400:
            time.sleep(0.5)
        server.kill()
        server.start()

    killer = threading.Thread(target=kill_midway if is_killed else None, daemon=True)
    killer.start()
    claimed = [key for keys in in_processes(drain, api, conductors) for key in keys]
    killer.join()

    assert sorted(claimed) == sorted(f"SHOP-{number}" for number in range(1, 1001))
    runs = patiently(lambda: list(api.find("runs")))
    assert sorted(run["ticket"] for run in runs) == sorted(claimed)
    load = most = 0
    for _, step in sorted([(r["created"], 1) for r in runs] + [(r["ended"], -1) for r in runs]):
        load += step
        most = max(most, load)
    assert 1 < most <= 5


@pytest.mark.slow
def test_two_requests_cannot_each_add_half_a_cycle(server):
    api = server.as_operator()
    register(api, "SHOP", 0, cap=1)
    server.fill("SHOP", 20)
    pairs = [(n, n + 1 if n % 2 else n - 1) for n in range(1, 21)]

    def block(pair):
        return status_of(api.change, "tickets", f"SHOP-{pair[0]}", blockers=[f"SHOP-{pair[1]}"])

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(block, pairs)) == [200] * 10 + [409] * 10


def test_the_highest_priority_goes_first_then_the_oldest(world):
    keys = [world.file(priority=priority) for priority in (3, 2, 1, 2)]
    world.contributor.change("tickets", keys[3], conductor=world.conductor)
    assert [world.start().ticket for _ in keys] == [keys[2], keys[1], keys[3], keys[0]]
    assert world.start() is None


def test_a_move_closes_the_run_and_the_next_waits_for_its_agent_to_be_gone(world):
    key, other = world.file(), world.add_conductor("second")
    agent = world.start()
    assert world.waiting(key) == []
    agent.change("tickets", key, state="working")
    assert status_of(agent.get, "tickets", key) == 401
    assert ([run["state"] for run in world.ticket(key)["runs"]], world.waiting(key)) == (
        ["done"],
        ["finalising"],
    )
    assert world.start() is None
    world.finalise(agent)
    assert (world.start(other), world.start().ticket) == (None, key)


def test_a_blocked_ticket_waits_and_then_follows_its_blockers_conductor(world):
    first, other = world.file(), world.add_conductor("second")
    second = world.file(blockers=[first], priority=1)
    world.work("working")
    assert (world.waiting(second), world.start(other)) == (["blocked"], None)
    world.work("done")
    assert (world.start(other), world.start().ticket) == (None, second)


@pytest.mark.parametrize(
    ("fields", "code"),
    [({"active": False}, "conductor-stopped"), ({"served_states": ["review"]}, "state-not-served")],
)
def test_a_conductor_takes_only_what_it_serves(world, fields, code):
    key = world.file()
    world.machine.change("conductors", world.conductor, **fields)
    assert (world.start(), world.waiting(key)) == (None, [code])


def test_a_ticket_moved_before_any_claim_goes_to_the_only_conductor(world):
    key = world.file()
    world.contributor.change("tickets", key, state="working")
    assert world.start().ticket == key


def test_with_several_conductors_such_a_ticket_must_be_assigned(world):
    world.add_conductor("second")
    key = world.file()
    world.contributor.change("tickets", key, state="working")
    assert (world.start(), world.waiting(key)) == (None, ["no-conductor"])


def test_asking_again_with_the_same_key_gives_the_same_run(world):
    world.file(), world.file()
    first, second = (claim(world.machine, world.conductor, key="one") for _ in range(2))
    assert first["data"]["id"] == second["data"]["id"]


def test_three_failures_park_it_until_a_retry_and_a_limit_counts_for_nothing(world):
    key = world.file()
    for outcome in ({"state": "failed"}, {"state": "cancelled", "hit_limit": True}) * 2 + (
        {"state": "failed"},
    ):
        world.finalise(world.start(), **outcome)
    assert (world.start(), world.waiting(key)) == (None, ["parked"])
    world.contributor.act(key, "retry")
    world.finalise(world.start(), state="failed")
    assert world.start().ticket == key


@pytest.mark.parametrize(
    ("cancel", "cause"),
    [
        (
            lambda w, a: w.contributor.change("runs", a.run, state="cancelled"),
            "cancelled by contributor",
        ),
        (
            lambda w, a: a.act(a.ticket, "cancel-runs", reason="stuck"),
            "cancelled by claude (run {}): stuck",
        ),
        (
            lambda w, a: w.contributor.change("tickets", a.ticket, conductor=None),
            "conductor reassigned",
        ),
        (
            lambda w, a: w.contributor.change("tickets", a.ticket, frozen=True, frozen_reason="no"),
            "frozen by contributor: no",
        ),
    ],
)
def test_each_way_to_cancel_logs_its_cause(world, cancel, cause):
    key, agent = world.file(), world.start()
    world.contributor.change("tickets", key, conductor=world.conductor, title="The same conductor")
    cancel(world, agent)
    [run] = world.ticket(key)["runs"]
    assert (run["state"], run["error_log"]) == ("cancelled", cause.format(agent.run))
    assert world.ticket(key)["state"] == "qualification"


def test_a_gate_freezes_a_ticket_until_a_person_approves(world):
    world.admin.change("projects", world.key, approve_before=["working"])
    key = world.file()
    world.work("working")
    assert (world.start(), world.ticket(key)["frozen_for"]) == (None, "approval")
    assert status_of(world.machine.change, "tickets", key, frozen=False) == 403
    world.contributor.change("tickets", key, frozen=False)
    assert world.start().ticket == key
    history = [(e["actor"], e["subject"]) for e in world.admin.find("events", ticket=key)]
    assert {
        ("the oven", "frozen"),
        ("contributor", "frozen"),
        ("machine builder", "conductor"),
    } <= set(history)


@pytest.mark.parametrize(
    ("cap", "effort"),
    [
        ({"max_runs": 2}, {}),
        ({"max_minutes": 2}, {"seconds": 60}),
        ({"max_tokens": 10}, {"tokens": 5}),
    ],
)
def test_a_cap_ends_a_loop_that_never_fails(world, cap, effort):
    world.admin.change("projects", world.key, **cap)
    key = world.file()
    for state in ("working", "review"):
        agent = world.start()
        agent.change("tickets", key, state=state)
        world.finalise(agent, **effort)
    assert world.start() is None
    assert "and the cap is" in world.ticket(key)["frozen_reason"]
    world.contributor.act(key, "retry")
    assert world.start().ticket == key


def test_only_its_owner_assigns_work_to_a_machine_unless_it_is_shared(world):
    key = world.file()
    assert status_of(world.admin.change, "tickets", key, conductor=world.conductor) == 403
    world.contributor.change("machines", world.machine_id, assignable_by="contributors")
    world.admin.change("tickets", key, conductor=world.conductor)
    world.contributor.change("machines", world.machine_id, assignable_by="owner")


def test_agents_see_a_review_only_once_the_assignee_accepts_it(world):
    key = world.file(assignee=world.members["contributor"]["user"])
    review = world.admin.create(
        "comments", ticket=key, body="No.", kind="review", review_state="draft"
    )["id"]
    assert list(world.contributor.find("comments", ticket=key)) == []
    assert status_of(world.admin.change, "comments", review, review_state="accepted") == 403
    world.admin.change("comments", review, review_state="submitted")
    agent = world.start()
    assert (list(agent.find("comments")), status_of(agent.get, "comments", review)) == ([], 404)
    world.contributor.change("comments", review, review_state="accepted")
    assert [comment["body"] for comment in agent.find("comments")] == ["No."]
    agent.change("tickets", key, state="working")
    world.finalise(agent)
    world.work("review")
    assert (
        world.start().create("comments", ticket=key, body="Fine.", kind="review")["review_state"]
        == "accepted"
    )
