"""A JSON:API client. A resource is a plain dict: its id, attributes, and relationships' ids."""

import json
import os
from collections.abc import Iterator, Mapping
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from baker.api import BakerError
from baker_oven.client.connections import (
    LOCAL,
    REMOTE,
    Connection,
    read_connections,
    save_connection,
)
from baker_oven.client.local_server import ensure_running

Resource = dict[str, Any]
MEDIA_TYPE = "application/vnd.api+json"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SECONDS = 60
# The type that each relationship points to.
_LINKS = {
    **{name: f"{name}s" for name in ("workspace", "project", "ticket", "conductor", "machine")},
    **dict.fromkeys(("assignee", "reviewers", "members"), "users"),
    **dict.fromkeys(("parent", "blockers"), "tickets"),
    **{name: name for name in ("environments", "teams")},
}


class RefusedError(BakerError):
    """The server answered, and said no."""

    status = 0


class UnreachableError(BakerError):
    """There was no answer, so the request may or may not have been carried out."""


class Answer(NamedTuple):
    status: int
    reason: str
    headers: list[tuple[str, str]]
    content: bytes


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> None:
        """A redirect would take the token along."""


class Api:
    def __init__(self, connection: Connection, name: str = "") -> None:
        self.connection = connection
        # Its name in connections.toml, where a renewed token goes.
        self.name = name
        self.last_change: Resource = {}
        self.last_meta: dict[str, Any] = {}
        # Sent with every request.
        self.headers: dict[str, str] = {}

    @classmethod
    def connect(cls) -> "Api":
        """An agent's own run, else the server signed in to, else the local one."""
        if token := os.environ.get("BAKER_TOKEN"):
            return cls({"url": os.environ.get("BAKER_URL", ""), "token": token})
        if remote := read_connections().get(REMOTE):
            return cls(remote, REMOTE)
        ensure_running()
        if not (local := read_connections().get(LOCAL)):
            raise BakerError(
                "the local sign-in is gone", "Run `baker serve --stop`, then this again."
            )
        return cls(local, LOCAL)

    @property
    def url(self) -> str:
        return self.connection["url"].rstrip("/")

    def get(self, kind: str, key: str, include: str = "") -> Resource:
        document = self.call("GET", f"{kind}/{quote(key, safe='')}", query={"include": include})
        return _unpack(document, include)[0]

    def find(
        self, kind: str, /, *, include: str = "", size: int = 200, sort: str = "", **filters: Any
    ) -> Iterator[Resource]:
        query = {f"filter[{name}]": value for name, value in filters.items()}
        document = self.call(
            "GET", kind, query=query | {"include": include, "sort": sort, "page[size]": size}
        )
        yield from _unpack(document, include)
        while following := document["links"]["next"]:
            document = self.call("GET", f"{kind}?{urlsplit(following).query}")
            yield from _unpack(document, include)

    def create(self, kind: str, /, **fields: Any) -> Resource:
        return _unpack(self.call("POST", kind, pack(kind, fields)))[0]

    def change(self, kind: str, key: str, /, **fields: Any) -> Resource:
        document = self.call("PATCH", f"{kind}/{quote(key, safe='')}", pack(kind, fields, key))
        self.last_change, self.last_meta = _unpack(document)[0], document.get("meta", {})
        return self.last_change

    def act(self, ticket: str, verb: str, **fields: Any) -> None:
        route = f"tickets/{quote(ticket, safe='')}/{verb}"
        self.last_change = _unpack(self.call("POST", route, pack("tickets", fields)))[0]

    def call(
        self, method: str, route: str, body: Any = None, query: Mapping[str, Any] | None = None
    ) -> Any:
        asked = urlencode(
            {name: value for name, value in (query or {}).items() if value not in ("", None)}
        )
        path = f"/api/{route}?{asked}" if asked else f"/api/{route}"
        answer = self.send(method, path, None if body is None else json.dumps(body).encode())
        document = _json_in(answer, self.url)
        if answer.status >= 300:
            raise refusal(answer.status, document)
        return document

    def send(self, method: str, path: str, body: bytes | None = None) -> Answer:
        """Whatever the server answers, once a token that has expired is renewed."""
        for is_last_try in (False, True):
            token = self.connection.get("token", "")
            headers = {"Authorization": f"Bearer {token}", "Content-Type": MEDIA_TYPE}
            answer = _request(method, self.url + path, body, headers | self.headers)
            if answer.status != 401 or is_last_try or not self._renew():
                break
        return answer

    def _renew(self) -> bool:
        stored = read_connections().get(self.name) if self.name else None
        if stored and stored["url"] == self.connection["url"] and stored != self.connection:
            # Another process was first, and a refresh token works only once.
            self.connection = stored
            return True
        if self.name and not stored:
            # Its user has signed out.
            return False
        own = self.connection
        if "client_secret" in own:
            form = {
                "grant_type": "client_credentials",
                "client_id": own["client_id"],
                "client_secret": own["client_secret"],
            }
        elif "refresh_token" in own:
            form = {
                "grant_type": "refresh_token",
                "client_id": "baker",
                "refresh_token": own["refresh_token"],
            }
        else:
            return False
        if "access_token" not in (grant := post_form(f"{self.url}/oauth/token/", form)):
            return False
        self.connection = own | tokens_in(grant)
        if self.name:
            save_connection(self.name, self.connection)
        return True


