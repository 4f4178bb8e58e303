"""A heartbeat's answer spares an idle conductor its other requests, and never hides work."""

import pytest

from baker_oven.addons.remote import JsonApi
from baker_oven.client.api import Api
from baker_oven.conductor.contract import Registration


@pytest.fixture
def remote(world, monkeypatch):
    monkeypatch.setenv("BAKER_URL", world.url)
    monkeypatch.setenv("BAKER_TOKEN", world.machine.connection["token"])
    remote = JsonApi()
    remote.register(Registration(world.key, "builder", "first", 1000, (), 300, {}))
    return remote


def tick(remote):
    remote.heartbeat("")
    found = {
        "finalise": [run.ticket for run in remote.unfinished_runs()],
        "check": [ticket.key for ticket in remote.due_tickets()],
        "merge": [ticket.key for ticket in remote.tickets_to_merge()],
        "run": remote.capacity() > 0 and (claim := remote.claim()) and [claim.run.ticket],
    }
    return {work: keys for work, keys in found.items() if keys}


def test_an_idle_tick_is_one_request(world, remote, monkeypatch):
    world.file(blockers=[world.file(frozen=True)])
    # Another test may have left a lapsed claim, which the next tick of any conductor expires.
    tick(remote)
    sent, send = [], Api.send
    monkeypatch.setattr(Api, "send", lambda *given: sent.append(given[1]) or send(*given))
    assert (tick(remote), tick(remote), sent) == ({}, {}, ["PATCH", "PATCH"])


def test_each_kind_of_work_is_seen_at_the_next_tick(world, remote):
    assert tick(remote) == {}
    key = world.file()
    assert (tick(remote), tick(remote)) == ({"run": [key]}, {"finalise": [key]})
    for state in ("working", "done"):
        world.contributor.change("tickets", key, state=state)
    world.machine.change("runs", world.ticket(key)["runs"][0]["id"], finalised=True)
    assert tick(remote) == {"check": [key]}
    remote.report_check(remote.ticket(key), "passed", "", "")
    assert tick(remote) == {}
    world.contributor.act(key, "merge")
    assert tick(remote) == {"merge": [key]}
