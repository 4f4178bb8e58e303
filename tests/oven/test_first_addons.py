"""Addons that know only the first release's contract still work."""

import pytest
from bakery import eventually, install_addons

ADDONS = """
import shutil, subprocess
from baker_oven.client.api import Api, pack
from baker_oven.conductor.contract import Claim, Run, Ticket

class Remote:
    def register(self, registration):
        self.api = api = Api.connect()
        machine = next(api.find("machines"), None) or api.create("machines", name="own")
        place = {"project": registration.project, "machine": machine["id"], "name": "own"}
        self.id = (next(api.find("conductors"), None) or api.create("conductors", **place))["id"]
        return []
    def heartbeat(self, withheld, *, active=True):
        self.api.change("conductors", self.id, active=active)
    def capacity(self):
        return 1
    def claim(self):
        answer = self.api.call("POST", "claims", pack("claims", {"conductor": self.id}))
        token = answer["meta"].get("token")
        return token and Claim(self.unfinished_runs()[0], self.api.url, token)
    def unfinished_runs(self):
        runs = self.api.find("runs", pending="yes")
        return [Run(r["id"], r["ticket"], r["ticket_state"], r["state"]) for r in runs]
    def update_run(self, run, **fields):
        assert "cost" not in fields
        self.api.change("runs", run.id, **fields)
    def ticket(self, key):
        found = self.api.get("tickets", key)
        return Ticket(key, found["title"], found["state"], found["branch"])
    def closed_among(self, keys):
        return [t for t in map(self.ticket, keys) if t.state == "done"]
    def freeze(self, key, reason):
        self.api.change("tickets", key, frozen=True, frozen_reason=reason)
    def post_verification(self, key, text):
        self.api.create("comments", ticket=key, kind="verification", body=text)

class Clones:
    def __init__(self, checkout, folder, base):
        self.checkout, self.folder = checkout, folder
    def missing_from_base(self, paths):
        return []
    def ensure(self, ticket):
        path = self.folder / ticket.key
        if is_new := not path.exists():
            subprocess.run(["git", "clone", "-q", self.checkout, path], check=True)
        return path, is_new
    def build_on(self, ticket, blocker):
        pass
    def remove(self, key):
        shutil.rmtree(self.folder / key)
        return True
"""


@pytest.mark.slow
@pytest.mark.parametrize("slot", ["remote", "workspace"])
def test_a_ticket_is_worked_and_verified(bakery, tmp_path, monkeypatch, slot):
    install_addons(tmp_path / "site", monkeypatch, ADDONS, remote="Remote", workspace="Clones")
    bakery.set(f'{slot} = "own"\nverify = "cat APP-1.txt"')
    key = bakery.file()

    bakery.oven("start", "--trust")

    bakery.finish(key)
    [evidence] = eventually(lambda: list(bakery.api.find("comments", ticket=key)))
    assert evidence["body"].startswith("Verification passed.")
    assert bakery.run_states(key) == ["done", "done"] and not bakery.worktree(key)
