"""Every route, as every kind of caller; and bad requests."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from helpers import slow
from oven_world import status_of
from secret_samples import github_token

from baker_oven.client.api import MEDIA_TYPE, Api, pack

CALLERS = ("admin", "contributor", "guest", "teamless", "outsider", "machine", "run", "nobody")
IN_SIGHT = "admin contributor guest machine run"
MEMBERS = "admin contributor guest teamless machine"
EDITORS = "admin contributor"
# Who may see each resource; who may add one, with what; who may change it, how; who may delete it.
TABLE = {
    "users": (MEMBERS, None, None, None),
    "workspaces": (
        MEMBERS,
        ("admin contributor guest teamless outsider", {"name": "NEW"}),
        ("admin", {"name": "NEW"}),
        None,
    ),
    "memberships": (
        MEMBERS,
        ("admin", {"workspace": "workspaces", "username": "outsider"}),
        ("admin", {"rank": "guest"}),
        "admin",
    ),
    "invitations": ("admin", ("admin", {"workspace": "workspaces"}), None, "admin"),
    "teams": (
        MEMBERS,
        ("admin", {"workspace": "workspaces", "name": "NEW"}),
        ("admin", {"name": "NEW"}),
        "admin",
    ),
    "terms": (
        MEMBERS,
        ("admin", {"workspace": "workspaces", "vocabulary": "type", "name": "NEW"}),
        ("admin", {"name": "NEW"}),
        "admin",
    ),
    "projects": (
        IN_SIGHT,
        ("admin", {"workspace": "workspaces", "key": "NEW", "name": "x"}),
        ("admin", {"max_runs": 9}),
        "",
    ),
    "environments": (
        IN_SIGHT,
        (EDITORS, {"project": "projects", "name": "NEW"}),
        (EDITORS, {"tier": "production"}),
        EDITORS,
    ),
    "measurements": (
        IN_SIGHT,
        (EDITORS, {"project": "projects", "name": "x", "subject": "tickets"}),
        (EDITORS, {"name": "y"}),
        EDITORS,
    ),
    "machines": (
        IN_SIGHT,
        ("admin contributor guest teamless outsider", {"name": "NEW"}),
        ("contributor machine", {"max_parallel": 1000}),
        "",
    ),
    "conductors": (
        IN_SIGHT,
        ("contributor machine", {"project": "projects", "machine": "machines", "name": "NEW"}),
        ("contributor machine", {"active": True}),
        "",
    ),
    "tickets": (
        IN_SIGHT,
        (f"{EDITORS} run", {"project": "projects", "title": "x"}),
        (EDITORS, {"title": "y"}),
        None,
    ),
    "runs": (IN_SIGHT, None, ("contributor machine", {"tokens": 5}), None),
    "comments": (
        IN_SIGHT,
        (f"{EDITORS} machine run", {"ticket": "tickets", "body": "x"}),
        ("contributor", {"body": "y"}),
        None,
    ),
    "events": (IN_SIGHT, None, None, None),
    "claims": (None, ("contributor machine", {"conductor": "conductors"}), None, None),
}
ACTIONS = {
    ("GET", "me"): " ".join(CALLERS[:-1]),
    ("POST", "me/sign-in-link"): "admin contributor guest teamless outsider",
    ("GET", "sign-ins"): "admin contributor guest teamless outsider",
    ("DELETE", "sign-ins/{users}"): "",
    ("GET", "measurements/{measurements}/result"): IN_SIGHT,
    ("GET", "runs/{runs}/transcript"): IN_SIGHT,
    ("GET", "tickets/{tickets}/change"): IN_SIGHT,
    ("POST", "tickets/{tickets}/retry"): EDITORS,
    ("POST", "tickets/{tickets}/cancel-runs"): f"{EDITORS} run",
}

# For a ticket that is done and awaits its check: who may act on it, and with what.
OUTCOMES = {
    "change": ("contributor machine", {"diff": "x"}),
    "check": ("contributor machine", {"moves": 1, "verdict": "passed"}),
    "merged": (f"{EDITORS} machine", {"how": "hand"}),
    "rework": (EDITORS, {"text": "x"}),
    "answer": (EDITORS, {"text": "x"}),
    "merge": ("contributor", {}),
    "not-merged": ("contributor machine", {"reason": "x"}),
}


def furnish(world):
    """Returns every caller's client, and one id of each resource."""
    key = world.file()
    agent = world.start()
    ids = {
        "users": world.members["guest"]["user"],
        "workspaces": world.workspace,
        "memberships": world.members["guest"]["id"],
        "invitations": world.admin.create("invitations", workspace=world.workspace)["id"],
        "teams": world.team,
        "terms": next(world.admin.find("terms", workspace=world.workspace))["id"],
        "projects": world.key,
        "environments": world.admin.create("environments", project=world.key, name="qa")["id"],
        "measurements": next(world.admin.find("measurements", project=world.key))["id"],
        "machines": world.machine_id,
        "conductors": world.conductor,
        "tickets": key,
        "runs": agent.run,
        "comments": world.contributor.create("comments", ticket=key, body="Hi")["id"],
        "events": next(world.admin.find("events", ticket=key))["id"],
    }
    return world.apis | {"run": agent, "nobody": Api({"url": world.url, "token": "made-up"})}, ids


