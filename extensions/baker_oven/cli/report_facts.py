"""All that `baker oven report` shows, as its --json gives it."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from baker.api import BakerError
from baker.api.settings import current_project
from baker_oven import states
from baker_oven.cli.looking_on import open_checkout
from baker_oven.cli.ticket_diff import change_of
from baker_oven.client.api import Api, Resource
from baker_oven.client.standing import VERDICTS, standing
from baker_oven.client.thread import last_words
from baker_oven.conductor.machine import machine_file
from baker_oven.conductor.merge_plan import Candidate, plan_merges
from baker_oven.conductor.merged import notice_merges
from baker_oven.conductor.settings import read_settings

_EFFORT = (
    "seconds",
    "tokens",
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "turns",
    "tool_calls",
)
_NEEDS_PERSON = {"frozen", "parked", "stale", "no-conductor", "state-not-served"}
_IDLE = ("conductor-stopped", "conductor-stale", "no-conductor")
_DENIED = re.compile(r"^Denied: (.*)", re.MULTILINE)
_FAILED_HOOK = re.compile(
    r"^(?:after_\w+|before_run|post-checkout) (?:exited with|ran out of time).*"
    r"(?:\n(?!Denied: ).+)?",
    re.MULTILINE,
)
_SUMMARY_LENGTH = 600


def gather(since: datetime) -> dict[str, Any]:
    project, after = read_settings(current_project()).project, since.isoformat()
    api, plan, warnings = Api.connect(), {}, []
    # A colleague who runs no agents has no machine.toml, and reads what the server stores.
    checkout = open_checkout()[0] if machine_file().exists() else None
    if checkout and checkout.branches:
        warnings = checkout.branches.look_upstream()
        plan = {each.ticket.key: each for each in plan_merges(checkout, notice_merges(checkout))}

    def tickets(**filters: Any) -> list[Resource]:
        return list(api.find("tickets", project=project, sort="created", **filters))

    recent, unmerged = (
        tickets(state="done", updated_after=after),
        tickets(state="done", merged="no"),
    )
    done = {t["key"]: t for t in (*recent, *unmerged)}
    done = {key: _finished(api, ticket, plan.get(key)) for key, ticket in done.items()}
    in_order = [done[key] for key in plan or [t["key"] for t in unmerged] if key in done]
    still_open = tickets(phase="open")
    reviewed = {
        c["ticket"] for c in api.find("comments", project=project, review_state="submitted")
    }
    waiting = [t for t in still_open if _needs_person(t) or t["key"] in reviewed]
    sent_back = [t for t in still_open if t["verdict"] in states.FAULTS and t not in waiting]
    runs = list(api.find("runs", project=project, ended_after=after, sort="id"))
    return {
        "project": project,
        "warnings": warnings + _advice(still_open),
        "questions": [_still_open(api, t) | {"has_review": t["key"] in reviewed} for t in waiting],
        "ready": [ticket for ticket in in_order if not ticket["obstacle"]],
        "not_ready": [ticket for ticket in in_order if ticket["obstacle"]],
        "sent_back": [_still_open(api, ticket) for ticket in sent_back],
        "merged": tickets(merged_after=after),
        "finished": [done[ticket["key"]] for ticket in recent],
        "given_up": [run for run in runs if run["given_up"]],
        "failures": [run for run in runs if run["state"] == "failed"],
        "denied": _in_errors(runs, _DENIED),
        "failed_hooks": _in_errors(runs, _FAILED_HOOK),
        "limits": [run for run in runs if run["hit_limit"]],
        "open": len(still_open),
        "effort": _effort(runs),
    }


def _advice(still_open: Sequence[Resource]) -> list[str]:
    advice = []
    if idle := [
        t["key"] for t in still_open if t["waiting_on"] and t["waiting_on"][0]["code"] in _IDLE
    ]:
        more = f" and {len(idle) - 10} more" if len(idle) > 10 else ""
        advice.append(
            f"No conductor is at work on {', '.join(idle[:10])}{more}. Run `baker oven start`."
        )
    if sum(ticket["verdict"] == "failed" for ticket in still_open) > 1:
        advice.append(
            "Several tickets fail. `baker oven check` tells whether the base itself does."
        )
    return advice


def _needs_person(ticket: Resource) -> bool:
    codes = {reason["code"] for reason in ticket["waiting_on"]}
    # In qualification, any conductor that starts will take it.
    return bool(
        codes & _NEEDS_PERSON - ({"no-conductor"} if ticket["state"] == states.FIRST else set())
    )


def _finished(api: Api, ticket: Resource, planned: Candidate | None) -> Resource:
    words, verdict = last_words(api, ticket["key"]), ticket["verdict"]
    verification = _first_line(words["verification"]) or VERDICTS.get(verdict, "Not verified.")
    if verdict in ("unverified", states.DUE):
        verification = VERDICTS.get(verdict) or standing(ticket)
    obstacle = planned.obstacle if planned else ""
    if verdict == states.DUE:
        obstacle = obstacle or "It counts as finished once that check has passed."
    elif verdict in states.FAULTS:
        obstacle = f"Send it back with `baker ticket rework {ticket['key']} TEXT`."
    elif planned and planned.tip and ticket["checked_commit"] not in ("", planned.tip):
        verification += " Its branch has changed since."
    return ticket | {
        "summary": " ".join(words["summary"].split())[:_SUMMARY_LENGTH],
        "verification": verification,
        "diffstat": _diffstat(api, ticket["key"]),
        "conflicts": planned.conflicts if planned else [],
        "conflicts_with": planned.conflicts_with if planned else [],
        "obstacle": obstacle,
    }


def _diffstat(api: Api, key: str) -> str:
    try:
        return str(change_of(api, key)["diffstat"])
    except BakerError:
        return ""


def _still_open(api: Api, ticket: Resource) -> Resource:
    is_faulty = ticket["verdict"] in states.FAULTS
    found = last_words(api, ticket["key"])["verification"] if is_faulty else ""
    return ticket | {"verification": gist(found)}


def gist(text: str) -> str:
    """Its first line, and the last of the output that follows."""
    first, *output = [line.strip() for line in text.split("\n") if line.strip()] or [""]
    return " ".join([first[:300], *(f"Last line: {line[:200]}" for line in output[-1:])])


def _first_line(text: str) -> str:
    return text.partition("\n")[0][:300]


def _in_errors(runs: Sequence[Resource], pattern: re.Pattern[str]) -> list[dict[str, str]]:
    return [
        {"ticket": run["ticket"], "run": run["id"], "text": " ".join(text.split())[:300]}
        for run in runs
        for text in pattern.findall(run["error_log"])
    ]


def _effort(runs: Sequence[Resource]) -> list[dict[str, Any]]:
    effort = []
    for agent in dict.fromkeys(run["agent"] for run in runs if run["agent"]):
        own = [run for run in runs if run["agent"] == agent]
        costs = [run["cost"] for run in own if run["cost"] is not None]
        totals = {name: sum(run[name] for run in own) for name in _EFFORT}
        effort.append(
            {"agent": agent, "runs": len(own), **totals, "cost": sum(costs) if costs else None}
        )
    return effort
