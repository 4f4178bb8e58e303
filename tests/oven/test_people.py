"""Inviting people, taking their rights away, and removing them."""

import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from helpers import BAKER
from oven_people import PASSWORD, Person, Visitor, newcomer, start_agent, works
from oven_world import status_of

from baker_oven.client.api import Api, post_form


def invite(api, workspace, **fields):
    invitation = api.create("invitations", workspace=workspace, **fields)
    return invitation["id"], urlsplit(invitation["link"]).path


def join(url, link, name, password=PASSWORD):
    visitor = Visitor(url)
    visitor.submit(link, username=name, password1=password, password2=password)
    return visitor


def ranks(api, workspace):
    found = api.find("memberships", workspace=workspace, include="user")
    return {each["user"]["username"]: each["rank"] for each in found}


def operate(server, *arguments):
    command = [*BAKER, "serve", *arguments]
    return subprocess.run(command, env=server.env, capture_output=True, text=True)


def test_an_invitation_gives_its_rank_and_teams_once_and_is_stored_as_a_hash(world):
    number, link = invite(world.admin, world.workspace, rank="guest", teams=[world.team])
    assert world.admin.get("invitations", number)["link"] is None
    with closing(sqlite3.connect(world.server.database)) as database:
        assert not any(link.rpartition("/")[2] in line for line in database.iterdump())
    version = world.admin.get("teams", world.team)["version"]

    assert "too short" in join(world.url, link, f"n{world.key}", "tiny").text
    assert "already exists" in join(world.url, link, "Admin").text
    visitor = join(world.url, link, f"n{world.key}")

    assert visitor.open(f"/projects/{world.key}/settings") == 200 and visitor.is_signed_in
    assert ranks(world.admin, world.workspace)[f"n{world.key}"] == "guest"
    assert Visitor(world.url).open(link) == 410
    assert status_of(world.admin.change, "teams", world.team, members=[], version=version) == 409


def test_an_invitation_ends_when_withdrawn_expired_or_its_admin_is_one_no_more(world):
    second = newcomer(world, "admin")
    (withdrawn, first), (expired, late) = (invite(world.admin, world.workspace) for _ in range(2))
    _, orphaned = invite(second.api, world.workspace)
    assert Visitor(world.url).open(orphaned) == 200

    world.admin.call("DELETE", f"invitations/{withdrawn}")
    with closing(sqlite3.connect(world.server.database, timeout=30)) as database, database:
        database.execute("UPDATE oven_invitation SET expires = created WHERE id = ?", [expired])
    for rank in ("contributor", "admin"):
        world.admin.change("memberships", second.membership, rank=rank)

    assert [Visitor(world.url).open(link) for link in (first, late, orphaned)] == [410] * 3


def test_someone_with_an_account_joins_with_it_and_a_member_leaves_the_link_unused(world):
    _, link = invite(world.admin, world.workspace, rank="admin")
    member, stranger = newcomer(world), Person(world.server)
    member.browser().submit(link)
    stranger.browser().submit(link)
    found = ranks(world.admin, world.workspace)
    assert (found[member.name], found[stranger.name]) == ("contributor", "admin")


def test_an_invitation_names_no_team_of_another_workspace(world):
    other = world.admin.create("workspaces", name=f"{world.key} too")["id"]
    assert status_of(invite, world.admin, other, teams=[world.team]) == 400


@pytest.mark.slow
@pytest.mark.parametrize("remover", ["admin", "operator"])
def test_removing_a_person_ends_every_way_in_at_once_and_for_good(world, remover):
    person, server = newcomer(world, "admin"), world.server
    issued = server.operate("add-machine", "builder", "--owner", person.name)
    clients = {
        "key": person.api,
        "terminal": person.terminal(),
        "machine": Api({"url": world.url, "token": "none", **issued}),
        "agent": start_agent(world, person),
    }
    code, browser = person.agreed_code(), person.browser()
    unused_link = person.api.call("POST", "me/sign-in-link")["meta"]["path"]
    _, invitation = invite(person.api, world.workspace)
    theirs = world.file(assignee=person.id, reviewers=[person.id])
    assert all(map(works, clients.values())) and browser.is_signed_in

    def still_open():
        by_password, by_link = Visitor(world.url), Visitor(world.url)
        by_password.sign_in(person.name)
        by_link.open(unused_link)
        ways = {name: works(api) for name, api in clients.items()} | {
            "session": browser.is_signed_in,
            "password": by_password.is_signed_in,
            "link": by_link.is_signed_in,
            "code": "access_token" in post_form(f"{world.url}/oauth/token/", code),
            "invitation": Visitor(world.url).open(invitation) == 200,
        }
        return [name for name, is_open in ways.items() if is_open]

    if remover == "admin":
        world.admin.call("DELETE", f"memberships/{person.membership}")
    else:
        server.operate("remove-user", person.name)

    assert still_open() == []
    assert world.admin.get("runs", clients["agent"].run)["state"] == "cancelled"
    assert (world.ticket(theirs)["assignee"], world.ticket(theirs)["reviewers"]) == (None, [])
    again = {"workspace": world.workspace, "username": person.name}
    assert status_of(world.admin.create, "memberships", **again) == 400
    server.operate("add-user", person.name, "--workspace", world.key, "--rank", "admin")
    assert still_open() == []
    assert person.id not in world.admin.get("teams", world.team)["members"]