@pytest.mark.parametrize(
    "caller", [name if name in ("run", "nobody") else slow(name) for name in CALLERS]
)
def test_every_route_lets_in_exactly_those_whom_the_table_names(world, caller):
    apis, ids = furnish(world)
    api, outcomes, expected = apis[caller], {}, {}

    def attempt(allowed, method, route, kind=None, fields=None, key=None):
        values = {
            k: f"N{world.key[:8]}{len(method)}" if v == "NEW" else ids.get(f"{k}s", v)
            for k, v in (fields or {}).items()
        }
        status = status_of(api.call, method, route, kind and pack(kind, values, key))
        assert status in ((401,) if caller == "nobody" else (200, 400, 403, 404, 405, 409))
        outcomes[method, route], expected[method, route] = (
            status == 200,
            caller in (allowed or "").split(),
        )

    for kind, (readers, adding, changing, _) in TABLE.items():
        route = f"{kind}/{ids.get(kind)}"
        if readers:
            attempt(readers, "GET", route)
            listed = caller != "nobody" and ids[kind] in [
                each["id"]
                for each in api.find(kind, sort="-id" * (kind not in ("projects", "tickets")))
            ]
            assert listed == (caller in readers.split()), kind
            attempt(
                changing and changing[0], "PATCH", route, kind, changing and changing[1], ids[kind]
            )
        attempt(adding and adding[0], "POST", kind, kind, adding and adding[1])
    for (method, route), allowed in ACTIONS.items():
        attempt(allowed, method, route.format(**ids))
    for kind in reversed(TABLE) if caller != "run" else ():
        if kind in ids:
            attempt(TABLE[kind][3], "DELETE", f"{kind}/{ids[kind]}")
    if caller == "admin":
        # The outsider is shared with other tests, and must stay one.
        [newcomer] = [
            m
            for m in api.find("memberships", include="user", workspace=world.workspace)
            if m["user"]["username"] == "outsider"
        ]
        api.call("DELETE", f"memberships/{newcomer['id']}")
    assert outcomes == expected


def test_the_table_and_the_description_cover_the_same_routes(world):
    with urlopen(f"{world.url}/api/openapi.json") as response:
        paths = json.load(response)["paths"]
    actions = {f"/api/{route.format_map(dict.fromkeys(TABLE, '{id}'))}" for _, route in ACTIONS}
    ours = {f"/api/{kind}" for kind in TABLE} | {
        f"/api/{k}/{{id}}" for k, row in TABLE.items() if row[0]
    }
    assert set(paths) == ours | actions | {f"/api/tickets/{{id}}/{verb}" for verb in OUTCOMES}


@pytest.mark.parametrize("verb", OUTCOMES)
def test_only_those_whom_the_table_names_report_on_work_or_send_it_back(world, verb):
    apis, _ = furnish(world)
    world.machine.change("conductors", world.conductor, checks=True)
    allowed, fields = OUTCOMES[verb]
    for caller, api in apis.items():
        key = world.file(method="quick", conductor=world.conductor)
        world.contributor.change("tickets", key, state="done")
        if verb == "merge":
            world.machine.act(key, "check", **OUTCOMES["check"][1])
        status = status_of(api.call, "POST", f"tickets/{key}/{verb}", pack("tickets", fields))
        assert (status == 200) == (caller in allowed.split()), caller


def test_filters_includes_and_links_reveal_nothing_out_of_sight(world):
    key = world.file("Secret plan", labels=["x"])
    outsider = world.apis["teamless"]
    for filters in (
        {"project": world.key},
        {"key": key},
        {"search": "Secret plan"},
        {"label": "x,y"},
    ):
        assert list(outsider.find("tickets", include="project,runs", **filters)) == []
    assert status_of(world.contributor.get, "tickets", key, "project.workspace") == 400
    other = f"B{world.key[1:]}".replace(world.key, f"C{world.key[1:]}")
    world.admin.create("projects", workspace=world.workspace, key=other, name="Hidden")
    hidden = world.admin.create("tickets", project=other, title="Hidden")["key"]
    with pytest.raises(Exception, match="does not exist"):
        world.file(blockers=[hidden])
    with pytest.raises(Exception, match="in its own project"):
        world.admin.change("tickets", key, parent=hidden)


