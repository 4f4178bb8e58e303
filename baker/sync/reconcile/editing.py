"""Carry out the decisions about one file, and say what they do."""

from baker.changes.draft import Draft
from baker.report import Report
from baker.sync.reconcile.decide import Action, Decision
from baker.sync.reconcile.documents import Document
from baker.sync.reconcile.entry_file import EntryFile
from baker.sync.units import Address, Kind, Unit


def edit(
    document: Document, decisions: list[Decision], draft: Draft, report: Report
) -> list[Decision]:
    """Returns the decisions as they were carried out: a new hook may yield to the user's own."""
    path, before = document.record.path, document.content()
    # Old entries go first, or they would pass for the user's. Old blocks go last, so that a new
    # one takes the place of the one it replaces.
    if isinstance(document, EntryFile):
        _take_out(document, decisions)
        own = {each.found.address for each in decisions if each.new_base}
        decisions = [_unless_namesake(document, decision, own) for decision in decisions]
    if units := list(filter(None, map(_unit_to_write, decisions))):
        document.put(units)
    if not isinstance(document, EntryFile):
        _take_out(document, decisions)
    mode = next((each.executable for each in decisions if each.executable is not None), None)
    if draft.read(path) is None:
        mode = any(unit.executable for unit in units)
    if units or mode is not None or document.content() != before:
        details = [detail for decision in decisions for detail in _details(decision)]
        draft.write(path, document.content(), *details, executable=mode)
    for note in document.notes:
        report.note(note)
    return decisions


def explain(decision: Decision, report: Report) -> None:
    """Why something stays that the user might expect to change."""
    found, action = decision.found, decision.action
    path, label = found.address.path, found.address.label
    if action is Action.YIELD and not found.is_as_wanted:
        report.note(f"{path}: your own {label} stays; baker leaves out its own.")
    elif action is Action.RELEASE:
        report.note(f"{path}: you edited the {label}, so it stays and is now yours.")
    elif found.unit is None and found.current and found.base and found.base.adopted:
        report.note(f"{path}: the {label} was there before baker, so it stays.")


def _unit_to_write(decision: Decision) -> Unit | None:
    unit = decision.found.unit if decision.action is Action.WRITE else None
    if unit and decision.merged is not None:
        return unit._replace(text=decision.merged, payload=decision.merged.encode())
    return unit


def _take_out(document: Document, decisions: list[Decision]) -> None:
    gone = [each.found.address for each in decisions if each.action is Action.REMOVE]
    replaced = (each.found.variant for each in decisions if each.action is Action.WRITE)
    if gone := list(dict.fromkeys([*gone, *filter(None, replaced)])):
        document.remove(gone)
    for decision in decisions:
        if decision.action is Action.RELEASE:
            document.release(decision.found.address)


def _unless_namesake(document: EntryFile, decision: Decision, own: set[Address]) -> Decision:
    unit, found = _unit_to_write(decision), decision.found
    is_new_hook = found.address.kind is Kind.HOOK and found.current is None
    if unit and is_new_hook and document.has_namesake(unit, own):
        return Decision(Action.YIELD, found)
    return decision


def _details(decision: Decision) -> list[str]:
    address, action = decision.found.address, decision.action
    verbs = {Action.REMOVE: "remove", Action.RELEASE: "unmark"}
    verbs[Action.WRITE] = "add" if decision.found.current is None else "update"
    details = []
    if decision.merged is not None:
        details.append(f"merge your edits into the new {address.label}")
    elif action in verbs and address.key not in ((), ("$schema",)):
        details.append(f"{verbs[action]} {address.label}")
    if decision.executable is not None:
        details.append("make executable" if decision.executable else "make not executable")
    return details