def test_someone_who_is_in_another_workspace_keeps_that_one(world):
    person = newcomer(world, "admin")
    own = person.api.create("workspaces", name=person.name)["id"]
    agent, browser = start_agent(world, person), person.browser()

    world.admin.call("DELETE", f"memberships/{person.membership}")

    assert [each["id"] for each in person.api.find("workspaces")] == [own]
    assert browser.is_signed_in and not works(agent)


@pytest.mark.parametrize("loss", ["rank", "member", "team", "project"])
def test_an_agent_stops_when_its_machines_owner_loses_the_project(world, loss):
    person = newcomer(world)
    agent = start_agent(world, person)
    admins_agent = start_agent(world, newcomer(world, "admin"))
    world.admin.change("teams", world.team, name="renamed")
    assert works(agent)

    {
        "rank": lambda: world.admin.change("memberships", person.membership, rank="guest"),
        "member": lambda: world.admin.change("teams", world.team, members=[]),
        "team": lambda: world.admin.call("DELETE", f"teams/{world.team}"),
        "project": lambda: world.admin.change("projects", world.key, teams=[]),
    }[loss]()

    assert [works(each) for each in (agent, admins_agent, person.api)] == [False, True, True]
    run = world.admin.get("runs", agent.run, "conductor")
    assert "may no longer work" in run["error_log"] and not run["conductor"]["active"]


@pytest.mark.slow
def test_nothing_leaves_a_workspace_without_an_active_admin(world):
    first, last = newcomer(world, "admin"), Person(world.server)
    name = f"{world.key} too"
    workspace = first.api.create("workspaces", name=name)["id"]
    own = first.api.create("memberships", workspace=workspace, username=last.name, rank="admin")
    last.api.create("projects", workspace=workspace, key=f"Z{world.key[1:]}", name="Kept")

    world.server.operate("remove-user", first.name)

    assert status_of(last.api.change, "memberships", own["id"], rank="guest") == 409
    assert status_of(last.api.call, "DELETE", f"memberships/{own['id']}") == 409
    for arguments in (["remove-user"], ["add-user", "--workspace", name, "--rank", "guest"]):
        refused = operate(world.server, arguments[0], last.name, *arguments[1:])
        assert refused.returncode == 1 and "with no admin" in refused.stderr
    assert ranks(last.api, workspace) == {last.name: "admin"}


@pytest.mark.slow
def test_someone_whom_an_earlier_version_removed_is_no_admin_and_gets_nothing_back(world):
    person = newcomer(world, "admin")
    issued = world.server.operate("add-machine", "builder", "--owner", person.name)
    machine = Api({"url": world.url, "token": "none", **issued})
    assert works(machine)
    with closing(sqlite3.connect(world.server.database, timeout=30)) as database, database:
        database.execute("UPDATE auth_user SET is_active = 0 WHERE id = ?", [person.id])
    own = next(world.admin.find("memberships", workspace=world.workspace))

    assert status_of(world.admin.change, "memberships", own["id"], rank="guest") == 409
    world.server.operate("add-user", person.name, "--workspace", person.name)
    assert not works(machine) and not works(person.api)
    assert person.name not in ranks(world.admin, world.workspace)


@pytest.mark.slow
def test_at_the_same_moment_one_admin_stays_and_one_person_joins(server):
    api, people = server.as_operator(), [Person(server) for _ in range(4)]
    own = next(api.find("memberships"))
    _, link = invite(api, own["workspace"], rank="admin")

    def accept(visitor):
        return visitor.open(link, {"csrfmiddlewaretoken": visitor.token})

    visitors = [person.browser() for person in people]
    for visitor in visitors:
        visitor.token = visitor.token_on(link)
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(accept, visitors))
        assert sorted(statuses) == [200, 410, 410, 410]
        other = people[statuses.index(200)].api
        [theirs] = [each for each in api.find("memberships") if each["id"] != own["id"]]
        removals = [
            pool.submit(status_of, client.call, "DELETE", f"memberships/{membership['id']}")
            for client, membership in ((api, theirs), (other, own))
        ]
    assert [each.result() for each in removals].count(200) == 1
    assert sorted(map(works, (api, other))) == [False, True]
