"""Have a released server fill a database, and store its rows and its answers for the tests.

    PYTHONPATH=RELEASE:RELEASE/extensions:scripts python tests/releases/record_oven.py NAME

RELEASE is a folder that `git archive` filled. Never record an earlier release again.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from baker_oven.client.api import Api
from benchmarks.ovens import Server, claim, register

LISTS = "users workspaces memberships teams terms projects environments measurements machines"
LISTS += " conductors tickets runs comments events"
READ_ROWS = """
import json
from django.apps import apps
from django.contrib.auth.models import User
User.objects.update(password="!")
Run.objects.update(token_digest="")
models = [User, *apps.get_app_config("oven").get_models(include_auto_created=True)]
kept = (model for model in models if model not in (LocalKey, Setting))
print(json.dumps({model._meta.label: list(model.objects.values()) for model in kept}, default=str))
"""


def fill(server, api):
    server.operate("add-user", "ada")
    [conductor] = register(api, "SHOP", 1, cap=3)
    workspace = next(api.find("workspaces"))["id"]
    ada = next(api.find("users", username="ada"))["id"]
    team = api.create("teams", workspace=workspace, name="web", members=[ada])["id"]
    api.change("projects", "SHOP", teams=[team])
    staging = api.create("environments", project="SHOP", name="staging")["id"]

    def file(title, **fields):
        return api.create("tickets", project="SHOP", title=title, **fields)["key"]

    def start():
        answer = claim(api, conductor)
        api.change("runs", answer["data"]["id"], state="running", agent="claude")
        return answer["data"]["id"], Api({"url": api.url, "token": answer["meta"]["token"]})

    def work(key, state):
        run, agent = start()
        agent.create("comments", ticket=key, kind="summary", body=f"On to {state}.")
        agent.change("tickets", key, state=state)
        api.change("runs", run, finalised=True, tokens=1200, seconds=60, transcript="It went well.")

    for title, verdict in (("Add a cart", "passed"), ("Add taxes", "failed")):
        key = file(title, body="Totals in €.", labels=["money"], assignee=ada, reviewers=[ada])
        work(key, "working"), work(key, "done")
        api.create("comments", ticket=key, kind="verification", body=f"Verification {verdict}.")
    api.change("projects", "SHOP", approve_before=["working"])
    work(file("Add refunds", environments=[staging]), "working")
    asking, (run, agent) = file("Add prices"), start()
    agent.change("tickets", asking, frozen=True, frozen_reason="Which currency?")
    api.change("runs", run, finalised=True)
    running, _ = file("Add a receipt", priority=1), start()
    api.create("comments", ticket=running, kind="review", review_state="submitted", body="Slow.")
    file("Mail the receipt", blockers=[running], parent="SHOP-1")
    file("Fix the logo", body="It is blurred.\n\nhttps://example.com/acme/shop/issues/7")
    api.change("tickets", file("Drop the fax number"), state="cancelled")


def record(folder):
    server = Server(folder, None, is_started=False)
    server.env["PYTHONPATH"] = ":".join(sys.path)
    server.start()
    try:
        api = server.as_operator()
        fill(server, api)
        routes = [*LISTS.split(), "tickets/SHOP-6?include=blockers,parent", "runs/1/transcript"]
        routes += ["measurements/1/result", "measurements/3/result", "me"]
        answers = {route: api.call("GET", route) for route in routes}
        for answer in answers.values():
            answer.pop("links", None)
        return {"rows": json.loads(server.in_django(READ_ROWS)), "answers": answers}
    finally:
        server.kill()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        stored = json.dumps(record(Path(scratch)), ensure_ascii=False)
    Path(__file__).with_name("oven").joinpath(f"{sys.argv[1]}.json").write_text(
        stored + "\n", "utf-8"
    )
