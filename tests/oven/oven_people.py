"""People whom one test may sign out, lock out or remove, and a browser with no engine."""

import json
import re
import secrets
from functools import cache
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, Request, build_opener

from oven_world import status_of

from baker_oven.client.api import Api, post_form, tokens_in

PASSWORD = secrets.token_urlsafe(15)
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
# Many at once, since starting Django and hashing a password are both slow.
_ADD_PEOPLE = f"""
import json, secrets
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from baker_oven.server.rules.access import digest_of
password, people = make_password({PASSWORD!r}), []
for _ in range(40):
    user = User.objects.create(username="p" + secrets.token_hex(4), password=password)
    token = "bklocal_" + secrets.token_hex(16)
    LocalKey.objects.create(user=user, digest=digest_of(token))
    people.append([str(user.pk), user.username, token])
print(json.dumps(people))
"""


class Person:
    def __init__(self, server):
        spare = _spare_people(server)
        spare += [] if spare else json.loads(server.in_django(_ADD_PEOPLE))
        self.id, self.name, token = spare.pop()
        self.url = server.url
        self.api = Api({"url": server.url, "token": token})

    def browser(self):
        visitor = Visitor(self.url)
        visitor.open(self.api.call("POST", "me/sign-in-link")["meta"]["path"])
        return visitor

    def agreed_code(self):
        """The form with which a terminal would now get its tokens."""
        offer = post_form(f"{self.url}/oauth/device-authorization/", {"client_id": "baker"})
        visitor = self.browser()
        visitor.submit("/oauth/device/", user_code=offer["user_code"])
        visitor.submit(visitor.path, action="accept")
        visitor.submit("/logout")
        code = offer["device_code"]
        return {"grant_type": DEVICE_GRANT, "device_code": code, "client_id": "baker"}

    def terminal(self):
        grant = post_form(f"{self.url}/oauth/token/", self.agreed_code() | {"computer": "laptop"})
        return Api({"url": self.url, **tokens_in(grant)})


@cache
def _spare_people(server):
    return []


def newcomer(world, rank="contributor"):
    """In the world's workspace and its team, and in no other."""
    person = Person(world.server)
    place = {"workspace": world.workspace, "username": person.name, "rank": rank}
    person.membership = world.admin.create("memberships", **place)["id"]
    members = world.admin.get("teams", world.team)["members"]
    world.admin.change("teams", world.team, members=[*members, person.id])
    return person


def start_agent(world, person):
    """On a machine of that person's."""
    machine = person.api.create("machines", name=secrets.token_hex(4))["id"]
    conductor = person.api.create("conductors", project=world.key, machine=machine, name="c")["id"]
    world.file()
    body = {"type": "claims", "relationships": {"conductor": _pointer("conductors", conductor)}}
    answer = person.api.call("POST", "claims", {"data": body})
    agent = Api({"url": world.url, "token": answer["meta"]["token"]})
    agent.run = person.api.change("runs", answer["data"]["id"], state="running")["id"]
    return agent


def _pointer(kind, key):
    return {"data": {"type": kind, "id": key}}


def works(api):
    """Renewing its token counts."""
    return status_of(api.call, "GET", "me") == 200


class Visitor:
    def __init__(self, url, headers=None):
        self.url, self.headers, self.cookies = url, headers or {}, CookieJar()
        self._opener = build_opener(HTTPCookieProcessor(self.cookies))

    def open(self, path, fields=None):
        """Follows redirects, and returns the status."""
        body = None if fields is None else urlencode(fields).encode()
        try:
            response = self._opener.open(Request(self.url + path, body, self.headers))
        except HTTPError as error:
            response = error
        with response:
            self.path, self.text = urlsplit(response.url).path, response.read().decode()
            return response.status

    def token_on(self, path):
        self.open(path)
        return re.search('name="csrfmiddlewaretoken" value="([^"]+)"', self.text)[1]

    def submit(self, path, **fields):
        return self.open(path, {"csrfmiddlewaretoken": self.token_on(path), **fields})

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/login", username=name, password=password)

    @property
    def is_signed_in(self):
        self.open("/account")
        return self.path == "/account"
