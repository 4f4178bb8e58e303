"""Stale and repeated writes, changed settings, and what an agent or a guest must not reach."""

import pytest
from oven_world import status_of


def test_a_write_from_an_old_version_is_refused_and_one_with_none_succeeds(world):
    for kind, key, field in (
        ("tickets", world.file(), "title"),
        ("projects", world.key, "name"),
        ("teams", world.team, "name"),
    ):
        old = world.admin.get(kind, key)["version"]
        new = world.admin.change(kind, key, version=old, **{field: "First"})["version"]

        assert status_of(world.admin.change, kind, key, version=old, **{field: "Stale"}) == 409
        assert world.admin.get(kind, key)[field] == "First" and new > old
        assert world.admin.change(kind, key, **{field: "Blind"})[field] == "Blind"


def test_a_stale_answer_lifts_no_approval(world):
    world.admin.change("projects", world.key, approve_before=["working"])
    key, agent = world.file(), world.start()
    asked = agent.change("tickets", key, frozen=True, frozen_reason="Which?")["version"]
    world.finalise(agent)
    world.contributor.act(key, "answer", text="This.", version=asked)
    world.work("working")

    assert status_of(world.admin.act, key, "answer", text="That.", version=asked) == 409

    assert world.ticket(key)["frozen_for"] == "approval"
    assert [each["body"] for each in world.admin.find("comments", ticket=key)] == ["This."]


def test_a_request_that_is_sent_again_with_its_key_makes_one(world):
    world.contributor.headers["Idempotency-Key"] = world.key
    try:
        assert status_of(world.file, title="") == 400
        assert world.file() == world.file()
    finally:
        world.contributor.headers.clear()
    assert len(list(world.admin.find("tickets", project=world.key))) == 1


def test_a_changed_cap_applies_to_waiting_tickets_and_keeps_their_count(world):
    key = world.file()
    world.work("plan"), world.work("working")

    for cap, reason in ((1, "cap is 1"), (2, "cap is 2"), (3, "")):
        world.admin.change("projects", world.key, max_runs=cap)
        ticket = world.ticket(key)
        assert reason in ticket["frozen_reason"] and ticket["frozen"] == bool(reason)

    world.work("review")
    assert "used 3 runs" in world.ticket(key)["frozen_reason"]


def test_an_approval_applies_to_queued_tickets_and_outlasts_a_hold(world):
    queued, held = world.file(), world.file(frozen=True, frozen_reason="Later.")

    world.admin.change("projects", world.key, approve_before=["qualification"])

    assert not world.start() and world.ticket(held)["frozen_reason"] == "Later."
    assert world.admin.change("tickets", held, frozen=False)["frozen_for"] == "approval"
    world.admin.change("projects", world.key, approve_before=[])
    assert {world.start().ticket, world.start().ticket} == {queued, held}


def test_an_archived_project_takes_no_ticket_and_runs_none(world):
    key = world.file()
    world.admin.change("projects", world.key, archived=True)
    assert (status_of(world.file), world.start(), world.waiting(key)) == (409, None, ["archived"])


def test_a_label_shows_only_where_its_tickets_do(world):
    hidden = f"H{world.key[:8]}"
    world.admin.create("projects", workspace=world.workspace, key=hidden, name="Hidden")
    world.admin.create("tickets", project=hidden, title="Plan", labels=["layoffs-q1"])
    world.file(labels=["web"])

    def labels(name):
        found = world.apis[name].find("terms", workspace=world.workspace, vocabulary="label")
        return {term["name"] for term in found}

    assert (labels("guest"), labels("admin")) == ({"web"}, {"web", "layoffs-q1"})


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"labels": ["agent:cheap", "web"]}, 200),
        ({"labels": ["agent:unsandboxed"]}, 403),
        ({"labels": ["agent:cheap@review"]}, 403),
        ({"method": "quick"}, 403),
    ],
)
def test_an_agent_chooses_neither_its_childs_agent_nor_a_way_round_review(world, fields, status):
    world.file(labels=["agent:cheap"])
    agent = world.start()
    assert status_of(agent.create, "tickets", project=world.key, title="x", **fields) == status


def test_an_agent_posts_no_verification_and_history_names_the_conductor(world):
    key, agent = world.file(), world.start()
    assert status_of(agent.create, "comments", ticket=key, kind="verification", body="Ok") == 403
    events = [e for e in world.admin.find("events", ticket=key) if e["subject"].startswith("run")]
    assert [event["conductor"] for event in events] == ["first", "first"]


def test_a_type_brings_its_method_and_a_quick_ticket_is_still_approved(world):
    world.admin.change("projects", world.key, approve_before=["working"])
    bug, quick = (
        world.ticket(world.file(ticket_type="bug")),
        world.ticket(world.file(method="quick")),
    )
    assert (bug["method"], quick["state"], quick["frozen_for"]) == ("bug", "working", "approval")
    assert world.admin.change("tickets", world.file(), method="quick")["state"] == "working"


def test_no_circle_of_waiting_goes_through_an_epic(world):
    epic = world.file(ticket_type="epic")
    child, after = world.file(parent=epic), world.file(blockers=[epic])
    assert status_of(world.admin.change, "tickets", child, blockers=[after]) == 409
    assert world.file(parent=epic, blockers=[epic])


def test_an_approval_that_is_turned_on_during_a_run_holds_the_next_one(world):
    key, agent = world.file(), world.start()
    world.admin.change("projects", world.key, approve_before=["qualification"])
    assert not world.ticket(key)["frozen"]

    world.finalise(agent, state="cancelled", hit_limit=True)

    assert world.ticket(key)["frozen_for"] == "approval"


@pytest.mark.parametrize("change", [{"conductor": None}, {"ticket_type": "epic"}])
def test_a_request_to_merge_does_not_outlive_what_it_was_for(world, change):
    world.machine.change("conductors", world.conductor, checks=True)
    key = world.file(method="quick")
    world.work("done")
    world.machine.act(key, "check", moves=1, verdict="passed")
    world.contributor.act(key, "merge")
    assert not world.admin.change("tickets", key, **change)["merge_asked"]


def test_a_key_that_is_sent_again_shows_nothing_that_is_out_of_sight_now(world):
    other = f"O{world.key[:8]}"
    world.admin.create(
        "projects", workspace=world.workspace, key=other, name="x", teams=[world.team]
    )
    world.contributor.headers["Idempotency-Key"] = world.key
    try:
        world.contributor.create("tickets", project=other, title="Plan")
        world.admin.change("projects", other, teams=[])
        assert status_of(world.file) == 404
    finally:
        world.contributor.headers.clear()


@pytest.mark.parametrize(
    ("method", "route"),
    [("OPTIONS", "me"), ("OPTIONS", "sign-ins"), ("GET", "tickets?page[cursor]=cD14")],
)
def test_an_odd_request_is_refused_and_breaks_nothing(world, method, route):
    world.file()
    assert status_of(world.admin.call, method, route) in (400, 405)
