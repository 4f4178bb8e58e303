"""Every folder in which an agent's sessions may be."""

from __future__ import annotations

import os

from baker.continuity.private_files import machine_folder
from baker.places import home_folder
from baker.transcripts.accounts import FOLDERS, current_account, default_account, named_account
from baker.transcripts.session import is_inside

_SEEN_FILE = "accounts.json"
_FORMAT = 1


def configured_accounts() -> dict[str, list[str]]:
    """`[transcripts]` of config.toml."""
    path = os.path.join(home_folder(), "config.toml")
    if not os.path.exists(path):
        return {}
    from pathlib import Path

    from baker.errors import in_file
    from baker.formats.table import Table
    from baker.formats.text import read_bytes

    with in_file(path):
        table = Table.parse(path, read_bytes(Path(path)) or b"").table("transcripts")
    table.allow_only(*FOLDERS)
    accounts = {}
    for agent in table.data:
        folders = [os.path.expanduser(os.path.expandvars(f.strip())) for f in table.strings(agent)]
        if not all(map(os.path.isabs, folders)):
            raise table.error(agent, "a folder here must be a full path", "Start it with ~/ or /.")
        accounts[agent] = [named_account(agent, folder) for folder in folders]
    return accounts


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
