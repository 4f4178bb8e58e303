"""What JSON:API 1.1 demands, and its library does not do by itself."""

import json

import pytest

from baker_oven.client.api import pack


def post(api, kind, **fields):
    answer = api.send("POST", f"/api/{kind}", json.dumps(pack(kind, fields)).encode())
    return answer.status, dict(answer.headers), json.loads(answer.content)


@pytest.mark.parametrize(
    ("name", "value"),
    [("parent", "NONE-1"), ("blockers", ["NONE-1"]), ("assignee", 10**9), ("conductor", 10**30)],
)
def test_a_missing_related_resource_is_a_404(world, name, value):
    status, _, answer = post(world.admin, "tickets", project=world.key, title="x", **{name: value})
    [error] = answer["errors"]
    assert (status, error["status"]) == (404, "404")
    assert error["source"] == {"pointer": f"/data/relationships/{name}"}
    assert not list(world.admin.find("tickets", project=world.key))


def test_an_unseen_related_resource_looks_like_a_missing_one(world):
    key, outsider = f"{world.key}-1", world.apis["outsider"]
    status, _, missing = post(outsider, "comments", ticket=key, body="x")
    assert world.file() == key
    assert post(outsider, "comments", ticket=key, body="x")[::2] == (404, missing)
    assert status == post(outsider, "claims", conductor=world.conductor)[0] == 404


def test_every_201_says_where_the_new_resource_is(world):
    key, workspace = world.file(), world.workspace
    for api, kind, fields in (
        (world.admin, "workspaces", {"name": f"{world.key} too"}),
        (world.admin, "memberships", {"workspace": workspace, "username": "outsider"}),
        (world.admin, "teams", {"workspace": workspace, "name": "ops"}),
        (world.admin, "terms", {"workspace": workspace, "vocabulary": "type", "name": "spike"}),
        (world.admin, "projects", {"workspace": workspace, "key": world.key[::-1], "name": "x"}),
        (world.admin, "environments", {"project": world.key, "name": "staging"}),
        (world.admin, "measurements", {"project": world.key, "name": "x", "subject": "runs"}),
        (world.admin, "machines", {"name": world.key}),
        (world.admin, "tickets", {"project": world.key, "title": "x"}),
        (world.admin, "comments", {"ticket": key, "body": "x"}),
        (world.machine, "claims", {"conductor": world.conductor}),
    ):
        status, headers, made = post(api, kind, **fields)
        assert status == 201, made
        found = api.call("GET", headers["Location"].removeprefix(f"{world.url}/api/"))["data"]
        assert (found["type"], found["id"]) == (made["data"]["type"], made["data"]["id"])


@pytest.mark.parametrize("is_list", [False, True])
def test_include_is_honoured_beside_sparse_fields(world, is_list):
    blocker = world.file("First")
    key = world.file("Second", blockers=[blocker])
    query = {"include": "project,blockers", "fields[tickets]": "title", "fields[projects]": "name"}
    route, only = ("tickets", {"filter[key]": key}) if is_list else (f"tickets/{key}", {})

    answer = world.admin.call("GET", route, query=query | only)

    ticket = {"type": "tickets", "id": key, "attributes": {"title": "Second"}}
    assert answer["data"] == ([ticket] if is_list else ticket)
    assert answer["included"] == [
        {"type": "projects", "id": world.key, "attributes": {"name": "Shop"}},
        {"type": "tickets", "id": blocker, "attributes": {"title": "First"}},
    ]
