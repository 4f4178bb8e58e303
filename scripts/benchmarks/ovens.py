"""Real server processes, and clients that drain them. The oven's tests use these too."""

import json
import subprocess
import sys
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from baker_oven.client.api import Api, UnreachableError, pack

BAKER = [sys.executable, "-P", "-m", "baker"]


class Server:
    def __init__(self, folder: Path, postgres: str | None, *, is_started: bool = True) -> None:
        """`postgres` is the URL of a PostgreSQL in which to make a database."""
        folder.mkdir(parents=True, exist_ok=True)
        self.database = _new_database(postgres) if postgres else str(folder / "oven.sqlite3")
        self.env = {"HOME": str(folder), "BAKER_DATABASE": self.database, "LANG": "C.UTF-8"}
        self.url = "http://127.0.0.1:0"
        if is_started:
            self.start()

    def start(self) -> None:
        command = [*BAKER, "serve", "--port", self.url.rpartition(":")[2]]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def operate(self, *arguments: str) -> dict[str, str]:
        return json.loads(
            subprocess.check_output([*BAKER, "serve", *arguments, "--json"], env=self.env)
        )

    def in_django(self, code: str, *, migrate: bool = True) -> str:
        """For set-up that would take too long over HTTP. Returns what the code prints."""
        place = repr(self.database) if "://" in self.database else f"Path({self.database!r})"
        opening = "from pathlib import Path\nfrom baker_oven.server.start_up import start_up\n"
        opening += f"start_up({place}, 'http://127.0.0.1', migrate={migrate})\n"
        opening += (
            "from baker_oven.server.models import *\nfrom baker_oven.server import operator\n"
        )
        return subprocess.check_output(
            [sys.executable, "-c", opening + code], env=self.env, text=True
        )

    def as_operator(self) -> Api:
        return Api(
            {"url": self.url, "token": self.in_django("print(operator.local_token(''))").strip()}
        )

    def fill(self, project: str, count: int) -> None:
        self.in_django(
            f"project = Project.objects.get(pk={project!r})\n"
            f"numbers = range(project.last_number + 1, project.last_number + 1 + {count})\n"
            "Ticket.objects.bulk_create((Ticket(key=f'{project.pk}-{n}', project=project, number=n,"
            " title=f'Ticket {n}', priority=n % 3 + 1, branch=f'b{n}') for n in numbers), 2000)\n"
            "project.last_number = numbers[-1]\nproject.save()\n"
            "from django.db import connection\n"
            "if connection.vendor == 'postgresql': connection.cursor().execute('ANALYZE')"
        )


def register(api: Api, project: str, conductors: int, cap: int) -> list[str]:
    """A project, and conductors on one machine."""
    api.create("projects", key=project, name=project, workspace=next(api.find("workspaces"))["id"])
    machine = api.create("machines", name=project, max_parallel=cap)["id"]
    names = (f"c{number}" for number in range(conductors))
    return [api.create("conductors", project=project, machine=machine, name=n)["id"] for n in names]


def claim(api: Api, conductor: str, **fields: object) -> dict:
    return api.call("POST", "claims", pack("claims", {"conductor": conductor, **fields}))


def in_processes(work, api: Api, conductors: list[str]) -> list:
    with ProcessPoolExecutor(len(conductors), get_context("spawn")) as pool:
        return list(pool.map(work, [api] * len(conductors), conductors))


def drain(api: Api, conductor: str) -> list[str]:
    """Claim and close tickets until none is ready. Returns their keys."""
    keys = []
    while True:
        answer = patiently(claim, api, conductor, key=uuid.uuid4().hex)
        if answer["data"]:
            keys.append(answer["data"]["relationships"]["ticket"]["data"]["id"])
            patiently(api.change, "tickets", keys[-1], state="cancelled")
        elif "cap" in answer["meta"]["reason"]:
            time.sleep(0.1)
        else:
            return keys


def patiently(request, *arguments, **fields):
    deadline = time.monotonic() + 120
    while True:
        try:
            return request(*arguments, **fields)
        except UnreachableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _new_database(url: str) -> str:
    import psycopg

    name = f"oven_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"
