"""Bring a draft of the project in line with the wanted units, file by file."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from baker.errors import BakerError, in_file
from baker.report import Report
from baker.scaffold.draft import Draft
from baker.scaffold.ledger import Ledger
from baker.scaffold.plan import Clash, Code, Conflict, Side
from baker.scaffold.reconcile import conflicts
from baker.scaffold.reconcile.decide import Action, Decision, decide
from baker.scaffold.reconcile.documents import Document, family_of, open_document
from baker.scaffold.reconcile.entry_file import EntryFile
from baker.scaffold.render.merge import Merged
from baker.scaffold.units import ENTRY_KINDS, Address, Kind, Unit, text_or_digest

_WRITING = (Action.WRITE, Action.MERGE, Action.CONFLICT)


class Reconciler:
    def __init__(
        self,
        draft: Draft,
        ledger: Ledger,
        report: Report,
        resolutions: conflicts.Resolutions | None = None,
        restore: Collection[str] = (),
        may_write: Callable[[Code], bool] = lambda code: False,
    ) -> None:
        self._draft = draft
        self._ledger = ledger
        self._report = report
        self._resolutions = resolutions or conflicts.Resolutions({}, force=False)
        self._restore = restore
        self._may_write = may_write
        self.conflicts: list[Conflict] = []
        self.edited: list[str] = []
        self.added: list[Address] = []

    def run(
        self,
        wanted: Mapping[Address, Unit],
        retired: Iterable[Address],
        rendered: Mapping[str, bytes],
        private: Collection[Address] = (),
    ) -> None:
        """`private` units exist on this machine alone and stay out of the committed lock."""
        files = defaultdict(list)
        for address in (*retired, *wanted):
            files[address.path, family_of(address.kind)].append(address)
        self._ledger.find_ignored(path for path, family in files if family is not Kind.SEED)
        surveys = {
            file: self._survey(*file, addresses, wanted) for file, addresses in files.items()
        }
        decisions = [decision for survey in surveys.values() for decision in survey]
        withheld = self._withheld(decisions)
        merged = conflicts.merge_all([d for d in decisions if d.address not in withheld])
        for (path, family), survey in surveys.items():
            permitted = [decision for decision in survey if decision.address not in withheld]
            done = self._edit(path, family, permitted, merged, rendered.get(path))
            for decision in done:
                unit = None if decision.address in private else decision.unit
                self._ledger.record(decision.address, decision.records, unit)
            for address in set(files[path, family]) - {decision.address for decision in done}:
                self._ledger.hold(address)

    def _survey(
        self, path: str, family: Kind, addresses: list[Address], wanted: Mapping[Address, Unit]
    ) -> list[Decision]:
        with self._report.catching(), in_file(path):
            document = open_document(self._draft, family, self._ledger.host(path), None)
            return [self._decide(a, wanted.get(a), document.read(a)) for a in addresses]
        return []

    def _decide(self, address: Address, unit: Unit | None, current: str | None) -> Decision:
        deleted = self._ledger.was_written_here(address)
        decision = decide(address, unit, current, self._ledger.bases(address, current), deleted)
        is_restorable = decision.action in (Action.KEEP_EDIT, Action.MERGE, Action.CONFLICT)
        if address.path in self._restore and unit and (is_restorable or current is None):
            records = tuple(record._replace(variant="") for record in decision.records)
            return decision._replace(action=Action.WRITE, records=records)
        return decision

    def _withheld(self, decisions: list[Decision]) -> set[Address]:
        """Code that needs trust and lacks it. What the project already has needs none."""
        code = [(d, d.unit.code) for d in decisions if d.unit and d.unit.code]
        present = {each for d, each in code if d.unit and d.current == d.unit.text}
        return {
            decision.address
            for decision, each in code
            if decision.action in _WRITING and each not in present and not self._may_write(each)
        }

    def _edit(
        self,
        path: str,
        family: Kind,
        decisions: list[Decision],
        merged: Mapping[Address, Merged],
        rendered: bytes | None,
    ) -> list[Decision]:
        """Carry out a file's decisions, all or none. Returns those that are settled."""
        settled = decisions
        if any(d.action in (*_WRITING, Action.REMOVE, Action.RELEASE) for d in decisions):
            try:
                with in_file(path):
                    document = open_document(self._draft, family, self._ledger.host(path), rendered)
                    outcomes = [self._settle(d, merged.get(d.address), document) for d in decisions]
                    settled = self._write(document, [d for d in outcomes if d])
            except BakerError as error:
                self._report.problem(error)
                return []
        for decision in settled:
            self._tell(decision)
        return settled

    def _settle(self, decision: Decision, merged: Merged | None, doc: Document) -> Decision | None:
        """Turn a merge or a conflict into a plain action. None leaves it open, old base and all."""
        if decision.action not in (Action.MERGE, Action.CONFLICT):
            return decision
        address, unit = decision.address, decision.unit
        assert unit and decision.current is not None
        clashes = conflicts.clashes_in(merged) if merged else (self._whole_clash(decision),)
        conflict = conflicts.describe(decision, doc.line_of(address), clashes)
        side = self._resolutions.side_for(conflict) if clashes else Side.MINE
        if side is None:
            self.conflicts.append(conflict)
            return None
        if merged:
            return decision._replace(action=Action.WRITE, merged=conflicts.take(merged, side))
        if side is Side.BAKER:
            return decision._replace(action=Action.WRITE)
        variant = decision.current if address.kind is Kind.MIRROR else ""
        records = tuple(record._replace(variant=variant) for record in decision.records)
        return decision._replace(action=Action.KEEP_EDIT, records=records)

    def _whole_clash(self, decision: Decision) -> Clash:
        address, unit = decision.address, decision.unit
        assert unit and decision.current is not None
        if address.kind is not Kind.MIRROR:
            return conflicts.whole_clash(address.kind, decision.current, unit.text)
        mine = text_or_digest(self._draft.read(address.path) or b"")
        return conflicts.whole_clash(address.kind, mine, text_or_digest(unit.payload))

    def _write(self, document: Document, decisions: list[Decision]) -> list[Decision]:
        before = document.content()
        # Blocks are put first, so that a new one takes the place of the one it replaces.
        is_entries = any(decision.address.kind in ENTRY_KINDS for decision in decisions)
        if is_entries:
            self._take_out(document, decisions)
            decisions = [self._unless_namesake(document, decision) for decision in decisions]
        units = [
            d.unit
            if d.merged is None
            else d.unit._replace(text=d.merged, payload=d.merged.encode())
            for d in decisions
            if d.unit and d.action is Action.WRITE
        ]
        if units:
            document.put(units)
        if not is_entries:
            self._take_out(document, decisions)
        if units or document.content() != before:
            is_new = self._draft.read(document.host.path) is None
            executable = is_new and any(unit.executable for unit in units)
            details = filter(None, map(_detail, decisions))
            self._draft.write(
                document.host.path, document.content(), *details, executable=executable
            )
            self._ledger.set_host(document.host)
        for note in document.notes:
            self._report.note(note)
        return decisions

    def _take_out(self, document: Document, decisions: list[Decision]) -> None:
        for decision in decisions:
            if decision.action is Action.REMOVE:
                document.remove(decision.address)
            elif decision.action is Action.RELEASE:
                document.release(decision.address)

    def _unless_namesake(self, document: Document, decision: Decision) -> Decision:
        is_new_hook = decision.address.kind is Kind.HOOK and decision.current is None
        if is_new_hook and decision.unit and decision.action is Action.WRITE:
            assert isinstance(document, EntryFile)
            if document.has_namesake(decision.unit):
                return decision._replace(action=Action.YIELD, records=())
        return decision

    def _tell(self, decision: Decision) -> None:
        path, label = decision.address.path, decision.address.label
        differs = decision.unit and decision.current != decision.unit.text
        if decision.action is Action.KEEP_EDIT and path not in self.edited:
            self.edited.append(path)
        elif decision.action is Action.WRITE and decision.current is None:
            self.added.append(decision.address)
        elif decision.action is Action.YIELD and differs:
            self._report.note(f"{path}: your own {label} stays; baker leaves out its own.")
        elif decision.action is Action.RELEASE:
            self._report.note(f"{path}: you edited the {label}, so it stays and is now yours.")
        elif decision.unit is None and decision.current and decision.base and decision.base.adopted:
            self._report.note(f"{path}: the {label} was there before baker, so it stays.")


def _detail(decision: Decision) -> str | None:
    label = decision.address.label
    if decision.merged is not None:
        return f"merge your edits into the new {label}"
    if not decision.address.key or decision.address.key == ("$schema",):
        return None
    if decision.action is Action.WRITE:
        return f"add {label}" if decision.current is None else f"update {label}"
    return {Action.REMOVE: f"remove {label}", Action.RELEASE: f"unmark {label}"}.get(
        decision.action
    )
