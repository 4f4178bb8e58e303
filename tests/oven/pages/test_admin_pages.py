"""The pages for people, workspaces, machines and measurements, in a real browser."""

import re

import pytest
from browser import MARKUP, assert_accessible, assert_fits_a_phone, needs_axe, press, sign_in
from oven_people import PASSWORD, Person, newcomer, start_agent, works
from playwright.sync_api import expect

from baker_oven.client.api import post_form

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def open_as(page, world, rank, path):
    person = newcomer(world, rank)
    sign_in(page, person.api)
    page.goto(path.replace("WORKSPACE", f"/workspaces/{world.workspace}"))
    return person


def unfold(page, words):
    summary = page.locator("main summary", has_text=words)
    summary.click()
    return summary.locator("..")


def type_and_enter(page, first, *more):
    """Into the field that has the focus, and those after it."""
    expect(page.locator("input:focus")).to_have_count(1)
    page.keyboard.type(first)
    for text in more:
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_an_admin_invites_a_person_who_joins_by_keyboard(world, page, other_page):
    open_as(page, world, "admin", "WORKSPACE/people")
    page.get_by_label("For whom").fill(MARKUP)
    page.get_by_label("web").check()
    page.get_by_role("button", name="Make a link").dblclick()
    link = page.get_by_label("Invitation link").input_value()
    assert [each["note"] for each in world.admin.find("invitations")].count(MARKUP) == 1
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == link

    other_page.goto(link)
    type_and_enter(other_page, f"n{world.key}", PASSWORD, PASSWORD)

    expect(other_page.locator("main").get_by_role("link", name="Shop", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_label(f"Rank of n{world.key}")).to_have_value("contributor")
    expect(page.get_by_label("Invitation link")).to_have_count(0)
    press(page, f"Remove n{world.key}")
    other_page.reload()
    assert "/login" in other_page.url


def test_an_admin_adds_renames_and_deletes_what_a_workspace_holds(world, page):
    admin = open_as(page, world, "admin", "WORKSPACE/teams")
    page.get_by_label("Name of the new team").fill("ops")
    page.get_by_role("button", name="Add team").dblclick()
    team = unfold(page, "Edit ops")
    expect(page.locator(".refusal")).to_have_count(0)
    team.get_by_label("Name").fill("operations")
    press(team, "Save")
    press(unfold(page, "Edit web"), "Delete team")
    assert [t["name"] for t in world.admin.find("teams", workspace=world.workspace)] == [
        "operations"
    ]

    page.get_by_role("link", name="Vocabulary").click()
    page.get_by_label("New label").fill("urgent")
    press(page, "Add label")
    press(page, "Delete the type chore")
    terms = {each["name"] for each in world.admin.find("terms", workspace=world.workspace)}
    assert "urgent" in terms and "chore" not in terms

    key = f"Y{world.key[1:]}"
    page.get_by_role("link", name="Projects", exact=True).click()
    page.get_by_label("Name").fill("Depot")
    page.get_by_label("Key").fill(key.lower())
    press(page, "Add project")
    page.get_by_role("link", name="Settings of Depot").click()
    page.get_by_label("Name").first.fill("Store")
    page.get_by_label("Hold the tickets").check()
    press(page, "Save")
    press(page, "Archive project")
    project = world.admin.get("projects", key)
    assert [project[name] for name in ("name", "hold_agent_tickets", "archived")] == [
        "Store",
        True,
        True,
    ]
    press(page, "Restore project")
    press(page, "Delete project")

    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_label("Name of the new workspace").fill(admin.name)
    press(page, "Add workspace")
    expect(page.get_by_role("heading", name="No project yet")).to_be_visible()
    assert [each["key"] for each in admin.api.find("projects")] == [world.key]


def test_two_admins_undo_nothing_of_each_others(world, page):
    open_as(page, world, "admin", "WORKSPACE/teams")
    members = world.admin.get("teams", world.team)["members"]
    guest, teamless = (world.members[name]["user"] for name in ("guest", "teamless"))
    world.admin.change("teams", world.team, members=[m for m in members if m != guest])
    team = unfold(page, "Edit web")
    team.get_by_label("teamless").check()
    team.get_by_label("admin", exact=True).check()
    press(team, "Save")
    now = world.admin.get("teams", world.team)["members"]
    # Other tests share this person, who must go on seeing nothing.
    world.admin.change("teams", world.team, members=members)
    assert teamless in now and guest not in now and len(now) == len(members) + 1

    page.goto(f"/projects/{world.key}/settings")
    world.admin.change("projects", world.key, approve_before=["working"], max_runs=7)
    environment = unfold(page, "New environment")
    environment.get_by_label("Name").fill("half typed")
    page.get_by_label("Minutes").fill("90")
    press(page, "Save")
    expect(environment.get_by_label("Name")).to_have_value("half typed")
    world.admin.change("projects", world.key, max_minutes=60)
    page.get_by_label("Minutes").fill("120")
    press(page, "Save")
    expect(page.locator(".error")).to_contain_text("changed this meanwhile, to: 60")
    project = world.admin.get("projects", world.key)
    assert [project[name] for name in ("approve_before", "max_runs", "max_minutes")] == [
        ["working"],
        7,
        60,
    ]


def test_a_refused_menu_shows_what_is_true_and_two_choices_both_hold(world, page):
    admin, people = newcomer(world, "admin"), [Person(world.server) for _ in range(2)]
    workspace = admin.api.create("workspaces", name=admin.name)["id"]
    for person in people:
        admin.api.create("memberships", workspace=workspace, username=person.name)
    sign_in(page, admin.api)
    page.goto(f"/workspaces/{workspace}/people")

    page.get_by_label(f"Rank of {admin.name}").select_option("guest")
    press(page, f"Save the rank of {admin.name}")
    expect(page.locator(".refusal")).to_contain_text("must keep at least one admin")
    expect(page.get_by_label(f"Rank of {admin.name}")).to_have_value("admin")

    for saved, person in enumerate(people[:2], 1):
        page.get_by_label(f"Rank of {person.name}", exact=True).select_option("guest")
        press(page, f"Save the rank of {person.name}")
        expect(page.locator("option[value=guest][selected]")).to_have_count(saved)
    ranks = [each["rank"] for each in admin.api.find("memberships", workspace=workspace)]
    assert ranks == ["admin", "guest", "guest"]


def test_a_contributor_keeps_environments_charts_and_their_own_machine(world, page):
    person = open_as(page, world, "contributor", f"/projects/{world.key}/settings")
    expect(page.get_by_role("button", name=re.compile("Save|Archive"))).to_have_count(0)
    environment = unfold(page, "New environment")
    environment.get_by_label("Name").fill("qa")
    environment.get_by_label("Address").fill("https://qa.example.com")
    press(page, "Add environment")
    [stored] = person.api.find("environments")
    assert stored["url"] == "https://qa.example.com"

    world.file()
    world.finalise(world.start(), state="failed", tokens=1234)
    page.goto(f"/projects/{world.key}/measurements")
    page.get_by_label("Show").select_option(label="Total tokens of runs")
    page.get_by_label("By", exact=True).select_option("priority")
    press(page, "Add chart")
    expect(page.locator(".refusal")).to_contain_text("Runs can be grouped by")
    page.get_by_label("By", exact=True).select_option("day")
    press(page, "Add chart")
    expect(unfold(page, "Total tokens of runs, by day")).to_contain_text("1,234")

    start_agent(world, person)
    page.goto("/machines")
    page.get_by_label("Who may assign").select_option("contributors")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert next(person.api.find("machines", owner=person.id))["assignable_by"] == "contributors"


def test_a_guest_only_reads_and_sees_no_label_of_a_hidden_project(world, page):
    hidden = f"X{world.key[1:]}"
    world.admin.create("projects", workspace=world.workspace, key=hidden, name="Secret")
    world.admin.create("tickets", project=hidden, title="Plan", labels=["layoffs-q1"])
    world.admin.create("invitations", workspace=world.workspace, note="Secret")
    open_as(page, world, "guest", "/workspaces")
    for path in everyones_pages(world):
        assert page.goto(path).ok
        expect(page.locator("main").locator("form")).to_have_count(0)
        assert not re.search("Secret|layoffs", page.content())
    assert page.goto(f"/projects/{hidden}/settings").status == 404


def test_two_tabs_sign_in_agree_to_a_terminal_and_revoke_it(world, page):
    person, second = newcomer(world, "guest"), page.context.new_page()
    offer = post_form(f"{world.url}/oauth/device-authorization/", {"client_id": "baker"})
    page.goto("/account")
    second.goto("/oauth/device/")
    for tab in (page, second):
        tab.get_by_label("Name").fill(person.name)
        tab.get_by_label("Password").fill(PASSWORD)
        press(tab, "Sign in")
    second.get_by_label("Code").fill(offer["user_code"].lower())
    press(second, "Continue")
    press(second, "Agree")
    expect(second.get_by_role("heading", name="You have agreed")).to_be_visible()

    terminal = person.terminal()
    page.reload()
    expect(page.locator("li", has_text="this one")).to_contain_text("Chrome on")
    press(page, "Revoke laptop")
    assert not works(terminal)


def test_a_double_click_changes_a_password_and_keeps_the_person_signed_in(world, page):
    open_as(page, world, "contributor", "/account")
    page.get_by_role("link", name="Change password").click()
    page.get_by_label("Old password").fill(PASSWORD)
    for field in page.get_by_label("New password").all():
        field.fill(PASSWORD[::-1])
    page.get_by_role("button", name="Change password").dblclick(delay=50)
    expect(page.get_by_role("status")).to_contain_text("Your password is changed")


def everyones_pages(world):
    tabs = ("", "/people", "/teams", "/vocabulary", "/settings")
    of_project = (f"/projects/{world.key}/{name}" for name in ("settings", "measurements"))
    return [*(f"/workspaces/{world.workspace}{tab}" for tab in tabs), *of_project, "/machines"]


@needs_axe
@pytest.mark.parametrize("rank", ["admin", "guest"])
def test_every_page_is_accessible_and_fits_a_phone(world, page, rank):
    world.file("W" * 200, method="quick", conductor=world.conductor, labels=["l" * 60])
    world.work("done")
    world.file()
    world.finalise(world.start(), state="failed", tokens=1234)
    world.start()
    world.admin.create("teams", workspace=world.workspace, name=MARKUP)
    world.admin.create("environments", project=world.key, name=MARKUP, url="https://example.com")
    world.admin.create("invitations", workspace=world.workspace, note="N" * 100)
    open_as(page, world, rank, "/account").terminal()
    for path in (*everyones_pages(world), "/account"):
        assert page.goto(path).ok
        page.locator("main details:not(.menu)").evaluate_all("all => all.map(d => d.open = true)")
        expect(page.locator("main img")).to_have_count(0)
        assert_accessible(page)
        assert_fits_a_phone(page)


@needs_axe
def test_the_ways_in_are_accessible_and_fit_a_phone(world, page):
    def check():
        assert_accessible(page)
        assert_fits_a_phone(page)

    page.goto("/join/spent")
    check()
    page.goto("/login")
    type_and_enter(page, world.key, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    check()
    page.goto(world.admin.create("invitations", workspace=world.workspace)["link"])
    type_and_enter(page, f"n{world.key}", "short", "short")
    expect(page.locator(".error")).to_contain_text("too short")
    check()
    offer = post_form(f"{world.url}/oauth/device-authorization/", {"client_id": "baker"})
    open_as(page, world, "guest", "/account/password")
    check()
    page.goto(f"/oauth/device/?user_code={offer['user_code']}")
    check()
    press(page, "Continue")
    check()
