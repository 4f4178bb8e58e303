"""The oven's own server, over JSON:API."""

from collections.abc import Collection
from typing import Any

from baker.api import BakerError
from baker_oven.client.api import Api, RefusedError, Resource, UnreachableError, pack
from baker_oven.client.connections import LOCAL
from baker_oven.conductor.contract import Claim, Registration, Run, Ticket

_KEYS_PER_REQUEST = 50


class JsonApi:
    def __init__(self) -> None:
        self._api = Api.connect()

    def register(self, registration: Registration) -> list[str]:
        api, project = self._api, registration.project
        if project not in [each["key"] for each in api.find("projects")]:
            remedy = "Run `baker oven init`, or ask an admin to add you to its team."
            raise BakerError(f"{api.url} has no project {project} that you can see", remedy)
        self._lease = registration.lease_seconds
        self._machine = self._own_machine(registration.machine)
        api.change("machines", self._machine, max_parallel=registration.max_parallel)
        identity = {"project": project, "machine": self._machine, "name": registration.conductor}
        known = [
            each
            for each in api.find("conductors", project=project, machine=self._machine)
            if each["name"] == registration.conductor
        ]
        self._conductor = (known[0] if known else api.create("conductors", **identity))["id"]
        api.change("conductors", self._conductor, served_states=list(registration.served_states))
        present = api.get("projects", project)
        if differing := {k: v for k, v in registration.rules.items() if present[k] != v}:
            try:
                api.change("projects", project, **differing)
            except RefusedError as error:
                return [f"the server keeps its own {', '.join(differing)}: {error}"]
        return []

    def heartbeat(self, withheld: str, *, active: bool = True) -> None:
        try:
            self._api.change("conductors", self._conductor, active=active, withheld=withheld[:500])
        except UnreachableError:
            if active and self._api.name == LOCAL:
                # This starts it again, for the next tick and for the agents at work.
                self._api = Api.connect()
            raise

    def capacity(self) -> int:
        machine = self._api.get("machines", self._machine)
        return int(machine["max_parallel"] - machine["load"])

    def claim(self) -> Claim | None:
        fields = {"conductor": self._conductor, "lease_seconds": self._lease}
        answer = self._api.call("POST", "claims", pack("claims", fields))
        if not (data := answer["data"]):
            return None
        key, state = data["relationships"]["ticket"]["data"]["id"], data["attributes"]
        run = Run(data["id"], key, state["ticket_state"], state["state"])
        return Claim(run, self._api.url, answer["meta"]["token"])

    def unfinished_runs(self) -> list[Run]:
        runs = self._api.find("runs", conductor=self._conductor, pending="yes", sort="id")
        return [Run(run["id"], run["ticket"], run["ticket_state"], run["state"]) for run in runs]

    def update_run(self, run: Run, **fields: Any) -> None:
        try:
            self._api.change("runs", run.id, **fields)
        except RefusedError as error:
            # The run has ended in another way meanwhile, which is as good.
            if error.status != 409 or fields.get("state") not in ("failed", "cancelled"):
                raise

    def ticket(self, key: str) -> Ticket:
        # A person's token also reads reviews that are not accepted, which agents must not see.
        comments = [
            f"### {each['kind']} by {each['author']}\n\n{each['body']}"
            for each in self._api.find("comments", ticket=key)
            if each["review_state"] in ("", "accepted")
        ]
        found = self._api.get("tickets", key, "blockers")
        blockers = tuple(map(_ticket, found["blockers"]))
        return _ticket(found, blockers=blockers, discussion="\n\n".join(comments))

    def closed_among(self, keys: Collection[str]) -> list[Ticket]:
        listed, size = sorted(keys), _KEYS_PER_REQUEST
        groups = (",".join(listed[at : at + size]) for at in range(0, len(listed), size))
        return [
            _ticket(t) for g in groups for t in self._api.find("tickets", key=g, phase="closed")
        ]

    def freeze(self, key: str, reason: str) -> None:
        self._api.change("tickets", key, frozen=True, frozen_reason=reason[:2000])

    def post_verification(self, key: str, text: str) -> None:
        try:
            self._api.create("comments", ticket=key, kind="verification", body=text)
        except RefusedError as error:
            # The ticket has gone to another machine since.
            if error.status != 403:
                raise

    def _own_machine(self, name: str) -> str:
        me = self._api.call("GET", "me")["meta"]
        own = (m["id"] for m in self._api.find("machines", owner=me["user"]) if m["name"] == name)
        return str(me["machine"] or next(own, "") or self._api.create("machines", name=name)["id"])


def _ticket(found: Resource, **more: Any) -> Ticket:
    plain = {name: found[name] for name in ("key", "title", "state", "branch", "body", "method")}
    return Ticket(**plain, labels=tuple(found["labels"]), has_runs=bool(found["runs"]), **more)
