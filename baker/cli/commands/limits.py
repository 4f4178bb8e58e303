"""Show each account's known usage, when it resets, and who is paused at a limit."""

import os
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from baker.agents import AGENTS
from baker.cli import options
from baker.cli.output import print_json, say, table, warning
from baker.config.user import read_settings
from baker.continuity import launch
from baker.continuity.brief import clock
from baker.continuity.search import Search
from baker.errors import BakerError
from baker.home import home_label
from baker.limits import pauses
from baker.limits.latest import latest_transcripts
from baker.limits.usage import usage_of
from baker.project.root import find_root
from baker.transcripts import READERS
from baker.transcripts.accounts import all_accounts, configured_accounts
from baker.transcripts.session import Session
from baker.transcripts.usage import Window


class Standing(NamedTuple):
    agent: str
    account: str
    windows: list[Window]
    pause: pauses.Pause | None
    # The session that stopped at a limit on one model, while that limit holds.
    model_limit: Session | None


def add_arguments(parser: ArgumentParser) -> None:
    options.add_json(parser)
    parser.add_argument(
        "--unpause", action="store_true", help="lift every pause, as after buying more usage"
    )
    parser.add_argument(
        "--hook",
        action="store_true",
        help="for hooks: near a limit, tell the agent once to bring hot.md up to date",
    )


def run(arguments: Namespace) -> int:
    root, accounts = find_root(Path.cwd()), _known_accounts()
    in_project = launch.last_sessions(Search(str(root))) if root else []
    sessions = launch.update_pauses(in_project, accounts)
    if arguments.unpause:
        keys = {pauses.account_key(*each) for each in accounts}
        for key in keys | {pause.key for pause in pauses.all_pauses()}:
            if pauses.pause_of(key):
                pauses.lift(key)
    standings = [_standing(agent, account, sessions) for agent, account in accounts]
    if arguments.json:
        print_json({"accounts": list(map(_as_json, standings))})
    elif standings:
        _show(standings)
    else:
        say("No agent has an account on this machine yet.")
    return 0


def _known_accounts() -> list[tuple[str, str]]:
    try:
        configured = configured_accounts()
    except BakerError as error:
        warning(str(error))
        configured = {}
    accounts = [(agent, folder) for agent in READERS for folder in all_accounts(agent, configured)]
    # The oven may have paused an account that only its own settings name.
    for pause in pauses.all_pauses():
        agent, _, folder = pause.key.partition(" ")
        if agent in READERS:
            accounts.append((agent, folder))
    return [
        (agent, folder)
        for agent, folder in dict.fromkeys(accounts)
        if os.path.isdir(folder) or pauses.pause_of(pauses.account_key(agent, folder))
    ]


def _standing(agent: str, account: str, sessions: list[Session]) -> Standing:
    windows = usage_of(agent, account, latest_transcripts(agent, account))
    model_limits = (
        session
        for session in sessions
        if (session.agent, session.account) == (agent, account)
        and session.limit_is_on_one_model
        and pauses.end_of_limit(session) > time.time()
    )
    pause = pauses.pause_of(pauses.account_key(agent, account))
    return Standing(agent, account, windows, pause, next(model_limits, None))


def _show(standings: list[Standing]) -> None:
    rows = []
    for standing in standings:
        name = [standing.agent, home_label(standing.account) if standing.account else ""]
        uses = [
            [
                f"{each.used_percent:.0f}% of {each.name}",
                clock(each.resets_at) if each.resets_at else "",
            ]
            for each in standing.windows
        ]
        first, *others = uses or [["unknown", ""]]
        rows += [[*name, *first, _state(standing)], *(["", "", *use, ""] for use in others)]
    table(["Agent", "Account", "Used", "Resets", "State"], rows)
    for agent in dict.fromkeys(each.agent for each in standings if not each.windows):
        if (files := AGENTS[agent].user_files) and files.status_line:
            say(f"\n{AGENTS[agent].title} tells its usage only to its status line. {_advice()}")


def _advice() -> str:
    with suppress(BakerError):
        if read_settings().status_line:
            return "An account's figures come with its next session in a terminal."
    return "baker reads it there once you have run `baker global sync --status-line`."


def _state(standing: Standing) -> str:
    if pause := standing.pause:
        return f"paused until {clock(pause.until)}: {pause.reason}"
    if session := standing.model_limit:
        return f"ready, but one model is at a limit until {clock(pauses.end_of_limit(session))}"
    return "ready"


def _as_json(standing: Standing) -> dict[str, Any]:
    pause, model_limit = standing.pause, standing.model_limit
    return {
        "agent": standing.agent,
        "account": standing.account,
        "paused": bool(pause),
        "paused_until": pause.until if pause else None,
        "reason": pause.reason if pause else None,
        "one_model_until": pauses.end_of_limit(model_limit) if model_limit else None,
        "usage": [
            {
                "window": window.name,
                "used_percent": window.used_percent,
                "resets_at": window.resets_at or None,
                "seen_at": window.seen_at,
            }
            for window in standing.windows
        ],
    }
