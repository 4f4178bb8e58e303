"""The four slots that addons fill. This module is the oven's public Python interface."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable


class NeedsPersonError(Exception):
    """Trying again would not help. The conductor freezes the ticket with this message."""


@dataclass(frozen=True)
class Ticket:
    key: str
    title: str
    state: str
    branch: str
    body: str = ""
    method: str = "default"
    labels: tuple[str, ...] = ()
    blockers: tuple["Ticket", ...] = ()
    # Whether it has ever been claimed. One that a person closed may have no branch.
    has_runs: bool = False
    # Its comments, as text.
    discussion: str = ""
    ticket_type: str = "feature"
    # One line for each.
    environments: tuple[str, ...] = ()
    parent: "Ticket | None" = None
    # Only an epic's are listed.
    children: tuple["Ticket", ...] = ()
    # By the agent that did the work. Only blockers and children have it.
    summary: str = ""
    # What the last check of its branch found, and at which commit. "due" asks for a check.
    verdict: str = ""
    checked_commit: str = ""
    # How often it has changed state. A check counts only for the move that asked for it.
    moves: int = 0
    is_merged: bool = False
    # The base branch's commit that has held its work since then.
    merged_commit: str = ""
    # "merge" or "squash", while the machine's owner waits for that.
    merge_asked: str = ""
    frozen_for: str = ""
    frozen_reason: str = ""
    is_parked: bool = False
    # Whether it is assigned to the conductor that asks.
    is_own: bool = True


@dataclass(frozen=True)
class Run:
    id: str
    ticket: str
    ticket_state: str
    state: str


@dataclass(frozen=True)
class Claim:
    run: Run
    # For the agent: where its ticket is, and the token of this run.
    url: str
    token: str


@dataclass(frozen=True)
class Registration:
    project: str
    machine: str
    conductor: str
    max_parallel: int
    served_states: tuple[str, ...]
    lease_seconds: int
    # The project's caps and approval gates, as far as baker.toml sets them.
    rules: Mapping[str, Any]
    # A folder in which the remote may keep what it must remember of this conductor.
    folder: Path | None = None


@dataclass(frozen=True)
class Sandbox:
    """`[sandbox]` in machine.toml: what commands may do besides changing the worktree."""

    network: bool = False
    # Absolute paths of folders. The first holds the oven's package caches.
    writable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    """One entry of `[agents]` in machine.toml."""

    name: str
    harness: str
    command: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    config_dir: str = ""
    model: str = ""
    unsandboxed: bool = False
    # Shell commands that it may run without asking.
    allow: tuple[str, ...] = ()
    # None unless machine.toml switches it on.
    sandbox: Sandbox | None = None


@dataclass(frozen=True)
class Finding:
    """One line of `baker oven check`. A fault makes it fail."""

    level: Literal["ok", "warning", "fault"]
    text: str


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    # A value of None removes the variable.
    variables: Mapping[str, str | None] = field(default_factory=dict)
    stdin: str = ""


@dataclass(frozen=True)
class Footprint:
    """What a run left behind."""

    transcript: str = ""
    model: str = ""
    # Fresh input plus output. Every cap counts these.
    tokens: int = 0
    turns: int = 0
    tool_calls: int = 0
    denied: tuple[str, ...] = ()
    hit_limit: bool = False
    resets_at: float | None = None
    # Then other profiles of the same account, which use other models, go on working.
    limit_is_on_one_model: bool = False
    # Input that was not read from the provider's cache, input that was, and output.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    # In US dollars, where the client reports it.
    cost: float | None = None


class Remote(Protocol):
    """Made with no arguments. A `BakerError` from it ends the tick, and the next tries again."""

    def register(self, registration: Registration) -> list[str]:
        """Returns warnings."""

    def heartbeat(self, withheld: str, *, active: bool = True) -> None: ...

    def capacity(self) -> int:
        """How many more runs the machine may start, across its conductors."""

    def claim(self) -> Claim | None: ...

    def unfinished_runs(self) -> list[Run]:
        """This conductor's runs that are not finalised."""

    def update_run(self, run: Run, **fields: Any) -> None: ...

    def ticket(self, key: str) -> Ticket: ...

    def closed_among(self, keys: Collection[str]) -> list[Ticket]: ...

    def freeze(self, key: str, reason: str) -> None: ...

    def post_verification(self, key: str, text: str) -> None: ...


@runtime_checkable
class ReviewingRemote(Remote, Protocol):
    """A remote that also takes facts about branches. Any other gets only `post_verification`."""

    def due_tickets(self) -> list[Ticket]:
        """This conductor's tickets whose verdict is "due"."""

    def unmerged_tickets(self) -> list[Ticket]:
        """The project's tickets that are done and not merged, with their blockers and parent."""

    def report_check(self, ticket: Ticket, verdict: str, commit: str, evidence: str) -> None:
        """A report on a ticket that has moved since is dropped."""

    def report_change(self, key: str, change: Mapping[str, Any]) -> None: ...

    def report_merge(self, key: str, how: str, commit: str) -> None: ...

    def tickets_to_merge(self) -> list[Ticket]:
        """This conductor's tickets that have `merge_asked`."""

    def report_unmerged(self, key: str, reason: str) -> None:
        """Ends a request to merge. It is dropped if the ticket has been merged or sent back."""


class Executor(Protocol):
    """Made with no arguments. The conductor finds and ends the processes itself."""

    def start(self, folder: Path, command: Sequence[str], variables: Mapping[str, str]) -> None:
        """Return at once. The command must outlive this process. `folder` is the job's own."""

    def attach(self, folder: Path) -> Sequence[str]:
        """The command that shows the job, when it is run in `folder`. Empty for baker's view."""


class Workspace(Protocol):
    """Made with the checkout, the folder for worktrees, and the base branch."""

    def missing_from_base(self, paths: Sequence[str]) -> list[str]: ...

    def ensure(self, ticket: Ticket) -> tuple[Path, bool]:
        """The ticket's folder, and whether it was made just now."""

    def build_on(self, ticket: Ticket, blocker: Ticket) -> None: ...

    def remove(self, key: str) -> bool:
        """Returns False, and keeps it, if any work would be lost."""


class Agent(Protocol):
    """Made with a `Profile`."""

    # Profiles with the same account share a usage limit.
    account: str
    # Then it is watched while it runs, since it does not exit at a limit.
    waits_at_limit: bool

    def obstacle(self) -> str | None:
        """Why it cannot start on this machine, if it cannot."""

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        """`tools` is the command of the MCP server that reaches the ticket and commits."""

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        """`output` is the end of what it printed. `status` is None unless it exited by itself."""


@runtime_checkable
class CheckableAgent(Agent, Protocol):
    """An agent of which `baker oven check` learns more than its `obstacle`. No model is asked."""

    def examine(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        """`commands` are the project's own, which it must be able to run."""

    def confine(self, command: Sequence[str], worktree: Path) -> Launch | None:
        """How to run the command in its sandbox, if that can be done without a model."""
