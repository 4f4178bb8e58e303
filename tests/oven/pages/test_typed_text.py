"""Typed text is never lost, a write happens once, and a page says when it is out of date."""

import pytest
from browser import press, sign_in
from playwright.sync_api import expect
from ticket_work import act, ask, comments_of

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


@pytest.fixture
def key(world, page):
    key = world.file(labels=["cart", "tax"])
    sign_in(page, world.contributor)
    page.goto(f"/tickets/{key}")
    return key


def test_text_outlives_another_button_a_refresh_a_reload_and_the_session(world, page, key):
    comment = page.get_by_label("Comment", exact=True)
    comment.fill("Half a thought")
    page.get_by_text("Move", exact=True).click()
    press(page, "To plan")
    world.admin.create("comments", ticket=key, body="From elsewhere")
    expect(page.locator("#thread")).to_contain_text("From elsewhere")
    page.reload()
    expect(comment).to_have_value("Half a thought")
    page.context.clear_cookies(name="oven_session")
    page.get_by_role("button", name="Comment").click()
    expect(page.locator("#notice")).to_contain_text("Your session has ended")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page, world.contributor)
    page.goto(f"/tickets/{key}")
    press(page, "Comment")
    assert comments_of(world, key) == ["From elsewhere", "Half a thought"]
    expect(comment).to_have_value("")


def test_a_form_still_works_after_signing_in_again_in_another_tab(world, page, key):
    page.get_by_label("Comment", exact=True).fill("Still here")
    page.context.clear_cookies()
    sign_in(page.context.new_page(), world.contributor)
    press(page, "Comment")
    assert comments_of(world, key) == ["Still here"]


def test_a_502_is_told_and_sending_again_saves_once(world, page, key):
    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    page.route(f"**/tickets/{key}", lose_the_answer)
    notice = page.locator("#notice")
    expect(notice).to_contain_text("error 502, so this page may be out of date")
    page.unroute_all(behavior="wait")
    expect(notice).to_be_hidden()
    page.route(f"**/tickets/{key}", lose_the_answer)
    page.get_by_label("Comment", exact=True).fill("Once")
    page.get_by_role("button", name="Comment").click()
    expect(notice).to_contain_text("may not be saved")
    page.unroute_all(behavior="wait")
    page.reload()
    press(page, "Comment")
    assert comments_of(world, key) == ["Once"]


def test_a_double_click_makes_one(world, page, key):
    page.get_by_label("Comment", exact=True).fill("Once")
    page.get_by_role("button", name="Comment").dblclick()
    expect(page.locator(".entry")).to_have_count(1)
    page.goto(f"/projects/{world.key}/new")
    page.get_by_label("Title").fill("Twice?")
    page.get_by_role("button", name="File ticket").dblclick()
    expect(page.locator("h1")).to_have_text("Twice?")
    assert comments_of(world, key) == ["Once"]
    assert len(list(world.admin.find("tickets", project=world.key))) == 2
    page.goto(f"/projects/{world.key}/new")
    expect(page.get_by_label("Title")).to_have_value("")


def test_a_stale_answer_lifts_no_approval_and_is_kept(world, page, key):
    world.admin.change("projects", world.key, approve_before=["working"])
    ask(world, "Which plan?")
    page.get_by_label("Your answer").fill("The free one.")
    act(world.admin, key, "answer", text="The paid one.")
    world.work("working")
    expect(page.locator("#outdated")).to_be_visible()
    press(page, "Answer and unfreeze")
    expect(page.locator(".refusal")).to_contain_text("Nothing was saved")
    expect(page.locator("#unsent pre")).to_have_text("The free one.")
    assert world.ticket(key)["frozen_for"] == "approval"


def test_an_answer_to_an_older_question_is_refused_even_after_a_reload(world, page, key):
    ask(world, "Which plan?")
    page.reload()
    page.get_by_label("Your answer").fill("Yes.")
    act(world.admin, key, "answer")
    ask(world, "Delete the database?")
    page.reload()
    press(page, "Answer and unfreeze")
    expect(page.locator(".refusal")).to_contain_text("has changed since you read it")
    assert world.ticket(key)["frozen"]
    page.get_by_label("Your answer").fill("No!")
    press(page, "Answer and unfreeze")
    assert comments_of(world, key) == ["No!"]


def test_an_edit_writes_only_its_changes_and_a_stale_one_is_refused(world, page, key):
    page.goto(f"/tickets/{key}/edit")
    page.get_by_label("Title").fill("Mine")
    page.get_by_label("tax", exact=True).uncheck()
    page.reload()
    expect(page.get_by_text("changes that you have not saved")).to_be_visible()
    world.admin.change("tickets", key, title="Theirs", priority=1, labels=["cart", "tax", "new"])
    press(page, "Save")
    expect(page.locator(".error")).to_have_text("Somebody has changed this meanwhile, to: Theirs")
    expect(page.get_by_label("Title")).to_have_value("Mine")
    expect(page.get_by_label("Priority")).to_have_value("1")
    assert world.ticket(key)["labels"] == ["cart", "new", "tax"]
    press(page, "Save")
    ticket = world.ticket(key)
    assert (ticket["title"], ticket["priority"], ticket["labels"]) == ("Mine", 1, ["cart", "new"])
