import os

import pytest
from bakery import Bakery
from helpers import need_posix
from night import Night
from oven_world import World

from benchmarks.ovens import Server

POSTGRES = os.environ.get("OVEN_POSTGRES")


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), None)
    yield server
    server.kill()


@pytest.fixture(scope="session")
def tokens(shared_server):
    return World.add_people(shared_server)


@pytest.fixture
def world(shared_server, tokens):
    """A workspace of its own, with a project, a conductor and one of each kind of caller."""
    return World(shared_server, tokens)


@pytest.fixture(params=["sqlite", "postgresql"])
def postgres(request):
    """The URL of a PostgreSQL, or None for SQLite."""
    if request.param == "postgresql" and not POSTGRES:
        verdict = pytest.fail if request.config.getoption("skip_nothing") else pytest.skip
        verdict("OVEN_POSTGRES names no PostgreSQL")
    return POSTGRES if request.param == "postgresql" else None


@pytest.fixture
def server(postgres, tmp_path):
    server = Server(tmp_path / "server", postgres)
    yield server
    server.kill()


@pytest.fixture
def local(ready):
    """A project whose commands start the local server."""
    yield ready
    ready.baker("serve", "--stop")


@pytest.fixture
def bakery(ready, home, migrated_local_database):
    need_posix()
    bakery = Bakery(ready, home)
    yield bakery
    bakery.close()


@pytest.fixture
def night(bakery):
    """A bakery whose agent runs the shell lines that a test gives it."""
    return Night(bakery)
