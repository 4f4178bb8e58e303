"""Plan `global init` and `global sync`, with the same units and merges as a project."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from baker.agents import AGENTS
from baker.errors import BakerError
from baker.home import baker_home
from baker.project.folders import JUNK
from baker.report import Report
from baker.scaffold import placement
from baker.scaffold.config import parse_config
from baker.scaffold.cut import Wanted
from baker.scaffold.draft import Draft, HomeDraft
from baker.scaffold.goal import Ingredients, render_units
from baker.scaffold.ledger import Ledger
from baker.scaffold.personal import seeds
from baker.scaffold.personal.accounts import Account, installed_accounts
from baker.scaffold.personal.rules import rule_units, rules_text
from baker.scaffold.personal.settings import parse_settings, personal_file
from baker.scaffold.plan import Change, Conflict, Plan, Side
from baker.scaffold.reconcile.conflicts import Resolutions
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.units import Address, Kind, Unit, digest

_LOCK = "state/global-lock.toml"


class GlobalRequest(NamedTuple):
    # Only make the user's own files; publish nothing.
    init: bool = False
    # Also changes config.toml.
    hooks: bool | None = None
    force: bool = False
    choices: Mapping[Conflict, Side | None] = MappingProxyType({})


def global_root() -> Path:
    """The name under which the journal knows the global layer. No project can lie here."""
    return baker_home().resolve() / "state"


def plan_global(request: GlobalRequest) -> Plan:
    draft = HomeDraft()
    if request.init:
        seeds.sow(draft)
    if request.hooks is not None:
        seeds.remember_user_hooks(draft, request.hooks)
    if not request.init:
        return _plan_publishing(request, draft)
    step = f"Write your rules in {personal_file('AGENTS.md')}, then run `baker global sync`."
    return Plan(global_root(), draft.changes(), next_steps=(step,))


def _plan_publishing(request: GlobalRequest, draft: Draft) -> Plan:
    report, accounts = Report(), installed_accounts()
    lock = personal_file(_LOCK)
    ledger, rules = Ledger(draft, None, lock), rules_text(draft)
    wanted = Wanted({}, {})
    for unit in (*rule_units(rules, accounts, draft, ledger, report), *_skills(accounts, draft)):
        wanted.units[unit.address] = unit
    for address, unit in wanted.units.items():
        if address.kind is Kind.BLOCK:
            above = wanted.files.get(address.path)
            wanted.files[address.path] = (above + b"\n" if above else b"") + unit.text.encode()
    if parse_settings(draft.read(personal_file("config.toml")) or b"").user_hooks:
        _add_hooks(wanted, accounts)
    aliases = placement.drop_aliases(draft, wanted, report)
    retired = []
    for address in (a for a in ledger.addresses() if a not in wanted.units):
        if report.problems or (address.kind is not Kind.MIRROR and _is_away(address, accounts)):
            ledger.hold(address)
        elif address.path not in aliases and not _is_shared_now(address, wanted, draft):
            retired.append(address)
    # A missing file is more often a reinstalled agent than a wish to be rid of the rules.
    paths = {address.path for address in wanted.units}
    restore = {path for path in paths if request.force or not draft.target(path).exists()}
    resolutions = Resolutions(request.choices, request.force)
    reconciler = Reconciler(draft, ledger, report, resolutions, restore)
    reconciler.run(wanted.units, retired, wanted.files)
    if ledger.exists or ledger.has_records():
        ledger.write(())
    if not accounts:
        report.warn("no agent has a folder in your home yet. Start one, then run this again.")
    changes = [_tidying(change, accounts, draft) for change in draft.changes()]
    return Plan(
        global_root(),
        tuple(change for change in changes if change.path != lock),
        conflicts=tuple(reconciler.conflicts),
        problems=tuple(report.problems.values()),
        warnings=tuple(report.warnings),
        notes=tuple(report.notes),
        edited=tuple(reconciler.edited),
        state_changes=tuple(c._replace(path="") for c in changes if c.path == lock),
        next_steps=tuple(_approvals(accounts, reconciler.added)),
    )


def _skills(accounts: list[Account], draft: Draft) -> Iterator[Unit]:
    folders = dict.fromkeys(account.path(account.files.skills) for account in accounts)
    for name in _skill_files(draft.target(personal_file("skills")), "", ()):
        source = personal_file(f"skills/{name}")
        for path in (f"{folder}/{name}" for folder in folders if folder):
            content = draft.read(source)
            if content is not None and draft.target(path) != draft.target(source):
                address = Address(path, Kind.MIRROR)
                yield Unit(
                    address, digest(content), content, draft.is_executable(source), source=source
                )


def _skill_files(folder: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[str]:
    if folder.is_dir() and folder not in above:
        for name in sorted(set(os.listdir(folder)) - JUNK):
            if (folder / name).is_dir():
                inner = (folder / name).resolve()
                yield from _skill_files(inner, f"{prefix}{name}/", (*above, folder))
            elif prefix:
                yield prefix + name


def _add_hooks(wanted: Wanted, accounts: list[Account]) -> None:
    """The same entries as a project's, so that the template stays their only source."""
    config = parse_config(b"", "global")._replace(agents=tuple(AGENTS))
    _, core = render_units(config, Ingredients(), [], Report())
    for account in accounts:
        if path := account.path(account.files.hooks):
            wanted.files[path] = core.files[str(account.agent.hooks_file)]
            for address, unit in core.units.items():
                if address.path == account.agent.hooks_file:
                    moved = address._replace(path=path)
                    wanted.units[moved] = unit._replace(address=moved)


def _is_away(address: Address, accounts: list[Account]) -> bool:
    """An account that only a variable named is not gone because this shell lacks the variable."""
    paths = (a.path(name) for a in accounts for name in (a.files.rules, a.files.hooks))
    return address.path not in paths


def _is_shared_now(address: Address, wanted: Wanted, draft: Draft) -> bool:
    """Behind a link made since, the old unit may be the source itself, or a wanted twin."""
    try:
        target = draft.target(address.path)
        is_source = target.is_relative_to(draft.target(personal_file("skills")))
        twins = (a.path for a in wanted.units if a[1:] == address[1:])
        return is_source or target in map(draft.target, twins)
    except BakerError:
        return True


def _tidying(change: Change, accounts: list[Account], draft: Draft) -> Change:
    folders = filter(None, (account.path(account.files.skills) for account in accounts))
    above = next((folder for folder in folders if change.path.startswith(f"{folder}/")), None)
    return change._replace(tidy_below=draft.target(above)) if above else change


def _approvals(accounts: list[Account], added: list[Address]) -> Iterator[str]:
    for account in accounts:
        path, approval = account.path(account.files.hooks), account.agent.hook_approval
        if approval and any(address.path == path for address in added):
            yield f"{account.agent.title}: {approval}."
