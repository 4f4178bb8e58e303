"""The server in this process, where a test can move the clock and count queries."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from helpers import REPOSITORY
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from baker_oven import states
from baker_oven.client.api import MEDIA_TYPE, Api, RefusedError
from baker_oven.server.start_up import start_up

CAP = 2
PROJECTS = count(10)
PICK = st.integers(0, 50)


class InProcess(Api):
    def call(self, method, route, body=None, query=None):
        from django.test import Client

        client = Client(
            headers={"Authorization": f"Bearer {self.connection['token']}", "Host": "localhost"}
        )
        asked = {name: value for name, value in (query or {}).items() if value not in ("", None)}
        response = client.generic(
            method,
            f"/api/{route}",
            json.dumps(body) if body else "",
            MEDIA_TYPE,
            query_params=asked,
        )
        if response.status_code >= 400:
            raise RefusedError(response.content.decode())
        return response.json()


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    start_up(tmp_path_factory.mktemp("oven") / "oven.sqlite3", "http://localhost")
    from baker_oven.server import operator

    return InProcess({"token": operator.local_token("")})


@pytest.mark.slow
def test_tickets_runs_and_time_keep_the_invariants(api, monkeypatch):
    from django.utils import timezone

    from baker_oven.server.models import Event, Run, Ticket
    from benchmarks.ovens import claim, register

    clock = [datetime.now(UTC)]
    monkeypatch.setattr(timezone, "now", lambda: clock[0])
    seen = set()

    class Oven(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.key = f"P{next(PROJECTS)}"
            self.conductors = register(api, self.key, 2, CAP)
            self.keys = [
                api.create("tickets", project=self.key, title="x")["key"] for _ in range(4)
            ]
            self.runs = Run.objects.filter(ticket__project=self.key).order_by("pk")

        def change(self, kind, key, **fields):
            try:
                api.change(kind, str(key), **fields)
            except RefusedError as error:
                assert '"409"' in str(error)

        @rule(who=PICK, then=st.sampled_from([None, None, "running", "failed"]))
        def claim(self, who, then):
            for conductor in self.conductors:
                self.change("conductors", conductor, active=True)
            api.call("GET", "me")
            before = {ticket["key"]: ticket for ticket in api.find("tickets", project=self.key)}
            overdue = self.runs.filter(state="claimed", lease_ends__lt=clock[0]).exists()
            answers = (
                claim(api, self.conductors[(who + step) % 2], lease_seconds=20) for step in (0, 1)
            )
            run = next(filter(None, (answer["data"] for answer in answers)), None)
            queued = {
                key
                for key, t in before.items()
                if [r["code"] for r in t["waiting_on"]] == ["queued"]
            }
            key = run and run["relationships"]["ticket"]["data"]["id"]
            # What a ticket says that it waits on is the truth.
            assert overdue or (key in queued if run else not queued)
            if run:
                ticket = Ticket.objects.get(pk=key)
                assert not ticket.frozen
                assert not ticket.blockers.filter(state__in=states.OPEN).exists()
                assert before[key]["conductor"] in (None, str(ticket.conductor_id))
                if then:
                    self.change("runs", run["id"], state=then, finalised=then == "failed")

        @rule(which=PICK, state=st.sampled_from(list(states.TICKET)))
        def move(self, which, state):
            self.change("tickets", self.keys[which % 4], state=state)

        @rule(which=PICK, other=PICK, what=st.sampled_from(["frozen", "blockers", "conductor"]))
        def edit(self, which, other, what):
            choices = {
                "frozen": [True, False, False],
                "blockers": [[], *zip(self.keys)],
                "conductor": [None, *self.conductors],
            }[what]
            value = choices[other % len(choices)]
            self.change(
                "tickets",
                self.keys[which % 4],
                **{what: list(value) if what == "blockers" else value},
            )

        @rule(
            which=PICK,
            fields=st.sampled_from(
                [{"state": "failed"}, {"state": "cancelled"}, {"finalised": True}]
            ),
        )
        def report(self, which, fields):
            if runs := list(self.runs.filter(pending="yes")):
                self.change("runs", runs[which % len(runs)].pk, **fields)

        @rule(seconds=st.sampled_from([30, 90, 400, 8000]))
        def wait(self, seconds):
            clock[0] += timedelta(seconds=seconds)

        @invariant()
        def holds(self):
            live = list(self.runs.filter(state__in=states.LIVE).select_related("ticket"))
            assert len(live) <= CAP
            assert len({run.ticket_id for run in live}) == len(live)
            for run in live:
                assert (run.ticket.state, run.ticket.conductor_id) == (
                    run.ticket_state,
                    run.conductor_id,
                )
                assert not run.ticket.frozen

        def teardown(self):
            for event in Event.objects.filter(ticket__project=self.key).exclude(old=""):
                if machine := {"state": states.TICKET, "run": states.RUN}.get(
                    event.subject.split()[0]
                ):
                    assert event.new in machine[event.old]
            seen.update(self.runs.values_list("state", flat=True))

    run_state_machine_as_test(Oven, settings=settings(max_examples=25, stateful_step_count=30))
    assert seen == set(states.RUN)


@pytest.mark.slow
def test_time_expires_a_claim_and_releases_a_parked_ticket_but_never_ends_a_running_run(
    api, monkeypatch
):
    from django.utils import timezone

    from benchmarks.ovens import claim, register

    [conductor] = register(api, "TIME", 1, 5)
    key = api.create("tickets", project="TIME", title="x")["key"]
    now = timezone.now()

    def after(minutes):
        monkeypatch.setattr(timezone, "now", lambda: now + timedelta(minutes=minutes))
        return (claim(api, conductor)["data"] or {}).get("id")

    first, second = after(0), after(6)
    assert api.get("runs", first)["state"] == "expired"
    for run in (second, None, None):
        api.change("runs", run or after(6), state="failed", finalised=True)
    assert after(125) is None
    api.change("runs", after(127), state="running")
    assert after(10_000) is None
    assert [reason["code"] for reason in api.get("tickets", key)["waiting_on"]] == ["stale"]


@pytest.mark.parametrize(
    ("kind", "include"),
    [
        ("tickets", ""),
        ("tickets", "project,conductor,runs,blockers,parent"),
        ("runs", "ticket,conductor"),
        ("comments", "ticket"),
    ],
)
@pytest.mark.slow
def test_queries_do_not_grow_with_the_page(api, kind, include):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from benchmarks.ovens import claim, register

    project = f"Q{next(PROJECTS)}"
    [conductor] = register(api, project, 1, 50)
    for _ in range(12):
        epic = {"title": "x", "labels": ["a"], "ticket_type": "epic"}
        other = api.create("tickets", project=project, **epic)["key"]
        claim(api, conductor)
        key = api.create("tickets", project=project, title="y", parent=other, blockers=[other])[
            "key"
        ]
        api.create("comments", ticket=key, body="z")
        api.create("tickets", project=project, title="z", parent=key, ticket_type="epic")
    counts = []
    for size in (6, 12):
        with CaptureQueriesContext(connection) as queries:
            next(api.find(kind, size=size, include=include, sort="-id" * (kind != "tickets")))
        counts.append(len(queries))
    assert 0 < counts[0] == counts[1]


def test_the_migrations_match_the_models():
    subprocess.run(
        [sys.executable, REPOSITORY / "scripts/make_migrations.py", "--check"], check=True
    )
