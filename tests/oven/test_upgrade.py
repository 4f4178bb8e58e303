"""A database that the first release filled. tests/releases/record_oven.py stored it."""

import json
import secrets

import pytest
from helpers import REPOSITORY

from baker_oven.client.api import Api
from benchmarks.ovens import Server, claim

STORED = REPOSITORY / "tests/releases/oven/95d43b6.json"
# The release had only the first migration, so this gives the tables that it made.
RESTORE = """
import json
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from baker_oven.server.rules.access import digest_of
executor = MigrationExecutor(connection)
others = [leaf for leaf in executor.loader.graph.leaf_nodes() if leaf[0] != "oven"]
old = executor.migrate([*others, ("oven", "0001_initial")]).apps
with transaction.atomic():
    for label, rows in json.loads(Path({stored!r}).read_text("utf-8"))["rows"].items():
        model = old.get_model(label)
        model.objects.bulk_create(model(**row) for row in rows)
        for reset in connection.ops.sequence_reset_sql(no_style(), [model]):
            connection.cursor().execute(reset)
    old.get_model("oven.LocalKey").objects.create(user_id=1, digest=digest_of({person!r}))
    old.get_model("oven.Run").objects.filter(state="running").update(
        token_digest=digest_of({agent!r})
    )
"""
# These follow from the time of day.
TIMELY = ("stale", "waiting_on")


@pytest.fixture
def upgraded(postgres, tmp_path):
    """A person's client and a running agent's, with tokens from before the upgrade."""
    server = Server(tmp_path / "server", postgres, is_started=False)
    person, agent = (prefix + secrets.token_hex(16) for prefix in ("bklocal_", "bkrun_"))
    server.in_django(RESTORE.format(stored=str(STORED), person=person, agent=agent), migrate=False)
    server.start()
    yield (
        server,
        Api({"url": server.url, "token": person}),
        Api({"url": server.url, "token": agent}),
    )
    server.kill()


def assert_holds(new, old, place):
    """Today's answer may have more members, and more rows after the old ones."""
    if isinstance(old, dict):
        for name in old.keys() - TIMELY:
            assert_holds(new[name], old[name], f"{place}/{name}")
    elif isinstance(old, list) and old and isinstance(old[0], dict) and "id" in old[0]:
        by_id = {(each["type"], each["id"]): each for each in new}
        assert len(new) == len(old) or place == "terms/data", place
        for each in old:
            assert_holds(by_id[each["type"], each["id"]], each, f"{place}/{each['id']}")
    else:
        assert new == old, place


@pytest.mark.slow
def test_the_first_releases_database_migrates_whole_and_its_routes_answer(upgraded):
    server, api, agent = upgraded
    for route, answer in json.loads(STORED.read_text("utf-8"))["answers"].items():
        assert_holds(api.call("GET", route), answer, route)

    tickets = {ticket["key"]: ticket for ticket in api.find("tickets")}
    assert [tickets[key]["verdict"] for key in ("SHOP-1", "SHOP-2")] == ["passed", "failed"]
    sources = {key: ticket["source"] for key, ticket in tickets.items() if ticket["source"]}
    assert sources == {"SHOP-7": "https://example.com/acme/shop/issues/7"}
    worked = [comment["ticket_state"] for comment in api.find("comments", ticket="SHOP-1")]
    assert worked == ["qualification", "working", ""]
    assert {"quick", "bug"} <= {term["name"] for term in api.find("terms", vocabulary="method")}
    filled = server.in_django(
        "from baker_oven.server import text_index\n"
        "print(Ticket.objects.get(needs_approval=True).pk, *text_index.keys_with(['BLURRED'], 9))"
    )
    assert filled.split() == ["SHOP-3", "SHOP-7"]

    assert agent.change("tickets", "SHOP-5", state="plan")["state"] == "plan"
    assert api.create("tickets", project="SHOP", title="After")["key"] == "SHOP-9"
    api.change("tickets", "SHOP-3", frozen=False)
    # Once its conductor is back, SHOP-5 waits for its run to be finalised.
    api.change("conductors", "1", active=True)
    assert claim(api, "1")["data"]["relationships"]["ticket"]["data"]["id"] == "SHOP-3"
