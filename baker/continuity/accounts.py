"""Every folder in which an agent's sessions may be."""

from __future__ import annotations

import os

from baker.continuity.private_files import machine_folder
from baker.transcripts.accounts import configured_accounts, current_account, default_account
from baker.transcripts.session import is_inside

_SEEN_FILE = "accounts.json"
_FORMAT = 1


def all_accounts(agent: str, configured: dict[str, list[str]]) -> list[str]:
    usual = [current_account(agent), default_account(agent)]
    return list(dict.fromkeys([*usual, *configured.get(agent, ()), *_seen().get(agent, ())]))


def account_holding(agent: str, transcript: str) -> str | None:
    """A payload can name any file, and only the agent's own may be read."""
    for account in (current_account(agent), default_account(agent)):
        if is_inside(transcript, account):
            return account
    others = all_accounts(agent, configured_accounts())
    return next((account for account in others if is_inside(transcript, account)), None)


def remember_account(agent: str, account: str) -> None:
    """A second account is often set by an alias, which a later `handoff` would not see."""
    if account != default_account(agent) and account not in (seen := _seen()).get(agent, ()):
        seen[agent] = [*filter(os.path.isdir, seen.get(agent, ())), account]
        machine_folder().write_json(_SEEN_FILE, {"format": _FORMAT, "accounts": seen})


def _seen() -> dict[str, list[str]]:
    accounts = machine_folder().read_json(_SEEN_FILE).get("accounts")
    return accounts if isinstance(accounts, dict) else {}
