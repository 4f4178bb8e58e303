import json
import uuid

from baker_oven.client.api import Api, RefusedError
from benchmarks.ovens import claim

PEOPLE = ("admin", "contributor", "guest", "teamless", "outsider")
ADD_PEOPLE = f"""
import json, secrets
from django.contrib.auth.models import User
from baker_oven.server.rules.access import digest_of
tokens = {{}}
for name in {PEOPLE!r}:
    operator.add_user(name, "home of " + name, None, None)
    tokens[name] = "bklocal_" + secrets.token_hex(16)
    LocalKey.objects.create(user=User.objects.get(username=name), digest=digest_of(tokens[name]))
print(json.dumps(tokens))
"""


class World:
    @staticmethod
    def add_people(server):
        people = {
            name: {"token": token}
            for name, token in json.loads(server.in_django(ADD_PEOPLE)).items()
        }
        machine = server.operate("add-machine", "builder", "--owner", "contributor")
        api = Api({"url": server.url, "token": "none", **machine})
        api.call("GET", "me")
        return people | {"machine": {"token": api.connection["token"]}}

    def __init__(self, server, tokens):
        self.server, self.url = server, server.url
        self.apis = {name: Api({"url": server.url, **token}) for name, token in tokens.items()}
        self.admin, self.contributor, self.machine = (
            self.apis[n] for n in ("admin", "contributor", "machine")
        )
        self.key = uuid.uuid4().hex[:10].upper()
        self.workspace = self.admin.create("workspaces", name=self.key)["id"]
        self.members = {
            name: self.admin.create(
                "memberships", workspace=self.workspace, username=name, rank=rank
            )
            for name, rank in (
                ("contributor", "contributor"),
                ("guest", "guest"),
                ("teamless", "contributor"),
            )
        }
        members = [self.members[name]["user"] for name in ("contributor", "guest")]
        self.team = self.admin.create(
            "teams", workspace=self.workspace, name="web", members=members
        )["id"]
        self.admin.create(
            "projects", workspace=self.workspace, key=self.key, name="Shop", teams=[self.team]
        )
        self.machine_id = self.machine.call("GET", "me")["meta"]["machine"]
        self.machine.change("machines", self.machine_id, max_parallel=1000)
        self.conductor = self.add_conductor("first")

    def add_conductor(self, name, **fields):
        place = {"project": self.key, "machine": self.machine_id}
        return self.machine.create("conductors", **place, name=name, **fields)["id"]

    def file(self, title="Do it", **fields):
        return self.contributor.create("tickets", project=self.key, title=title, **fields)["key"]

    def ticket(self, key):
        return self.admin.get("tickets", key, "runs")

    def waiting(self, key):
        return [reason["code"] for reason in self.ticket(key)["waiting_on"]]

    def start(self, conductor=None, **fields):
        """Claim and start a run. Returns its agent's client, with `run` and `ticket` set."""
        answer = claim(self.machine, conductor or self.conductor, **fields)
        if not answer["data"]:
            return None
        agent = Api({"url": self.url, "token": answer["meta"]["token"]})
        agent.run = answer["data"]["id"]
        agent.ticket = self.machine.change("runs", agent.run, state="running", agent="claude")[
            "ticket"
        ]
        return agent

    def finalise(self, agent, **fields):
        return self.machine.change("runs", agent.run, finalised=True, **fields)

    def work(self, state):
        agent = self.start()
        agent.change("tickets", agent.ticket, state=state)
        self.finalise(agent)


def status_of(request, *arguments, **fields):
    try:
        request(*arguments, **fields)
    except RefusedError as error:
        return error.status
    return 200
