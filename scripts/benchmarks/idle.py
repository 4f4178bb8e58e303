"""What idle conductors cost the server. Each is a thread that makes the requests of its ticks."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch

import psutil

from baker_oven.addons.remote import JsonApi
from baker_oven.client.api import Api
from baker_oven.conductor.contract import Registration
from benchmarks.ovens import Server, claim

CONDUCTORS, POLL_SECONDS, TICKS = 200, 5, 4
Tick = Callable[[], None]


def ticks_by_release(server: Server, operator: Api) -> dict[str, list[Tick]]:
    workspace = next(operator.find("workspaces"))["id"]
    operator.create("projects", key="IDLE", name="Idle", workspace=workspace)
    owner = operator.call("GET", "me")["meta"]["name"]
    secret = server.operate("add-machine", "idle", "--owner", owner)
    api = Api({"url": server.url, "token": "none", **secret})
    machine = api.call("GET", "me")["meta"]["machine"]
    with patch.dict(os.environ, BAKER_URL=api.url, BAKER_TOKEN=api.connection["token"]):
        remotes = [JsonApi() for _ in range(CONDUCTORS)]
    for number, remote in enumerate(remotes):
        remote.register(Registration("IDLE", "idle", f"c{number}", 2, (), 300, {}))
    conductors = [each["id"] for each in api.find("conductors", project="IDLE")]
    return {
        "today's": [partial(_tick, remote) for remote in remotes],
        "0.4.0's": [partial(_tick_of_0_4, api, machine, each) for each in conductors],
    }


def share_of_a_core(server: Server, ticks: list[Tick]) -> tuple[float, float]:
    """The server's, and the seconds by which the slowest tick ended after it was due."""
    process, start = psutil.Process(server.process.pid), time.monotonic()

    def poll(number: int) -> float:
        delays = []
        for turn in range(TICKS):
            due = start + POLL_SECONDS * (turn + number / len(ticks))
            time.sleep(max(0, due - time.monotonic()))
            ticks[number]()
            delays.append(time.monotonic() - due)
        return max(delays)

    before = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(len(ticks)) as pool:
        slowest = max(pool.map(poll, range(len(ticks))))
    # Over the time that the ticks should take, so that falling behind cannot lower it.
    return (sum(process.cpu_times()[:2]) - before) / (POLL_SECONDS * TICKS), slowest


def _tick(remote: JsonApi) -> None:
    remote.heartbeat("")
    work = remote.unfinished_runs(), remote.due_tickets(), remote.tickets_to_merge()
    assert not any(work) and remote.capacity() > 0 and not remote.claim()


def _tick_of_0_4(api: Api, machine: str, conductor: str) -> None:
    api.change("conductors", conductor, active=True, withheld="")
    assert not list(api.find("runs", conductor=conductor, pending="yes", sort="id"))
    assert api.get("machines", machine)["load"] == 0
    assert not claim(api, conductor, lease_seconds=300)["data"]