def test_a_run_token_reaches_only_its_own_ticket_and_its_children(world):
    own, other = world.file(), world.file()
    agent, foreign = world.start(), world.start()
    refused = [
        status_of(agent.change, "tickets", other, state="working"),
        status_of(agent.change, "tickets", own, frozen=False),
        status_of(agent.change, "runs", foreign.run, state="cancelled"),
        status_of(agent.act, other, "cancel-runs"),
        status_of(agent.create, "comments", ticket=other, body="x"),
        status_of(agent.create, "tickets", project=world.key, title="x", parent=other),
    ]
    assert refused == [403] * 6
    child = agent.create("tickets", project=world.key, title="Part")
    assert (child["parent"], child["conductor"]) == (own, world.conductor)
    assert github_token() not in agent.create("comments", ticket=own, body=github_token())["body"]
    assert (
        agent.change("tickets", own, frozen=True, frozen_reason="Which?")["frozen_for"]
        == "question"
    )


def test_a_workspace_keeps_an_admin(world):
    [own] = [
        m
        for m in world.admin.find("memberships", workspace=world.workspace)
        if m["rank"] == "admin"
    ]
    assert status_of(world.admin.change, "memberships", own["id"], rank="guest") == 409
    assert world.admin.get("memberships", own["id"])["rank"] == "admin"


def send(world, body, route="tickets/KEY", method="PATCH", **headers):
    key = world.file()
    headers = {
        "Authorization": f"Bearer {world.admin.connection['token']}",
        "Content-Type": MEDIA_TYPE,
    } | {name.replace("_", "-"): value for name, value in headers.items()}
    content = (body if isinstance(body, str) else json.dumps(pack("tickets", body, "KEY"))).replace(
        "KEY", key
    )
    before = world.ticket(key)
    with pytest.raises(HTTPError) as refusal:
        urlopen(
            Request(
                f"{world.url}/api/{route.replace('KEY', key)}",
                content.encode(),
                headers,
                method=method,
            )
        )
    assert refusal.value.headers["Content-Type"] == MEDIA_TYPE
    assert json.load(refusal.value)["errors"][0]["status"] == str(refusal.value.code)
    assert world.ticket(key) == before
    return refusal.value.code


@pytest.mark.parametrize(
    ("status", "body", "options"),
    [
        (409, {"title": "Half", "labels": ["half"], "state": "done"}, {}),
        (409, {"title": "Half", "blockers": ["KEY"]}, {}),
        (409, {"parent": "KEY"}, {}),
        (403, {"branch": "main"}, {}),
        (400, {"colour": "red"}, {}),
        (400, {"ticket_type": "wish"}, {}),
        (400, {"title": "a\0b"}, {}),
        (400, {"title": "\ud800"}, {}),
        (400, {"priority": 10**30}, {}),
        (400, "{ oops", {}),
        (400, "[" * 100_000, {}),
        (400, '{"data": {"type": "tickets", "id": "KEY", "attributes": [1]}}', {}),
        (409, '{"data": {"type": "runs", "id": "KEY"}}', {}),
        (413, "x" * (5 * 2**20 + 1), {}),
        (415, {"title": "x"}, {"Content_Type": "application/json"}),
        (415, {"title": "x"}, {"Content_Type": f"{MEDIA_TYPE}; charset=utf-8"}),
        (406, {"title": "x"}, {"Accept": f"{MEDIA_TYPE}; version=2"}),
        (403, {"title": "x"}, {"Origin": "https://example.com"}),
        (403, {"title": "x"}, {"Origin": "null"}),
        (400, {"title": "x"}, {"Host": "example.com"}),
        (401, {"title": "x"}, {"Authorization": ""}),
        (404, "", {"method": "GET", "route": "nothing"}),
        (400, "", {"method": "GET", "route": "tickets?filter[priority]=high"}),
        (400, "", {"method": "GET", "route": "tickets?filter[body]=x"}),
    ],
    ids=lambda value: str(value)[:30].encode("ascii", "replace").decode().replace("\0", ""),
)
def test_a_bad_request_gets_its_status_and_saves_nothing(world, status, body, options):
    assert send(world, body, **options) == status
