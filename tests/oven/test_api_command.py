"""`baker api`."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import BAKER, Project

from baker_oven.client.connections import REMOTE, save_connection

WITHOUT_EXTRA = """
import runpy, sys
sys.modules.update(dict.fromkeys(["django", "rest_framework", "textual", "waitress"]))
runpy.run_module("baker", run_name="__main__")
"""


@pytest.fixture
def user(world, home):
    save_connection(REMOTE, world.contributor.connection)
    return Project(home)


def answer_of(user, *arguments, **options):
    return json.loads(user.baker("api", *arguments, **options))


def test_fields_make_a_document_and_choose_the_method(user, world):
    blocker = world.file()
    user.write({"body.md": "Totals in €.\n"})
    fields = ["-f", f"project={world.key}", "-f", "title=42", "-F", "priority=1"]
    fields += ["-F", "body=@body.md", "-f", "labels[]=a", "-f", "labels[]=b"]
    key = answer_of(user, "tickets", *fields, "-F", f'blockers=["{blocker}"]')["data"]["id"]
    answer_of(user, f"/api/tickets/{key}", "-F", "frozen=true", "-F", "parent=null")
    assert world.ticket(key)["frozen"]
    answer_of(user, f"{world.url}/api/tickets/{key}/answer", "-f", "text=@ada")

    ticket = world.ticket(key)
    shown = [ticket[name] for name in ("title", "priority", "body", "labels", "blockers", "frozen")]
    assert shown == ["42", 1, "Totals in €.", ["a", "b"], [blocker], False]
    assert [comment["body"] for comment in world.admin.find("comments", ticket=key)] == ["@ada"]
    assert answer_of(user, f"tickets/{key}/retry", "-X", "post")["data"]["id"] == key


def test_a_body_comes_from_a_file_or_standard_input(user, world):
    key = world.file()
    whole = {"data": {"type": "tickets", "id": key, "attributes": {"title": "Größe"}}}
    (user / "body.json").write_text(json.dumps(whole, ensure_ascii=False), "utf-16")
    user.baker("api", f"tickets/{key}", "--input", "body.json")
    command = [*BAKER, "api", f"tickets/{key}", "--input", "-"]
    subprocess.run(command, input=b'{"priority": 3}', check=True, capture_output=True)
    assert [world.ticket(key)[name] for name in ("title", "priority")] == ["Größe", 3]


def test_headers_go_out_and_come_back(user, world):
    request = ["environments", "-f", f"project={world.key}", "-f", "name=qa", "-i"]
    first, again = (user.baker("api", *request, "-H", "Idempotency-Key: a") for _ in range(2))
    head, _, body = first.partition("\n\n")
    made = json.loads(body)["data"]["id"]
    assert head.startswith("HTTP 201 Created\n")
    assert f"Location: {world.url}/api/environments/{made}" in head
    assert again.endswith(body)
    assert user.baker("api", "-X", "DELETE", f"environments/{made}") == ""


def test_every_page_is_printed_as_one(user, world):
    keys = [world.file(f"Größe {number}") for number in range(5)]
    route = "tickets?page[size]=2&sort=created&include=project&filter[search]=Größe "
    whole = answer_of(user, route, "-X", "GET", "-f", f"filter[project]={world.key}", "--paginate")
    assert [each["id"] for each in whole["data"]] == keys
    assert [each["id"] for each in whole["included"]] == [world.key]


def test_a_refusal_prints_the_servers_error(user, world):
    printed = user.baker("api", f"tickets/{world.file()}", "-f", "state=done", status=1)
    assert '"status": "409"' in printed
    assert "error: " in printed and "cannot go from qualification to done" in printed


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["me", "-f", "title"], 2, "NAME=VALUE"),
        (["me", "-H", "A: b\r\nC: d"], 2, "no header"),
        (["me", "-H", "host: localhost"], 2, "sets the header Host"),
        (["tickets", "-f", "a=b", "--paginate"], 2, "only for GET"),
        (["tickets", "--input", "gone.json"], 1, "cannot read gone.json"),
        (["nothing"], 1, "no such route"),
    ],
)
def test_a_mistake_is_explained(user, arguments, status, words):
    assert words in user.baker("api", *arguments, status=status)


def test_it_takes_an_agents_token_and_needs_no_extra(user, world):
    key, agent = world.file(), world.start()
    variables = {"BAKER_URL": world.url, "BAKER_TOKEN": agent.connection["token"]}
    options = {"env": variables, "command": [sys.executable, "-c", WITHOUT_EXTRA]}
    assert answer_of(user, "me", **options)["meta"]["run"] == agent.run
    assert "An agent may only" in user.baker(
        "api", f"tickets/{key}", "-f", "title=x", status=1, **options
    )


@pytest.fixture
def stand_in():
    """One server under two names. It notes each request, and points to its other name."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.headers["Host"].partition(":")[0], self.path))
            following = None if "?" in self.path else f"{server.elsewhere}/other?page=2"
            self.send_response(302 if self.path == "/api/moved" else 200)
            self.send_header("Location", server.elsewhere)
            self.end_headers()
            self.wfile.write(json.dumps({"data": [], "links": {"next": following}}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.elsewhere = [], f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_the_token_goes_to_no_other_host(home, stand_in):
    url, user = f"http://127.0.0.1:{stand_in.server_port}", Project(home)
    save_connection(REMOTE, {"url": url, "token": "none"})
    place = stand_in.elsewhere.removeprefix("http://")
    for route in (f"http://{place}/api/me", f"//{place}/api/me", f"{url}@{place}/api/me"):
        assert "no other server" in user.baker("api", route, status=2)
    user.baker("api", "moved", status=1)
    user.baker("api", "tickets", "--paginate")
    paths = ["/api/moved", "/api/tickets", "/api/tickets?page=2"]
    assert stand_in.asked == [("127.0.0.1", path) for path in paths]
