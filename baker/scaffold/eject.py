"""Plan to take baker out of a project, keeping everything of the user's."""

import os
from pathlib import Path

from baker.errors import BakerError
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.cautions import caution_on_removals
from baker.scaffold.draft import Draft
from baker.scaffold.graph.hook import plan_hook
from baker.scaffold.ledger import Ledger
from baker.scaffold.lock import LOCK_FILE
from baker.scaffold.mirror import Mirror, source_of
from baker.scaffold.plan import Plan
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.units import Address, Kind, digest


def plan_eject(root: Path) -> Plan:
    draft, worktree, report = Draft(root), Worktree(root), Report()
    ledger = Ledger(draft, worktree)
    if not ledger.exists or ledger.lock.inherited:
        raise BakerError(
            "there is no lock, so baker cannot tell its text from yours",
            f"Run `baker sync` first. If baker is already gone, just delete {CONFIG_FILE}.",
            path=LOCK_FILE,
        )
    seeds = [address for address in ledger.addresses() if address.kind is Kind.SEED]
    # A copy whose source is gone is all that is left of that skill.
    copies = [a for a in ledger.addresses() if a.kind is Kind.MIRROR]
    copies = [copy for copy in copies if os.path.exists(root / source_of(copy.path))]
    retired = [a for a in ledger.addresses() if a.kind not in (Kind.SEED, Kind.MIRROR)]
    retired += Mirror(draft, worktree, report).removable(copies)
    Reconciler(draft, ledger, report).run({}, retired, {})
    if ledger.has_records():
        # Some file could not be edited. Keep what the next try will need.
        for address in seeds:
            ledger.hold(address)
        ledger.write(ledger.lock.recipes[:1])
    else:
        draft.write(LOCK_FILE, None)
        _remove_unedited_config(draft, ledger, report)
    has_graph = "graph" in dict(ledger.lock.settings)
    hook = plan_hook(root, report, wanted=False) if has_graph else ()
    caution_on_removals(draft, report)
    return Plan(
        root,
        draft.changes() + hook,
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
