"""The block that carries the user's rules, and the pointer to their memory, to each agent."""

import re

from baker.errors import MarkerError, SecretError, in_file
from baker.formats import blocks
from baker.formats.text import decode, line_at, to_lf
from baker.redact import find_secrets
from baker.report import Report
from baker.scaffold.draft import Draft
from baker.scaffold.ledger import Ledger
from baker.scaffold.personal.accounts import Account
from baker.scaffold.personal.settings import personal_file
from baker.scaffold.reconcile.block_file import frame_of
from baker.scaffold.render.layers import INSTRUCTIONS
from baker.scaffold.units import Address, Kind, Unit

_CLAUDE_RULES = "~/.claude/CLAUDE.md"


def rules_text(draft: Draft) -> str:
    source = personal_file(INSTRUCTIONS)
    with in_file(source):
        text = to_lf(decode(draft.read(source) or b"").body)
        blocks.refuse_open_fence(text)
        for block in blocks.find_blocks(text, fenced=True).values():
            cause = "your rules hold baker's markers, and blocks cannot nest"
            raise MarkerError(cause, "Remove the marker lines.", line=line_at(text, block.start))
        for secret in find_secrets(text):
            cause = f"your rules hold a secret ({secret.label}), which every agent would send out"
            raise SecretError(cause, "Name its variable instead.", line=line_at(text, secret.start))
    rules = re.sub(r"\A\s*<!--.*?-->", "", text, flags=re.DOTALL).strip("\n")
    pointer = (
        f"Lessons from my other projects are in `{personal_file('memory')}/`. "
        "When one may bear on the task, read `MEMORY.md` there."
    )
    return f"{rules}\n\n{pointer}".lstrip("\n")


def rule_units(
    text: str, accounts: list[Account], draft: Draft, ledger: Ledger, report: Report
) -> list[Unit]:
    source, units = personal_file(INSTRUCTIONS), []
    for account in accounts:
        if not (path := account.path(account.files.rules)):
            continue
        if draft.target(path) == draft.target(source):
            report.note(f"{path} is a link to {source}, so it has your rules already.")
            continue
        with report.catching():
            if account.agent.name == "opencode":
                units += _what_opencode_would_lose(path, draft, ledger, report)
            units.append(_block(path, "global", source, text))
            _warn_if_unread(account, path, text, draft, report)
    return units


def _what_opencode_would_lose(
    path: str, draft: Draft, ledger: Ledger, report: Report
) -> list[Unit]:
    """OpenCode reads Claude's file only while it has none of its own."""
    if draft.read(path) is not None and ledger.host(path).frame is None:
        return []
    with in_file(_CLAUDE_RULES):
        text = frame_of(_CLAUDE_RULES, draft.read(_CLAUDE_RULES) or b"").strip("\n")
        blocks.refuse_open_fence(text)
    if not text or draft.target(_CLAUDE_RULES) == draft.target(personal_file(INSTRUCTIONS)):
        return []
    report.note(f"{path} hides {_CLAUDE_RULES} from OpenCode, so it gets a copy of that text too.")
    return [_block(path, "claude-rules", _CLAUDE_RULES, text)]


def _warn_if_unread(account: Account, path: str, text: str, draft: Draft, report: Report) -> None:
    title, limit = account.agent.title, account.files.rules_limit
    if limit and len(text) + len(frame_of(path, draft.read(path) or b"")) > limit:
        report.warn(f"{title} reads only the first {limit:,} characters of {path}.")
    override = account.path("AGENTS.override.md")
    if account.agent.name == "codex" and override and draft.read(override):
        report.warn(f"{override} hides {path}, and your rules with it, from {title}.")


def _block(path: str, block_id: str, source: str, text: str) -> Unit:
    name = source.replace("--", "-")
    begin = f"<!-- baker:begin {block_id}@1 — generated; edit {name} instead -->"
    block = f"{begin}\n{text}\n<!-- baker:end {block_id} -->\n"
    return Unit(Address(path, Kind.BLOCK, (block_id,)), block)
