"""Search, the order of a column, and Needs you, on each database."""

import json

import pytest

from benchmarks.ovens import claim, register

OPENING = """
import json
from django.contrib.auth.models import User
from django.db import connection
from baker_oven.server import text_index
from baker_oven.server.rules import queues
from baker_oven.server.rules.access import Actor
tickets, actor = Ticket.objects.order_by("number"), Actor(User.objects.get())
numbers = lambda found: [ticket.number for ticket in found]
"""
pytestmark = pytest.mark.slow


def ask(server, expression):
    return json.loads(server.in_django(f"{OPENING}print(json.dumps({expression}))"))


def found_by(server, texts):
    return ask(server, f"{{t: numbers(queues.matching(tickets, t)) for t in {list(texts)!r}}}")


@pytest.fixture
def api(server):
    api = server.as_operator()
    [api.conductor] = register(api, "SHOP", 1, cap=50)
    return api


def file(api, title="x", **fields):
    return api.create("tickets", project="SHOP", title=title, **fields)["key"]


def test_a_search_finds_every_word_as_plain_text_and_follows_edits(server, api):
    file(api, "Fix the Invoice", body='Say "100%" in a_b, C:\\tmp OR NEAR(x)')
    file(api, "Ärger mit invoices", body="請求書を直す")
    api.change("tickets", file(api, "Old words", body="stale"), title="New words", body="fresh")
    server.fill("SHOP", 1100)
    expected = {
        "INVOICE": [1, 2],
        "voice fix": [1],
        "invoice fresh": [],
        "ärger": [2],
        "är": [2],
        "請求書": [2],
        "old": [],
        "stale": [],
        "new\0fresh": [3],
        "shop-2": [2],
        "shop-2 fix": [],
        "SHOP-2 invoice": [2],
        '"100%"': [1],
        "0%": [1],
        "inv%": [],
        "a_b": [1],
        "f_x": [],
        "c:\\tmp": [1],
        "OR NEAR(x)": [1],
        "'; -- * ^ \"": [],
        # More tickets have it than are looked up in the index.
        "ticket": list(range(4, 1104)),
        "ticket 1103": [1103],
    }
    assert found_by(server, expected) == expected
    looked_up = "[text_index.keys_with([word], 9) for word in ('fresh', 'stale', 'ticket')]"
    assert ask(server, looked_up) == [["SHOP-3"], [], None]


def test_the_index_outlives_a_migration_that_rebuilds_the_table(server, api):
    file(api, "Before"), file(api, "Gone")
    server.kill()
    server.in_django(
        f"{OPENING}from copy import copy\n"
        "old = Ticket._meta.get_field('title')\nnew = copy(old)\nnew.max_length = 300\n"
        "with connection.schema_editor() as editor: editor.alter_field(Ticket, old, new)\n"
        "tickets.filter(number=1).update(body='During')\ntickets.filter(number=2).delete()\n"
        "connection.cursor().execute('VACUUM')"
    )
    server.start()
    file(api, "After")
    words = ("before", "gone", "during", "after")
    found = ask(server, f"[text_index.keys_with([word], 9) for word in {words}]")
    assert found == [["SHOP-1"], [], ["SHOP-1"], ["SHOP-3"]]


def test_a_column_is_in_the_order_in_which_its_tickets_run(server, api):
    running = file(api, priority=3)
    claim(api, api.conductor)
    frozen = file(api, priority=1, frozen=True)
    late, ready = file(api, priority=3, blockers=[running]), file(api, priority=3)
    behind_late = file(api, priority=1, blockers=[late])
    behind_frozen = file(api, priority=1, blockers=[frozen])
    soon, first = file(api, blockers=[running]), file(api, priority=2)
    epic = file(api, priority=3, ticket_type="epic")
    api.change("tickets", soon, parent=epic)
    order = [running, first, ready, soon, late, behind_late, epic, frozen, behind_frozen]

    columns = ask(
        server, "[[t.pk for t in queues.in_running_order(tickets, n)] for n in range(11)]"
    )

    assert columns == [order[:most] for most in range(11)]
    claims = [claim(api, api.conductor)["data"] for _ in range(3)]
    taken = [run and run["relationships"]["ticket"]["data"]["id"] for run in claims]
    assert taken == [first, ready, None]


def test_a_long_chain_is_shown_from_its_head(server, api):
    server.fill("SHOP", 250)
    server.in_django(
        "for n in range(1, 250): Ticket.objects.get(number=n).blockers.add(f'SHOP-{n + 1}')"
    )
    assert ask(server, "numbers(queues.in_running_order(tickets, 300))") == list(range(250, 0, -1))


def test_each_ticket_that_needs_a_person_is_in_one_group(server, api):
    server.fill("SHOP", 9)
    for number in (1, 3, 5, 7):
        review = {"body": "No.", "kind": "review", "review_state": "submitted"}
        api.create("comments", ticket=f"SHOP-{number}", **review)
    server.in_django("""
from datetime import timedelta
from django.utils import timezone
now = timezone.now()
parked, done = {"parked_until": now + timedelta(hours=1)}, {"state": "done", "phase": "closed"}
for number, fields in enumerate([
    {"frozen_for": "question", **parked}, {"frozen_for": "approval", **parked}, parked,
    {"frozen_for": "cap", **parked}, {"parked_until": now}, {"frozen_for": "hold"},
    done, {"verdict": "due", **done}, {"merged_at": now, **done},
], 1):
    Ticket.objects.filter(number=number).update(**fields)
""")
    needs = "{name: numbers(each) for name, each in queues.needing_people(actor).items()}"
    groups, count = ask(server, f"[{needs}, queues.count_needing_people(actor)]")
    assert groups == {
        "questions": [1],
        "approvals": [2],
        "parked": [3, 4],
        "reviews": [5],
        "silent": [],
        "stranded": [],
        "unserved": [],
        "ready": [7],
    }
    assert count == 6
    api.change("projects", "SHOP", archived=True)
    assert ask(server, "queues.count_needing_people(actor)") == 0
