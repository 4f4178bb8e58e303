"""One checkout's conductor: its settings, its addons, and where it keeps things."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from baker.api import BakerError
from baker.api.home import make_state_folder
from baker_oven.client.local_server import oven_folder
from baker_oven.conductor.accounts import Accounts
from baker_oven.conductor.contract import Executor, Registration, Remote, Workspace
from baker_oven.conductor.jobs import Job, Step
from baker_oven.conductor.machine import read_machine
from baker_oven.conductor.settings import read_settings
from baker_oven.conductor.slots import addon


def folder_of(root: Path) -> Path:
    return oven_folder() / "checkouts" / sha256(os.fsencode(root)).hexdigest()[:12]


def conductor_note(root: Path) -> Path:
    """Where the checkout's conductor notes its process."""
    return folder_of(root) / "conductor.json"


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = read_settings(root)
        self.machine = read_machine()
        self.accounts = Accounts(self.machine)
        self.folder = folder_of(root)
        self.name = f"{root.name[:60]}-{self.folder.name[:6]}"
        self.worktrees = self.folder / "worktrees"
        self.executor: Executor = addon("executor", self.settings.executor)()
        self.workspace: Workspace = addon("workspace", self.settings.workspace)(
            root, self.worktrees, self.settings.base
        )

    @cached_property
    def remote(self) -> Remote:
        remote: Remote = addon("remote", self.settings.remote)()
        return remote

    def register(self) -> list[str]:
        settings, machine = self.settings, self.machine
        return self.remote.register(
            Registration(
                project=settings.project,
                machine=machine.name,
                conductor=self.name,
                max_parallel=machine.max_parallel,
                served_states=settings.served_states,
                lease_seconds=settings.lease_seconds,
                rules=settings.rules,
            )
        )

    @contextmanager
    def alone(self) -> Iterator[None]:
        make_state_folder(self.folder)
        lock = FileLock(self.folder / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            remedy = "`baker oven status` shows it, and `baker oven stop` ends it."
            raise BakerError("a conductor already serves this checkout", remedy) from None
        try:
            yield
        finally:
            lock.release()

    def job(self, name: str) -> Job:
        """A run's agent is RUN, what follows it RUN.after, and a ticket's last hook KEY.done."""
        return Job(self.folder / "jobs" / name)

    def job_names(self) -> list[str]:
        return [path.name for path in self.folder.glob("jobs/*")]

    def ticket_folder(self, key: str) -> Path:
        """What is remembered of an open ticket between its runs."""
        return self.folder / "tickets" / key

    def kept_worktrees(self) -> list[Path]:
        """Those of tickets that are reaped."""
        return sorted(
            p for p in self.worktrees.glob("*") if not self.ticket_folder(p.name).exists()
        )

    def steps(self, *names: str, is_needed: bool = True, mark: str = "") -> list[Step]:
        """For those of the project's commands that are set."""
        seconds, lines = self.settings.hook_seconds, self.settings.commands
        return [
            Step(name, ["sh", "-c", lines[name]], seconds, is_needed=is_needed, mark=mark)
            for name in names
            if name in lines
        ]

    def variables(self, key: str, state: str, run: str = "") -> dict[str, str | None]:
        own = {"BAKER_TICKET": key, "BAKER_STATE": state, "BAKER_RUN": run or None}
        return {**own, "BAKER_BASE": self.settings.base, "BAKER_URL": None, "BAKER_TOKEN": None}
