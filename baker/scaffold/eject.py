"""Plan to take baker out of a project, keeping everything of the user's."""

from pathlib import Path

from baker.errors import BakerError
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.scaffold.draft import Draft
from baker.scaffold.ledger import Ledger
from baker.scaffold.lock import LOCK_FILE
from baker.scaffold.mirror import is_source
from baker.scaffold.plan import Plan
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.report import Report
from baker.scaffold.units import Address, Kind, digest

_HANDOFF_NOTE = "memory/hot.md"


def plan_eject(root: Path) -> Plan:
    draft, report = Draft(root), Report()
    ledger = Ledger(draft, Worktree(root))
    if not ledger.exists:
        raise BakerError(
            "there is no lock, so baker cannot tell its text from yours",
            f"Run `baker sync` first. If baker is already gone, just delete {CONFIG_FILE}.",
            path=LOCK_FILE,
        )
    seeds = [address for address in ledger.addresses() if address.kind is Kind.SEED]
    retired = [a for a in ledger.addresses() if a not in seeds and not is_source(draft, a)]
    Reconciler(draft, ledger, report).run({}, retired, {})
    if ledger.has_records():
        # Some file could not be edited. Keep what the next try will need.
        for address in seeds:
            ledger.hold(address)
        ledger.write(ledger.lock.recipes[:1])
    else:
        draft.write(LOCK_FILE, None)
        _remove_unedited_config(draft, ledger, report)
        if (root / _HANDOFF_NOTE).exists():
            report.note(f"memory/ stays. baker's rule that git ignores {_HANDOFF_NOTE} goes.")
    return Plan(
        root,
        draft.changes(),
        problems=tuple(report.problems.values()),
        notes=tuple(report.notes),
        state_changes=ledger.state_changes(),
    )


def _remove_unedited_config(draft: Draft, ledger: Ledger, report: Report) -> None:
    current = digest(draft.read(CONFIG_FILE) or b"")
    bases = ledger.bases(Address(CONFIG_FILE, Kind.SEED))
    if any(base.text == current and not base.adopted for base in bases):
        draft.write(CONFIG_FILE, None)
    else:
        report.note(f"{CONFIG_FILE} holds your own settings, so it stays. Delete it if you like.")
