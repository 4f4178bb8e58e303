"""Signing in and out: browsers, terminals and machines, and the limits on guessing."""

import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import BAKER
from oven_people import PASSWORD, Person, Visitor, newcomer, start_agent, works
from oven_world import status_of

from baker_oven.client.api import Api, post_form
from baker_oven.client.connections import REMOTE, read_connections, save_connection
from benchmarks.ovens import BAKER as OWN_PROCESS


def change_database(server, statement):
    with closing(sqlite3.connect(server.database, timeout=30)) as database, database:
        database.execute(statement)


def new_code(url):
    return post_form(f"{url}/oauth/device-authorization/", {"client_id": "baker"})["user_code"]


@pytest.fixture
def behind_proxy(world):
    """A second process on the same database. Returns a way to visit it from an address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    url = f"http://127.0.0.1:{port}"
    command = [*OWN_PROCESS, "serve", "--port", port, "--url", url]
    process = subprocess.Popen(command, env=world.server.env, stdout=subprocess.PIPE)
    process.stdout.readline()
    yield lambda address: Visitor(url, {"X-Forwarded-For": address} if address else {})
    process.kill()
    process.communicate()


def test_a_second_tab_signs_in_too_and_a_lost_cookie_asks_again(world):
    person, visitor = newcomer(world), Visitor(world.url)
    form = {"username": person.name, "password": PASSWORD, "next": "/account"}
    for token in [visitor.token_on("/login") for _ in range(2)]:
        assert visitor.open("/login", form | {"csrfmiddlewaretoken": token}) == 200
        assert visitor.path == "/account"
    visitor.cookies.clear()
    assert visitor.open("/login", form | {"csrfmiddlewaretoken": token}) == 403
    assert "Sign in once more" in visitor.text and not visitor.is_signed_in


def test_a_refused_request_gets_a_page_of_ours(world):
    visitor = newcomer(world).browser()
    for status, path, fields in (
        (403, "/logout", {}),
        (403, "/oauth/device/", {"user_code": "x"}),
        (400, "/login", {f"field{number}": "" for number in range(2000)}),
    ):
        assert visitor.open(path, fields) == status
        assert "oven.css" in visitor.text
    assert visitor.open("/logout") == 200 and visitor.is_signed_in


def test_a_device_code_may_be_typed_loosely_but_not_guessed(world):
    visitor, code = newcomer(world).browser(), new_code(world.url)
    visitor.submit("/oauth/device/", user_code=f" {code[:4]}-{code[4:]} ".lower())
    assert visitor.path.endswith(code)
    for _ in range(2):
        assert visitor.submit(visitor.path, action="deny") == 200
        assert "You have refused" in visitor.text
    statuses = [visitor.submit("/oauth/device/", user_code="wrong") for _ in range(11)]
    assert statuses == [200] * 10 + [429]


def test_a_device_code_gives_one_sign_in_and_a_password_gives_no_token(world):
    person, address = newcomer(world), f"{world.url}/oauth/token/"
    form = person.agreed_code()
    assert "access_token" in post_form(address, form)
    assert "access_token" not in post_form(address, form)
    guess = {"grant_type": "password", "client_id": "baker", "username": person.name}
    answers = [post_form(address, guess | {"password": each}) for each in (PASSWORD, "wrong")]
    assert answers == [{"error": "unsupported_grant_type"}] * 2


@pytest.mark.slow
def test_guessing_is_limited_in_all_processes_and_locks_no_known_browser_out(world, behind_proxy):
    person, own = newcomer(world), Visitor(world.url)
    own.sign_in(person.name)
    own.submit("/logout")

    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda _: Visitor(world.url).sign_in(person.name, "guess"), range(7))
    assert sorted(statuses) == [200] * 5 + [429] * 2
    unplaced = behind_proxy("")
    assert unplaced.sign_in(person.name) == 429 and "Try again in" in unplaced.text

    own.sign_in(person.name)
    elsewhere = behind_proxy("192.0.2.1")
    elsewhere.sign_in(person.name)
    assert own.is_signed_in and elsewhere.is_signed_in
    change_database(world.server, "UPDATE oven_attempts SET ends = '2020-01-01 00:00:00'")
    unplaced.sign_in(person.name)
    assert unplaced.is_signed_in


@pytest.mark.slow
def test_many_addresses_share_a_limit_for_a_name_which_a_new_password_lifts(world, behind_proxy):
    person = newcomer(world)
    behind_proxy("192.0.2.1").sign_in(person.name, "guess")
    change_database(world.server, "UPDATE oven_attempts SET count = 20")
    assert behind_proxy("192.0.2.2").sign_in(person.name) == 429
    assert behind_proxy("192.0.2.2").sign_in(newcomer(world).name) == 200

    issued = world.server.operate("add-user", person.name, "--workspace", world.key)
    visitor = behind_proxy("192.0.2.2")
    visitor.sign_in(person.name, issued["password"])
    assert visitor.is_signed_in


def test_guessing_a_machines_secret_is_limited(world):
    form = {"grant_type": "client_credentials", "client_id": world.key, "client_secret": "guess"}
    errors = [post_form(f"{world.url}/oauth/token/", form)["error"] for _ in range(11)]
    assert errors == ["invalid_client"] * 10 + ["too_many_attempts"]


@pytest.mark.slow
def test_a_new_password_needs_the_old_one_and_signs_the_rest_out(world):
    person = newcomer(world)
    terminal, other, own = person.terminal(), person.browser(), person.browser()
    new = {"new_password1": PASSWORD[::-1], "new_password2": PASSWORD[::-1], "end_terminals": "on"}
    own.submit("/account/password", old_password="wrong", **new)
    assert own.path == "/account/password" and other.is_signed_in

    own.submit("/account/password", old_password=PASSWORD, **new)

    assert (own.is_signed_in, other.is_signed_in, works(terminal)) == (True, False, False)
    other.sign_in(person.name, PASSWORD[::-1])
    assert other.is_signed_in


@pytest.mark.slow
def test_a_person_sees_and_revokes_each_of_their_sign_ins_and_nobody_elses(world):
    person = newcomer(world)
    issued = world.server.operate("add-machine", "builder", "--owner", person.name)
    machine = Api({"url": world.url, "token": "none", **issued})
    terminal, browser = person.terminal(), person.browser()
    elsewhere = start_agent(world, person)
    before = {each["id"] for each in person.api.find("sign-ins")}
    terminal.connection["token"] = "expired"
    assert works(terminal) and works(machine)
    found = {each["kind"]: each for each in person.api.find("sign-ins")}
    assert {each["id"] for each in found.values()} == before
    assert (found["terminal"]["name"], found["machine"]["name"]) == ("laptop", "builder")

    checks = {
        "browser": lambda: browser.is_signed_in,
        "terminal": lambda: works(terminal),
        "machine": lambda: works(machine),
    }
    for kind, is_open in checks.items():
        route = f"sign-ins/{found[kind]['id']}"
        assert status_of(world.admin.call, "DELETE", route) == 404 and is_open()
        person.api.call("DELETE", route)
        assert not is_open()
    assert list(person.api.find("sign-ins")) == [] and works(elsewhere)


@pytest.mark.slow
def test_logging_out_revokes_the_token_or_says_that_it_did_not(server, outside):
    person = Person(server)
    terminal, other = person.terminal(), person.terminal()
    save_connection(REMOTE, terminal.connection)
    # Another process renews it, so the stored tokens are one step behind.
    terminal.connection["token"] = "expired"
    assert works(terminal)
    server.kill()

    assert "was not revoked" in outside.baker("login", "--logout", status=1)
    server.start()
    assert "Signed out." in outside.baker("login", "--logout")
    assert not works(terminal) and works(other)
    assert "not signed in" in outside.baker("login", "--logout")

    save_connection(REMOTE, other.connection)
    server.process.kill()
    server.process.wait()
    assert "was not revoked" in outside.baker("login", "--logout", "--force")
    assert REMOTE not in read_connections()


@pytest.mark.slow
def test_signing_in_again_revokes_the_old_sign_in_and_a_machine_logs_out(world, outside):
    person = newcomer(world)
    old = person.terminal()
    save_connection(REMOTE, old.connection)
    issued = world.server.operate("add-machine", "builder", "--owner", person.name)
    login = [*BAKER, "login", world.url, "--client-id", issued["client_id"]]

    subprocess.run(login, input=issued["client_secret"], text=True, check=True)

    machine = Api({"url": world.url, "token": read_connections()[REMOTE]["token"]})
    assert works(machine) and not works(old)
    assert "secret can sign it in again" in outside.baker("login", "--logout")
    assert not works(machine)