def pack(kind: str, fields: Mapping[str, Any], key: str | None = None) -> dict[str, Any]:
    def pointer(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [pointer(name, item) for item in value]
        return None if value is None else {"type": _LINKS[name], "id": str(value)}

    attributes = {name: value for name, value in fields.items() if name not in _LINKS}
    links = {
        name: {"data": pointer(name, value)} for name, value in fields.items() if name in _LINKS
    }
    identity = {"type": kind, "id": key} if key else {"type": kind}
    return {"data": {**identity, "attributes": attributes, "relationships": links}}


def tokens_in(grant: Mapping[str, str]) -> Connection:
    renewal = {"refresh_token": grant["refresh_token"]} if "refresh_token" in grant else {}
    return {"token": grant["access_token"], **renewal}


def post_form(address: str, form: Mapping[str, str]) -> dict[str, Any]:
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return dict(exchange("POST", address, urlencode(form).encode(), headers)[1] or {})


def exchange(
    method: str, address: str, body: bytes | None, headers: dict[str, str]
) -> tuple[int, Any]:
    answer = _request(method, address, body, headers)
    return answer.status, _json_in(answer, address)


def _request(method: str, address: str, body: bytes | None, headers: dict[str, str]) -> Answer:
    # A proxy in the environment is for the outside world.
    direct = [ProxyHandler({})] if urlsplit(address).hostname in LOOPBACK else []
    try:
        try:
            response = build_opener(_NoRedirects, *direct).open(
                Request(address, body, headers, method=method), timeout=_SECONDS
            )
        except HTTPError as error:
            response = error
        with response:
            received = response.headers.items()
            return Answer(response.status, response.reason, received, response.read())
    except (OSError, HTTPException, ValueError) as error:
        raise _unreachable(address, getattr(error, "reason", error)) from None


def _json_in(answer: Answer, address: str) -> Any:
    if answer.status >= 500:
        raise _unreachable(address, f"it answered {answer.status}")
    try:
        return json.loads(answer.content or "null")
    except ValueError:
        raise _unreachable(address, "its answer is not an oven's") from None


def _unreachable(address: str, reason: object) -> UnreachableError:
    place = urlsplit(address)
    return UnreachableError(
        f"cannot reach {place.scheme}://{place.netloc} ({reason})", "Check that it is running."
    )


def refusal(status: int, answer: Any) -> RefusedError:
    errors = answer.get("errors", []) if isinstance(answer, dict) else []
    details = []
    for error in errors:
        field = str(error.get("source", {}).get("pointer", "")).rpartition("/")[2]
        detail = str(error.get("detail", ""))
        details.append(detail if field in ("", "data") else f"{field}: {detail}")
    remedy = "Run `baker login URL`." if status == 401 and not os.environ.get("BAKER_TOKEN") else ""
    refused = RefusedError(" ".join(details).rstrip(".") or f"the server answered {status}", remedy)
    refused.status = status
    return refused


def _unpack(document: Any, include: str = "") -> list[Resource]:
    """In the relationships that `include` names, each resource takes the place of its id."""
    data = document["data"]
    rows = data if isinstance(data, list) else [data]
    # One that is among the rows is not included a second time.
    known = {(each["type"], each["id"]): each for each in (*rows, *document.get("included", ()))}
    return [_flat(each, known, include.split(",")) for each in rows]


def _flat(resource: Any, known: Mapping[tuple[str, str], Any], included: list[str]) -> Resource:
    def follow(name: str, pointer: Any) -> Any:
        if isinstance(pointer, list):
            return [follow(name, each) for each in pointer]
        if pointer and name in included:
            return _flat(known[pointer["type"], pointer["id"]], known, [])
        return pointer and pointer["id"]

    links = {n: follow(n, link["data"]) for n, link in resource.get("relationships", {}).items()}
    return {"id": resource["id"], **resource.get("attributes", {}), **links}
