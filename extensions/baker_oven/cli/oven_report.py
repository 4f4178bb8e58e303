"""`baker oven report`: what happened while nobody was watching."""

from argparse import Namespace
from datetime import UTC, datetime, timedelta
from typing import Any

from baker.api import UsageError, print_json, say, table
from baker.api.settings import current_project
from baker_oven.client.api import Api, Resource
from baker_oven.client.standing import standing
from baker_oven.conductor.settings import read_settings

_EFFORT = ("seconds", "tokens", "turns", "tool_calls")


def report(arguments: Namespace) -> int:
    if not 0 < arguments.hours <= 100_000:
        raise UsageError("--hours must be from 1 to 100,000")
    project = read_settings(current_project()).project
    since = datetime.now(UTC) - timedelta(hours=arguments.hours)
    facts = _gather(Api.connect(), project, since.isoformat())
    if arguments.json:
        print_json(facts)
        return 0
    say((f"{project}, in the last {arguments.hours} hours", "bold"))
    sections = {
        "Finished": [_describe_finished(ticket) for ticket in facts["finished"]],
        "Waiting for you": [
            f"{t['key']} {t['title']}\n    {standing(t)}" for t in facts["questions"]
        ],
        "Failed": [
            f"{r['ticket']}, run {r['id']}: {_first_line(r['error_log'])}"
            for r in facts["failures"]
        ],
        "Usage limits": [f"{run['ticket']}: {run['agent']}" for run in facts["limits"]],
    }
    for title, entries in sections.items():
        if entries:
            say("\n", (title, "cyan"), "".join(f"\n  {entry}" for entry in entries))
    say(f"\nOpen tickets: {facts['open']}.")
    if facts["effort"]:
        rows = [
            (e["agent"], str(e["runs"]), f"{e['seconds'] / 60:.1f}", f"{e['tokens']:,}")
            for e in facts["effort"]
        ]
        table(("agent", "runs", "minutes", "tokens"), rows)
    return 0


def _describe_finished(ticket: Resource) -> str:
    heading = f"{ticket['key']} {ticket['title']}"
    lines = [heading, ticket["branch"], ticket["summary"], ticket["verification"]]
    return "\n    ".join(line for line in lines if line)


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _gather(api: Api, project: str, since: str) -> dict[str, Any]:
    runs = list(api.find("runs", project=project, ended_after=since, sort="id"))
    still_open = list(api.find("tickets", project=project, phase="open", sort="created"))
    done = api.find("tickets", project=project, state="done", updated_after=since, sort="created")
    by_agent: dict[str, list[Resource]] = {}
    for run in runs:
        if run["agent"]:
            by_agent.setdefault(run["agent"], []).append(run)
    return {
        "finished": [ticket | _last_words(api, ticket["key"]) for ticket in done],
        "questions": [
            ticket
            for ticket in still_open
            if {"frozen", "parked", "stale"} & {each["code"] for each in ticket["waiting_on"]}
        ],
        "failures": [run for run in runs if run["state"] == "failed"],
        "limits": [run for run in runs if run["hit_limit"]],
        "open": len(still_open),
        "effort": [
            {"agent": agent, "runs": len(own), **{k: sum(r[k] for r in own) for k in _EFFORT}}
            for agent, own in by_agent.items()
        ],
    }


def _last_words(api: Api, key: str) -> dict[str, str]:
    comments = api.find("comments", ticket=key, kind="summary,verification")
    firsts = {each["kind"]: _first_line(each["body"])[:300] for each in comments}
    return {"summary": "", "verification": "", **firsts}
