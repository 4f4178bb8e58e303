"""What an agent is told, what it starts from, and which tickets wait for a person."""

import pytest
from night import adds

pytestmark = pytest.mark.slow


def test_the_prompt_has_the_tickets_kind_its_parent_and_what_it_builds_on(night):
    parent = night.file(title="Payments", body="Cards only.", frozen=True)
    blocker = night.file("summary 'The cart is in cart.py.'; " + adds("cart.py", then="review"))
    night.act(blocker, "review", "summary 'No faults.'; move done")
    key = night.file(
        "move done", ticket_type="bug", labels=["urgent"], parent=parent, blockers=[blocker]
    )
    place = night.api.create("environments", project="APP", name="qa", branch="next")
    night.api.change("tickets", key, environments=[place["id"]])

    night.work(key)

    prompt = night.prompt(key)
    assert "Environment qa: staging, branch next" in prompt
    assert "Type: bug. Labels: urgent." in prompt and "Cards only." in prompt
    assert "The cart is in cart.py." in prompt and "No faults." not in prompt


def test_a_persons_words_outlast_a_flood_of_comments(night):
    flood = "for i in 1 2 3 4; do baker ticket comment $BAKER_TICKET $(seq -s- 5000); done; exit 1"
    key = night.file(flood, "move done")
    night.project.baker("ticket", "comment", key, "Keep the old name.")
    night.work(key)
    assert "Keep the old name." in night.prompt(key, 2) and "left out" in night.prompt(key, 2)


def test_a_child_starts_from_its_parents_work_and_an_epic_waits_for_it(night):
    night.project.edit("baker.toml", "hold_agent_tickets = true", "hold_agent_tickets = false")
    night.act("APP-2", "working", "cp plan.txt part.txt; commit; summary 'Part one.'; move done")
    filing = "baker ticket new Part --method quick; sleep 3; echo plan > plan.txt; commit"
    epic = night.file(f"{filing}; move done || move review", ticket_type="epic")
    night.act(epic, "review", "cp part.txt ~/seen; move done")

    night.work(epic, "APP-2")

    assert night.home.read("seen") == "plan\n" and "Part one." in night.prompt(epic, 1, "review")
    child = night.project.baker_json("ticket", "diff", "APP-2")
    assert "part.txt" in child["diffstat"] and "plan.txt" not in child["diffstat"]
    assert [ticket["key"] for ticket in night.report()["ready"]] == ["APP-2", epic]
    night.merge("--all")
    assert night.project.has("part.txt") and night.project.has("plan.txt")


def test_held_tickets_and_those_that_agents_file_wait_for_a_person(night):
    assert "Frozen" in night.project.baker("ticket", "new", "Later", "--hold")
    key = night.file("baker ticket new Extra; move done")

    night.work(key)

    assert "An agent filed this" in night.ticket("APP-3")["frozen_reason"]
    assert not night.bakery.runs("APP-1") and not night.bakery.runs("APP-3")


def test_a_ticket_moved_before_the_conductor_first_starts_is_worked(night):
    key = night.file(adds("a.txt"), method="default")
    night.project.baker("ticket", "move", key, "working")
    night.work(key)
    assert night.bakery.run_states(key) == ["done"]
