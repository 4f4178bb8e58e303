"""The oven's own server, over JSON:API."""

import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from baker.api import BakerError
from baker_oven import states
from baker_oven.client.api import Api, RefusedError, Resource, UnreachableError, pack
from baker_oven.client.connections import LOCAL
from baker_oven.client.identity import Identity
from baker_oven.client.thread import discussion, last_words
from baker_oven.conductor.contract import Claim, Registration, Run, Ticket

_KEYS_PER_REQUEST = 50
_DISCUSSION_BYTES = 29_000
_AS_NAMED = ("key", "title", "state", "branch", "body", "method", "ticket_type", "verdict", "moves")
_AS_NAMED_TOO = ("checked_commit", "merged_commit", "frozen_for", "frozen_reason", "merge_asked")
log = logging.getLogger("baker_oven.conductor")


class JsonApi:
    def __init__(self) -> None:
        self._api = Api.connect()
        # What the last heartbeat's answer said, if it was that there is nothing to do.
        self._idle: Mapping[str, Any] = {}

    def look_on(self, registration: Registration) -> None:
        """For a command that reads and reports beside the conductor, and must not pass for it."""
        api, project = self._api, registration.project
        found = next((each for each in api.find("projects") if each["key"] == project), None)
        if not found:
            remedy = "Run `baker oven init`, or ask an admin to add you to its team."
            raise BakerError(f"{api.url} has no project {project} that you can see", remedy)
        if "hold_agent_tickets" not in found:
            raise BakerError(f"the server at {api.url} is older than this baker", "Upgrade it.")
        self._registration, self._project = registration, found
        place = f"{LOCAL if api.name == LOCAL else api.url} {project}"
        self._identity = Identity(registration.folder, place, registration.conductor)
        me = api.call("GET", "me")["meta"]
        own = api.find("machines", owner=me["user"])
        named = (machine["id"] for machine in own if machine["name"] == registration.machine)
        self._machine = str(me["machine"] or next(named, ""))
        known = (
            api.find("conductors", project=project, machine=self._machine) if self._machine else ()
        )
        self._conductor = next((c["id"] for c in known if c["name"] == self._identity.name), "")

    def register(self, registration: Registration) -> list[str]:
        self.look_on(registration)
        api = self._api
        self._machine = self._machine or api.create("machines", name=registration.machine)["id"]
        api.change("machines", self._machine, max_parallel=registration.max_parallel)
        warnings = self._beat(served_states=list(registration.served_states), checks=True)
        if differing := {k: v for k, v in registration.rules.items() if self._project[k] != v}:
            try:
                api.change("projects", registration.project, **differing)
            except RefusedError as error:
                warnings.append(f"the server keeps its own {', '.join(differing)}: {error}")
        return warnings

    def heartbeat(self, withheld: str, *, active: bool = True) -> None:
        self._idle = {}
        try:
            for message in self._beat(active=active, withheld=withheld[:500]):
                log.warning("%s", message)
            if active and self._api.last_meta.get("idle"):
                self._idle = self._api.last_meta
        except UnreachableError:
            if active and self._api.name == LOCAL:
                # This starts it again, for the next tick and for the agents at work.
                self._api = Api.connect()
            raise

    def capacity(self) -> int:
        if self._idle:
            return int(self._idle["capacity"])
        machine = self._api.get("machines", self._machine)
        return int(machine["max_parallel"] - machine["load"])

    def claim(self) -> Claim | None:
        if self._idle:
            self._idle = {}
            return None
        fields = {"conductor": self._conductor, "lease_seconds": self._registration.lease_seconds}
        answer = self._api.call("POST", "claims", pack("claims", fields))
        if not (data := answer["data"]):
            return None
        key, state = data["relationships"]["ticket"]["data"]["id"], data["attributes"]
        run = Run(data["id"], key, state["ticket_state"], state["state"])
        return Claim(run, self._api.url, answer["meta"]["token"])

    def unfinished_runs(self) -> list[Run]:
        if self._idle:
            return []
        runs = self._api.find("runs", conductor=self._conductor, pending="yes", sort="id")
        return [Run(run["id"], run["ticket"], run["ticket_state"], run["state"]) for run in runs]

    def update_run(self, run: Run, **fields: Any) -> None:
        try:
            self._api.change("runs", run.id, **_storable(fields))
        except RefusedError as error:
            # The run has ended in another way meanwhile, which is as good.
            if error.status != 409 or fields.get("state") not in ("failed", "cancelled"):
                raise

    def ticket(self, key: str) -> Ticket:
        api = self._api
        found = api.get("tickets", key, "blockers,parent,environments")
        is_epic = found["ticket_type"] == "epic"
        children = api.find("tickets", parent=key, sort="created") if is_epic else ()
        return self._ticket(
            found,
            blockers=tuple(map(self._with_summary, found["blockers"])),
            children=tuple(map(self._with_summary, children)),
            parent=found["parent"] and self._ticket(found["parent"]),
            environments=tuple(map(_about_environment, found["environments"])),
            discussion=discussion(api, key, _DISCUSSION_BYTES),
        )

    def closed_among(self, keys: Collection[str]) -> list[Ticket]:
        listed, size = sorted(keys), _KEYS_PER_REQUEST
        groups = (",".join(listed[at : at + size]) for at in range(0, len(listed), size))
        found = (
            t for group in groups for t in self._api.find("tickets", key=group, phase="closed")
        )
        return [self._ticket(each) for each in found if each["verdict"] != states.DUE]

    def due_tickets(self) -> list[Ticket]:
        if self._idle:
            return []
        return self._with_relatives(conductor=self._conductor, verdict=states.DUE)

    def unmerged_tickets(self) -> list[Ticket]:
        return self._with_relatives(project=self._registration.project, state="done", merged="no")

    def tickets_to_merge(self) -> list[Ticket]:
        if self._idle:
            return []
        return self._with_relatives(conductor=self._conductor, merge_asked="merge,squash")

    def report_unmerged(self, key: str, reason: str) -> None:
        self._api.act(key, "not-merged", reason=_storable(reason[:2000]))

    def freeze(self, key: str, reason: str) -> None:
        self._api.change("tickets", key, frozen=True, frozen_reason=_storable(reason[:2000]))

    def post_verification(self, key: str, text: str) -> None:
        try:
            self._api.create("comments", ticket=key, kind="verification", body=_storable(text))
        except RefusedError as error:
            # The ticket has gone to another machine since.
            if error.status != 403:
                raise

    def report_check(self, ticket: Ticket, verdict: str, commit: str, evidence: str) -> None:
        facts = {"moves": ticket.moves, "verdict": verdict, "commit": commit}
        try:
            self._api.act(ticket.key, "check", **facts, evidence=_storable(evidence[:20_000]))
        except RefusedError as error:
            # The ticket has moved, or gone to another machine, since.
            if error.status not in (403, 409):
                raise

    def report_change(self, key: str, change: Mapping[str, Any]) -> None:
        # Nothing waits for it, so a refusal must not hold the ticket up.
        with suppress(RefusedError):
            self._api.call(
                "POST", f"tickets/{key}/change", pack("tickets", _storable(dict(change)))
            )

    def report_merge(self, key: str, how: str, commit: str) -> None:
        # A merge can make another ticket ready.
        self._idle = {}
        self._api.act(key, "merged", how=how, commit=commit)

    def _beat(self, **fields: Any) -> list[str]:
        """Returns a warning if this host has had to become a conductor of its own."""
        registration, name = self._registration, self._identity.name
        try:
            if not self._conductor:
                place = {"project": registration.project, "machine": self._machine}
                self._conductor = self._api.create("conductors", **place, name=name)["id"]
            self._api.headers["Oven-Conductor"] = self._conductor
            self._api.change("conductors", self._conductor, **self._identity.next_beat(), **fields)
        except RefusedError as error:
            if error.status != 409:
                raise
            self._identity.start_anew()
            self._conductor = ""
            self._beat(
                **fields | {"served_states": list(registration.served_states), "checks": True}
            )
            return [
                f"another host works as the conductor {name}, so this one is now "
                f"{self._identity.name}. If that host is gone, give its tickets to this one "
                "with `baker ticket assign`."
            ]
        return []

    def _with_relatives(self, **filters: Any) -> list[Ticket]:
        return [
            self._ticket(
                found,
                blockers=tuple(map(self._ticket, found["blockers"])),
                parent=found["parent"] and self._ticket(found["parent"]),
            )
            for found in self._api.find(
                "tickets", include="blockers,parent", sort="created", **filters
            )
        ]

    def _with_summary(self, found: Resource) -> Ticket:
        return self._ticket(found, summary=last_words(self._api, found["key"])["summary"])

    def _ticket(self, found: Resource, **more: Any) -> Ticket:
        return Ticket(
            **{name: found[name] for name in (*_AS_NAMED, *_AS_NAMED_TOO)},
            labels=tuple(found["labels"]),
            has_runs=bool(found["runs"]),
            is_merged=found["merged"],
            is_parked=any(reason["code"] == "parked" for reason in found["waiting_on"]),
            is_own=found["conductor"] == self._conductor,
            **more,
        )


def _about_environment(found: Resource) -> str:
    facts = [found["tier"], found["url"], found["branch"] and f"branch {found['branch']}"]
    return f"{found['name']}: {', '.join(filter(None, facts))}"


def _storable(value: Any) -> Any:
    """The server takes neither a NUL nor half a surrogate pair."""
    if isinstance(value, dict):
        return {name: _storable(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    return value
