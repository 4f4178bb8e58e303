"""The pages of tickets and runs pass axe-core, fit a phone and work by keyboard."""

import pytest
from browser import assert_accessible, assert_fits_a_phone, needs_axe, press, sign_in
from playwright.sync_api import expect
from ticket_work import ask, finish

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]
_STEPS = "--- agent\nPrompt: Go\nAgent: # Plan\n$ ls\n    Failed: no\n| > Read a\nError: limit\n"


def check(page, path):
    page.goto(path)
    assert_accessible(page)
    assert_fits_a_phone(page)


@needs_axe
def test_empty_pages(world, page):
    sign_in(page, world.contributor)
    board = f"/projects/{world.key}"
    for path in (board, f"{board}/tickets?q=none", "/tickets/NO-1"):
        check(page, path)
    sign_in(page, world.apis["outsider"])
    for path in ("/", "/needs-you"):
        check(page, path)


@needs_axe
def test_filled_pages(world, page):
    done = finish(world, "done")
    body = f"### Deep\n\n{'x' * 500}\n\n| a | b |\n|--:|---|\n| 1 | 2 |\n\n    {'y' * 300}"
    asking = world.file("W" * 200, body=body, labels=["L" * 60], priority=1, blockers=[done])
    ask(world, "Which?")
    world.file(ticket_type="bug", assignee=world.members["guest"]["user"])
    run = world.start().run
    world.machine.change("runs", run, transcript=_STEPS)
    sign_in(page, world.contributor)
    board = f"/projects/{world.key}"
    for path in (board, f"{board}/tickets", "/needs-you", f"/tickets/{asking}", f"/runs/{run}"):
        check(page, path)
    page.get_by_text("Stop", exact=True).click()
    assert_accessible(page)
    assert_fits_a_phone(page)
    page.goto(f"/tickets/{done}")
    page.get_by_role("button", name="Comment on line 8").click()
    assert_accessible(page)
    assert_fits_a_phone(page)
    page.goto(f"/tickets/{asking}/edit")
    page.get_by_label("Parent").fill("NO-1")
    press(page, "Save")
    expect(page.locator(".refusal")).to_be_focused()
    assert_accessible(page)
    assert_fits_a_phone(page)


def test_a_ticket_is_filed_held_and_commented_on_by_keyboard_alone(world, page):
    def tab_to(target):
        target.wait_for()
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("target => target === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}")

    def enter_on(target):
        tab_to(target)
        page.keyboard.press("Enter")

    sign_in(page, world.contributor)
    page.goto(f"/projects/{world.key}")
    enter_on(page.get_by_role("link", name="New ticket"))
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.type("By keyboard\n")
    menu = page.locator("summary", has_text="Hold")
    enter_on(menu)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Hold the ticket")).to_be_hidden()
    page.keyboard.press("Enter")
    enter_on(page.get_by_role("button", name="Hold the ticket"))
    expect(page.get_by_role("heading", name="On hold")).to_be_visible()
    tab_to(page.get_by_label("Comment", exact=True))
    page.keyboard.type("Later")
    enter_on(page.get_by_role("button", name="Comment"))
    expect(page.locator(".entry.comment")).to_contain_text("Later")
    expect(page.get_by_role("button", name="Comment")).to_be_focused()
