"""A project with a conductor and a scripted agent."""

import sys
import time
from contextlib import suppress

import psutil
from helpers import REPOSITORY, Folder

from baker.formats.toml import quote
from baker_oven.client.api import Api

SCRIPT = f"[{quote(sys.executable)}, {quote(str(REPOSITORY / 'scripts/scripted_agent.py'))}]"
MACHINE = f"""\
max_parallel = 3
fallback = ["second"]

[agents.first]
harness = "command"
command = {SCRIPT}

[agents.second]
harness = "command"
command = {SCRIPT}
"""


def install_addons(folder, monkeypatch, source, **classes):
    """As a package from outside. Each slot's addon is named `own`."""
    entries = (f"[baker.oven.{slot}]\nown = own:{name}\n" for slot, name in classes.items())
    Folder(folder).write(
        {
            "own.py": source,
            "own-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: own\nVersion: 1\n",
            "own-1.dist-info/entry_points.txt": "".join(entries),
        }
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


class Bakery:
    def __init__(self, project, home):
        self.project, self.home = project, Folder(home)
        self.home.write({".baker/machine.toml": MACHINE})
        project.baker("oven", "init", "-y")
        self.set("poll_seconds = 1")
        self.set('executor = "process"')
        project.commit()
        self.api = Api.connect()

    def set(self, line):
        self.project.edit("baker.toml", "[oven]\n", f"[oven]\n{line}\n")

    def oven(self, *arguments, **options):
        return self.project.baker("oven", *arguments, **options)

    def file(self, body="", title="Work", **fields):
        return self.api.create("tickets", project="APP", title=title, body=body, **fields)["key"]

    def ticket(self, key):
        return self.api.get("tickets", key)

    def runs(self, key):
        return list(self.api.find("runs", ticket=key, sort="id"))

    def run_states(self, key):
        return [run["state"] for run in self.runs(key)]

    def worktree(self, key):
        return next(self.home.root.glob(f".baker/state/oven/checkouts/*/worktrees/{key}"), None)

    def on_branch(self, key, path):
        return self.project.git("show", f"{self.ticket(key)['branch']}:{path}")

    def wait_for_act(self, key):
        eventually(lambda: self.home.has(f"notes/{key}.acted"))

    def wait_for_freeze(self, key):
        return eventually(lambda: self.ticket(key)["frozen_reason"])

    def is_finished(self, key):
        ticket = self.ticket(key)
        return ticket["state"] == "done" and not ticket["waiting_on"]

    def finish(self, *keys, seconds=90):
        """Wait until these are done and reaped. Nothing may then be left running."""
        for key in keys:
            eventually(lambda key=key: self.is_finished(key), seconds)
            kept = f".baker/state/oven/checkouts/*/tickets/{key}"
            eventually(lambda kept=kept: not list(self.home.root.glob(kept)))
            assert all(run["finalised"] for run in self.runs(key))
            assert not any("filelock" in run["error_log"] for run in self.runs(key))
        assert not self.processes("BAKER_JOB")

    def processes(self, variable):
        """Those whose variable names a place in this test's home."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(variable, "").startswith(str(self.home.root)):
                    found.append(process)
        return found

    def close(self):
        print(self.oven("stop", "--agents", status=None), self.oven("status", status=None))
        self.project.baker("serve", "--stop")
