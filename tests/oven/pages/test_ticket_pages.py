"""Filing, finding and deciding about tickets, in a real browser."""

import pytest
from browser import MARKUP, press, sign_in
from playwright.sync_api import expect
from ticket_work import COMMIT, act, ask, comments_of, finish, pass_check

from baker_oven.client.thread import discussion

pytestmark = pytest.mark.needs("chromium")


def test_a_ticket_is_filed_with_every_field_held_edited_and_released(world, page):
    blocker, parent = world.file(labels=["cart"]), world.file()
    world.contributor.create("environments", project=world.key, name="staging")
    sign_in(page, world.contributor)
    page.goto(f"/projects/{world.key}")
    page.get_by_role("link", name="New ticket").click()
    page.get_by_label("Title").fill(MARKUP)
    page.get_by_label("Description").fill(f"**Bold** {MARKUP} [x](javascript:alert(1))")
    page.get_by_text("Preview").click()
    expect(page.locator(".preview strong")).to_have_text("Bold")
    for label, option in (
        ("Type", "bug"),
        ("Priority", "P1, urgent"),
        ("Assignee", "guest"),
        ("Conductor", "first on builder"),
    ):
        page.get_by_label(label, exact=True).select_option(label=option)
    for label in ("cart", "admin", "staging", "Hold it until it is ready"):
        page.get_by_label(label, exact=True).check()
    for label, text in (
        ("New labels", "tax, agent:codex"),
        ("Blocked by", blocker.lower()),
        ("Parent", parent),
        ("Source", "javascript:alert(1)"),
    ):
        page.get_by_label(label).fill(text)
    press(page, "File ticket")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("main img, [href^=javascript]")).to_have_count(0)
    filed = world.ticket(key := f"{world.key}-3")
    expected = {
        "ticket_type": "bug",
        "method": "bug",
        "priority": 1,
        "labels": ["agent:codex", "cart", "tax"],
        "assignee": world.members["guest"]["user"],
        "conductor": world.conductor,
        "blockers": [blocker],
        "parent": parent,
        "frozen_for": "hold",
    }
    assert {name: filed[name] for name in expected} == expected
    assert len(filed["reviewers"]) == len(filed["environments"]) == 1

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Title").fill("Tax  is wrong")
    page.get_by_label("tax", exact=True).uncheck()
    page.get_by_label("Parent").fill("")
    press(page, "Save")
    press(page, "Release")
    edited = world.ticket(key)
    assert {name for name in expected if edited[name] != filed[name]} == {
        "labels",
        "parent",
        "frozen_for",
    }
    assert (edited["title"], edited["labels"]) == ("Tax is wrong", ["agent:codex", "cart"])


@pytest.mark.slow
def test_the_board_is_in_running_order_refreshes_itself_and_keeps_its_filter(world, page):
    sign_in(page, world.contributor)
    page.goto(f"/projects/{world.key}")
    expect(page.get_by_role("link", name="File the first ticket")).to_be_visible()
    world.file("Low", priority=3, labels=["cart"])
    world.file("Held", priority=1, frozen=True)
    world.file("Urgent", priority=1, ticket_type="bug", assignee=world.members["guest"]["user"])
    world.contributor.change("tickets", world.file("Dropped"), state="cancelled")
    titles = page.locator("#results strong")
    expect(titles).to_have_text(["Urgent", "Low", "Held"])
    for label, value, title in (
        ("Label", "cart", "Low"),
        ("Type", "bug", "Urgent"),
        ("Person", "guest", "Urgent"),
    ):
        page.goto(f"/projects/{world.key}")
        page.get_by_label(label, exact=True).select_option(value)
        page.wait_for_url(f"**?{label.lower()}={value}")
        expect(titles).to_have_text([title])
    page.reload()
    expect(page.get_by_label("Person")).to_have_value("guest")
    page.get_by_label("Search").fill("held")
    page.get_by_role("link", name="clear the filter").click()
    page.get_by_role("link", name="Cancelled tickets").click()
    expect(titles).to_have_text(["Dropped"])


@pytest.mark.slow
def test_on_a_phone_working_is_on_the_first_screen(world, page):
    world.server.fill(world.key, 30)
    world.file("Under way", method="quick")
    sign_in(page, world.contributor)
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"/projects/{world.key}")
    expect(page.get_by_text("Under way")).to_be_in_viewport()


@pytest.mark.slow
def test_needs_you_leads_to_a_question_an_approval_and_a_retry(world, page):
    world.admin.change("projects", world.key, approve_before=["working"])
    key = world.file()
    ask(world, "Which **plan**?")
    sign_in(page, world.contributor)

    def follow(group):
        page.goto("/needs-you")
        expect(page.locator("#needs-you-count .count")).to_be_visible()
        page.locator(f"#{group} a", has_text=key).click()

    follow("questions")
    page.get_by_label("Your answer").fill("The *free* one.")
    press(page, "Answer and unfreeze")
    question = page.locator(".entry.question")
    expect(question.locator("strong, em")).to_have_text(["plan", "free"])
    world.work("working")
    follow("approvals")
    page.get_by_label("Note").fill("Plan the migration too.")
    press(page, "Send back to plan")
    assert "Plan the migration too." in discussion(world.machine, key)
    world.work("working")
    follow("approvals")
    press(page, "Approve")
    for _ in range(3):
        world.finalise(world.start(), state="failed")
    follow("parked")
    press(page, "Retry")
    assert world.waiting(key) == ["queued"]
    page.get_by_text("Move", exact=True).click()
    page.evaluate("() => { window.confirm = (question) => { window.asked = question; }; }")
    page.get_by_role("button", name="Cancel the ticket").click()
    assert "cannot be opened again" in page.evaluate("window.asked")
    page.reload()
    page.get_by_text("Move", exact=True).click()
    press(page, "Cancel the ticket")
    assert world.ticket(key)["state"] == "cancelled"


