"""`baker oven status` and `config`."""

from argparse import Namespace
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from baker.api import BakerError, print_json, say, table
from baker.api.settings import current_project
from baker_oven.background import noted_process
from baker_oven.cli.ticket_view import show_list
from baker_oven.client.api import Api
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.machine import machine_file

_TICKETS_SHOWN, _EVENTS_SHOWN = 50, 12


def status(arguments: Namespace) -> int:
    facts = _gather(Checkout(current_project()))
    if arguments.json:
        print_json(facts)
        return 0
    doing = f"is running, as process {facts['pid']}" if facts["pid"] else "is not running"
    say((f"The conductor {facts['conductor']} {doing}.", "bold"))
    if facts["pid"] and facts["budget"]:
        say(facts["budget"])
    for sentence in filter(None, [facts["problem"], *(a["obstacle"] for a in facts["agents"])]):
        say((sentence, "yellow"))
    if facts["jobs"]:
        say()
        rows = [(j["ticket"], j["agent"] or "hooks", j["worktree"]) for j in facts["jobs"]]
        table(("at work on", "agent", "worktree"), rows)
    if not facts["problem"]:
        say()
        show_list(facts["tickets"], is_cut=len(facts["tickets"]) == _TICKETS_SHOWN)
    for path in facts["kept_worktrees"]:
        say(f"Kept after its ticket finished: {path}")
    if facts["events"]:
        say("\nLately:\n", "\n".join(f"  {line}" for line in facts["events"]))
    return 0


def config(arguments: Namespace) -> int:
    checkout = Checkout(current_project())
    facts: dict[str, dict[str, Any]] = {
        "project": asdict(checkout.settings),
        "machine": asdict(checkout.machine),
        "paths": {"machine": str(machine_file()), "state": str(checkout.folder)},
    }
    if arguments.json:
        print_json(facts)
        return 0
    for title, values in facts.items():
        say((title, "bold"))
        say("\n".join(_lines(values, "  ")))
    return 0


def _lines(values: dict[str, Any], indent: str) -> list[str]:
    lines = []
    for key, value in values.items():
        if value and isinstance(value, dict):
            lines += [f"{indent}{key}", *_lines(value, f"{indent}  ")]
        elif value or value == 0:
            shown = ", ".join(value) if isinstance(value, tuple | list) else value
            lines.append(f"{indent}{key}: {shown}")
    return lines


def _gather(checkout: Checkout) -> dict[str, Any]:
    jobs = [job.notes() for job in map(checkout.job, checkout.job_names()) if job.is_running()]
    accounts = checkout.accounts
    events, tickets = [], []
    problem = None
    with suppress(FileNotFoundError), (checkout.folder / "conductor.log").open("rb") as log:
        events = [line.decode(errors="replace").rstrip() for line in deque(log, _EVENTS_SHOWN)]
    try:
        found = Api.connect().find("tickets", project=checkout.settings.project, phase="open")
        tickets = list(islice(found, _TICKETS_SHOWN))
    except BakerError as error:
        problem = str(error)
    return {
        "conductor": checkout.name,
        "pid": noted_process(conductor_note(checkout.root)),
        "problem": problem,
        "budget": checkout.night.describe(),
        "agents": [{"name": name, "obstacle": accounts.obstacle(name)} for name in accounts.agents],
        "jobs": [
            {key: job.get(key) for key in ("ticket", "agent", "worktree")}
            for job in jobs
            if "ticket" in job
        ],
        "tickets": tickets,
        "kept_worktrees": list(map(str, checkout.kept_worktrees())),
        "events": events,
    }
