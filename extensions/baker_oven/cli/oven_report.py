"""`baker oven report`: what happened while nobody was watching, and what to do about it."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from textwrap import indent
from typing import Any

from baker.api import UsageError, print_json, say, table
from baker_oven.cli.oven_merge import describe_conflict
from baker_oven.cli.report_facts import gather, gist
from baker_oven.client.api import Resource
from baker_oven.client.standing import standing

_FILES_SHOWN = 8


def report(arguments: Namespace) -> int:
    if not 0 < arguments.hours <= 100_000:
        raise UsageError("--hours must be from 1 to 100,000")
    facts = gather(datetime.now(UTC) - timedelta(hours=arguments.hours))
    if arguments.json:
        print_json(facts)
        return 0
    say((f"{facts['project']}, in the last {arguments.hours} hours", "bold"))
    for sentence in facts["warnings"]:
        say((sentence, "yellow"))
    done = {ticket["key"] for ticket in facts["finished"]}
    sections = {
        "Waiting for you": list(map(_describe_waiting, facts["questions"])),
        "Ready to merge, in this order": list(map(_describe_finished, facts["ready"])),
        "Done, but not ready to merge": list(map(_describe_finished, facts["not_ready"])),
        "Sent back, and still open": [
            _entry(ticket, ticket["verification"], standing(ticket))
            for ticket in facts["sent_back"]
        ],
        "Given up": _about_runs(facts["given_up"], done),
        "Failed": _about_runs(facts["failures"], done),
        "Denied commands": [f"{each['ticket']}: {each['text']}" for each in facts["denied"]],
        "Failed hooks": [f"{each['ticket']}: {each['text']}" for each in facts["failed_hooks"]],
        "Usage limits": [f"{run['ticket']}: {run['agent']}" for run in facts["limits"]],
        "Merged": [f"{t['key']} {t['title']}. {standing(t)}" for t in facts["merged"]],
    }
    for title, entries in sections.items():
        if entries:
            say("\n", (title, "cyan"), "".join(f"\n  {entry}" for entry in dict.fromkeys(entries)))
    say(f"\nOpen tickets: {facts['open']}.")
    if facts["effort"]:
        _show_effort(facts["effort"])
    if facts["ready"]:
        say(
            "\nRead one with `baker ticket diff KEY`. Send it back with `baker ticket rework`.\n"
            "`baker oven merge --all` merges what is ready."
        )
    return 0


def _entry(ticket: Resource, *lines: str) -> str:
    details = indent("\n".join(filter(None, lines)), "    ")
    return f"{ticket['key']} {ticket['title']}\n{details}".rstrip()


def _describe_waiting(ticket: Resource) -> str:
    key, codes = ticket["key"], {reason["code"] for reason in ticket["waiting_on"]}
    is_asking = ticket["frozen_for"] in ("question", "gave-up")
    remedies = {
        "frozen": f"unfreeze {key} ANSWER" if is_asking else f"unfreeze {key}",
        "parked": f"retry {key}",
        "stale": f"cancel-run {key}",
        "no-conductor": f"assign {key} CONDUCTOR",
        "state-not-served": f"move {key} STATE",
    }
    steps = [f"Next: baker ticket {remedy}" for code, remedy in remedies.items() if code in codes]
    reviews = [f"A review waits. Next: baker ticket accept {key}"] if ticket["has_review"] else []
    return _entry(ticket, standing(ticket), ticket["verification"], *steps[:1], *reviews)


def _describe_finished(ticket: Resource) -> str:
    *files, total = [line.strip() for line in ticket["diffstat"].split("\n")]
    more = [f"and {len(files) - _FILES_SHOWN} more"] if len(files) > _FILES_SHOWN else []
    return _entry(
        ticket,
        describe_conflict(ticket["conflicts"], ticket["conflicts_with"]),
        ticket["summary"],
        ticket["branch"],
        *(f"  {line}" for line in (*files[:_FILES_SHOWN], *more, total) if line),
        ticket["verification"],
        ticket["obstacle"],
    )


def _about_runs(runs: Sequence[Resource], done: set[str]) -> list[str]:
    return [
        f"{run['ticket']}{' (done since)' if run['ticket'] in done else ''}, run {run['id']}: "
        + gist(run["error_log"])
        for run in runs
    ]


def _show_effort(effort: Sequence[dict[str, Any]]) -> None:
    counts = ("tokens", "input_tokens", "output_tokens", "cached_tokens")
    rows = [
        (
            each["agent"],
            str(each["runs"]),
            f"{each['seconds'] / 60:.1f}",
            *(f"{each[name]:,}" for name in counts),
            "" if each["cost"] is None else f"${each['cost']:,.2f}",
        )
        for each in effort
    ]
    table(("agent", "runs", "minutes", "tokens", "fresh", "output", "cached", "cost"), rows)