@pytest.mark.slow
def test_a_review_with_comments_on_lines_reaches_the_next_agent(world, page):
    key = finish(world, "review")
    sign_in(page, world.admin)
    page.goto(f"/tickets/{key}")
    work = page.locator("#review")
    for text in ("Multiply by the tax", "All 14 tests passed.", "`tax` <b>", "Not merged"):
        expect(work).to_contain_text(text)
    press(page, "Request changes")
    expect(page.locator(".refusal")).to_contain_text("Say what must change")
    page.get_by_role("button", name="Comment on line 7").focus()
    for stroke in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(stroke)
    page.keyboard.type("Add, then round.")
    page.get_by_label("Your review").fill("Nearly.")
    page.reload()
    expect(page.get_by_label("Your comment on line 8")).to_have_value("Add, then round.")
    press(page, "Request changes")
    expect(page.locator("#unsent *")).to_have_count(0)
    assert discussion(world.start(), key).endswith(
        "Nearly.\n\nOn `cart.py, line 8`:\n\n> `` return amount * `tax` <b> ``\n\nAdd, then round."
    )


@pytest.mark.slow
def test_approved_work_is_merged_at_its_machines_owners_wish(world, page, other_page):
    key = finish(world, "review")
    sign_in(other_page, world.admin)
    other_page.goto(f"/tickets/{key}")
    other_page.get_by_label("Your review").fill("Good.")
    press(other_page, "Approve")
    assert comments_of(world, key)[-1] == "Good."
    pass_check(world, key)
    other_page.reload()
    expect(other_page.locator("#review")).to_contain_text("machine of contributor")
    expect(other_page.get_by_role("button", name="Merge")).to_have_count(0)
    sign_in(page, world.contributor)
    page.goto(f"/tickets/{key}")
    press(page, "Squash and merge")
    assert world.ticket(key)["merge_asked"] == "squash"
    act(world.machine, key, "merged", how="squash", commit=COMMIT)
    expect(page.locator("#review")).to_contain_text("It was squashed into")


@pytest.mark.slow
def test_a_comment_is_edited_and_another_clients_review_is_passed_on(world, page):
    key = world.file()
    world.admin.create("comments", ticket=key, kind="review", body="Use decimals.")
    sign_in(page, world.contributor)
    page.goto(f"/tickets/{key}")
    press(page, "Pass it on to the agent")
    page.get_by_label("Comment", exact=True).fill("Frist")
    page.keyboard.press("Control+Enter")
    page.locator(".entry summary", has_text="Edit").click()
    page.get_by_label("Your text").fill("First")
    press(page, "Save")
    assert [c["body"] for c in world.start().find("comments")] == ["Use decimals.", "First"]


@pytest.mark.slow
def test_a_live_run_shows_its_steps_and_is_cancelled_or_held(world, page):
    key, agent = world.file(), world.start()
    sign_in(page, world.contributor)
    page.goto(f"/tickets/{key}")
    expect(page.locator(".history").first).to_contain_text(
        f"conductor first started run {agent.run}"
    )
    page.get_by_role("link", name="Watch or stop").click()
    expect(page.locator("#steps")).to_contain_text("as they happen")
    steps = f"$ {MARKUP}\n    Failed: no such file\n"
    world.machine.change("runs", agent.run, transcript=steps, tokens=12_345)
    expect(page.locator(".step pre")).to_have_text([MARKUP, "Failed: no such file"])
    expect(page.locator("#facts")).to_contain_text("12,345")
    for button, frozen_for in (
        ("Cancel only this run", ""),
        ("Stop it and hold the ticket", "hold"),
    ):
        page.goto(f"/runs/{agent.run}")
        page.get_by_text("Stop", exact=True).click()
        expect(page.get_by_text("Cancelling a run starts another")).to_be_visible()
        press(page, button)
        assert world.finalise(agent)["state"] == "cancelled"
        assert world.ticket(key)["frozen_for"] == frozen_for
        agent = world.start()
    assert agent is None


def test_a_guest_finds_and_reads_work_but_is_asked_for_nothing(world, page):
    key = finish(world, "done", "Round the totals")
    held = world.file("Round the corners", frozen=True)
    sign_in(page, world.apis["guest"])

    page.goto(f"/projects/{world.key}/tickets?q=round&state=held")
    expect(page.locator("#results .key")).to_have_text([held])
    page.goto(f"/projects/{world.key}")
    page.get_by_role("link", name="Round the totals").click()

    expect(page.locator("#review")).to_contain_text("Verification passed.")
    expect(page.locator("main form")).to_have_count(0)
    page.get_by_role("link", name="Needs you").click()
    expect(page.locator("main")).not_to_contain_text(key)
