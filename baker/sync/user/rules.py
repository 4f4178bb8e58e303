"""The block that carries the user's rules, and the pointer to their memory, to each agent."""

import re

from baker.changes.draft import Draft
from baker.config.user import personal_file, read_settings
from baker.errors import MarkerError, SecretError, in_file
from baker.formats import blocks
from baker.formats.text import decode, line_at, to_lf
from baker.places import INSTRUCTIONS
from baker.redact import find_secrets
from baker.report import Report
from baker.sync.reconcile.block_file import frame_of
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind, Unit
from baker.sync.user.agent_folders import Account


def rules_text(draft: Draft) -> str:
    origin = personal_file(INSTRUCTIONS)
    with in_file(origin):
        text = to_lf(decode(draft.read(origin) or b"").body)
        blocks.refuse_open_fence(text)
        for block in blocks.find_blocks(text, fenced=True).values():
            cause = "your rules hold baker's markers, and blocks cannot nest"
            raise MarkerError(cause, "Remove the marker lines.", line=line_at(text, block.start))
        for secret in find_secrets(text, read_settings().not_secret):
            cause = f"your rules hold a secret ({secret.label}), which every agent would send out"
            remedy = (
                "Name its variable instead. If it is no secret, list "
                f'"{secret.fingerprint(text)}" under `not_secret` at the top of config.toml.'
            )
            raise SecretError(cause, remedy, line=line_at(text, secret.start))
    rules = re.sub(r"\A\s*<!--.*?-->", "", text, flags=re.DOTALL).strip("\n")
    pointer = (
        f"Lessons from my other projects are in `{personal_file('memory')}/`. "
        "When one may bear on the task, read `MEMORY.md` there."
    )
    return f"{rules}\n\n{pointer}".lstrip("\n")


def rule_units(text: str, accounts: list[Account], setup: Setup) -> list[Unit]:
    draft, _, report = setup
    own_file, units = personal_file(INSTRUCTIONS), []
    for account in accounts:
        if not (path := account.path(account.files.rules)):
            continue
        if draft.target(path) == draft.target(own_file):
            report.note(f"{path} is a link to {own_file}, so it has your rules already.")
            continue
        with report.catching():
            units += _borrowed_rules(account, path, setup)
            units.append(_block(path, "global", own_file, text))
            _warn_if_unread(account, path, text, draft, report)
    return units


def _borrowed_rules(account: Account, path: str, setup: Setup) -> list[Unit]:
    """An agent that reads another's file while it has none would lose that text to a new one."""
    draft, locks, report = setup
    borrowed = account.borrowed_rules
    is_users_file = draft.read(path) is not None and locks.file_record(path).frame is None
    if not borrowed or is_users_file:
        return []
    with in_file(borrowed):
        text = frame_of(borrowed, draft.read(borrowed) or b"").strip("\n")
        blocks.refuse_open_fence(text)
    if not text or draft.target(borrowed) == draft.target(personal_file(INSTRUCTIONS)):
        return []
    title = account.agent.title
    report.note(f"{path} hides {borrowed} from {title}, so it gets a copy of that text too.")
    return [_block(path, f"{account.files.borrows_rules_of}-rules", borrowed, text)]


def _warn_if_unread(account: Account, path: str, text: str, draft: Draft, report: Report) -> None:
    title, limit = account.agent.title, account.files.rules_limit
    if limit and len(text) + len(frame_of(path, draft.read(path) or b"")) > limit:
        report.warn(f"{title} reads only the first {limit:,} characters of {path}")
    override = account.path(account.files.rules_override)
    if override and draft.read(override):
        report.warn(f"{override} hides {path}, and your rules with it, from {title}")


def _block(path: str, block_id: str, origin: str, text: str) -> Unit:
    name = origin.replace("--", "-")
    begin = f"<!-- baker:begin {block_id}@1 — generated; edit {name} instead -->"
    block = f"{begin}\n{text}\n<!-- baker:end {block_id} -->\n"
    return Unit(Address(path, Kind.BLOCK, (block_id,)), block)
