"""Claude Code does not read .agents/skills, so it gets a copy of the merged skills."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from baker.agents import claude
from baker.errors import BakerError, in_file
from baker.project.folders import JUNK
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.draft import Draft
from baker.scaffold.ledger import Ledger
from baker.scaffold.reconcile.reconciler import Reconciler
from baker.scaffold.render.layers import SKILLS
from baker.scaffold.units import Address, Kind, Unit, digest

COPIES = str(claude.AGENT.skills)


def source_of(copy: str) -> str:
    return SKILLS + copy.removeprefix(COPIES)


class Mirror:
    def __init__(self, draft: Draft, worktree: Worktree, report: Report) -> None:
        self._draft = draft
        self._worktree = worktree
        self._report = report
        self.units: dict[Address, Unit] = {}
        # Copies of skills that git ignores: personal, so no part of the committed lock.
        self.private: set[Address] = set()
        # Sources that are out of reach for now, whose copies stay as they are.
        self._held: list[str] = []

    def derive(self, generated: Mapping[Address, Unit]) -> None:
        draft = self._draft
        created = [path for path in draft.created_paths() if path.startswith(f"{SKILLS}/")]
        for source in sorted({*self._walk(SKILLS, ()), *created}):
            copy = Address(COPIES + source.removeprefix(SKILLS), Kind.MIRROR)
            try:
                with in_file(source):
                    content = draft.read(source)
                    # A link between the two folders, in either direction, is a mirror already.
                    if content is not None and draft.target(copy.path) != draft.target(source):
                        executable = draft.is_executable(source)
                        self.units[copy] = Unit(
                            copy, digest(content), content, executable, source=source
                        )
            except BakerError as error:
                self._give_up(source, error)
        self._keep_ignored_text_private(generated)

    def reconcile(
        self, generated: Iterable[Address], ledger: Ledger, reconciler: Reconciler
    ) -> None:
        own_paths = {address.path for address in generated}
        units = {copy: unit for copy, unit in self.units.items() if copy.path not in own_paths}
        unwanted = [a for a in ledger.addresses() if a.kind is Kind.MIRROR and a not in units]
        for copy in filter(self._holds, unwanted):
            ledger.hold(copy)
        retired = self.removable(copy for copy in unwanted if not self._holds(copy))
        reconciler.run(units, retired, {}, self.private)
        self.carry_modes()

    def _holds(self, copy: Address) -> bool:
        return f"{source_of(copy.path)}/".startswith(tuple(f"{path}/" for path in self._held))

    def removable(self, copies: Iterable[Address]) -> Iterator[Address]:
        """Behind a link that the user made since, a "copy" may be the skill itself."""
        for copy in copies:
            with suppress(BakerError):
                if self._draft.real_path(copy.path) != copy.path:
                    continue
                if self._draft.target(source_of(copy.path)) == self._draft.target(copy.path):
                    continue
            yield copy

    def carry_modes(self) -> None:
        """A script that became executable after it was copied must run from the copy too."""
        for copy, unit in self.units.items():
            with self._report.catching():
                content = self._draft.read(copy.path) if unit.executable else None
                if content and digest(content) == unit.text:
                    self._draft.write(copy.path, content, "make executable", executable=True)

    def _keep_ignored_text_private(self, generated: Mapping[Address, Unit]) -> None:
        real_path, shares = self._draft.real_path, self._worktree.shares
        sources = {copy: real_path(source_of(copy.path)) for copy in self.units}
        unshared = {copy: source for copy, source in sources.items() if not shares(source)}
        # Ask about the copied skill as a whole: its own .gitignore may not have been copied yet.
        skills = {
            copy: "/".join([*real_path(copy.path).split("/")[:3], "SKILL.md"]) for copy in unshared
        }
        ignored = self._worktree.ignored([*unshared.values(), *skills.values()])
        for copy, source in unshared.items():
            pristine = generated.get(Address(source_of(copy.path), Kind.FILE))
            is_pristine = pristine and digest(pristine.payload) == self.units[copy].text
            if source not in ignored or is_pristine:
                continue
            if skills[copy] in ignored:
                self.private |= set() if pristine else {copy}
                continue
            self._report.note(f"{source}: git ignores your text here, so it is not mirrored.")
            unit = self.units.pop(copy)
            if pristine:
                text, content = digest(pristine.payload), pristine.payload
                self.units[copy] = unit._replace(text=text, payload=content)

    def _walk(self, folder: str, above: tuple[str, ...]) -> Iterator[str]:
        try:
            with in_file(folder):
                target = str(self._draft.target(folder))
                if target in above or not os.path.isdir(target):
                    return
                entries = list(os.scandir(target))
        except BakerError as error:
            self._give_up(folder, error)
            return
        # Git lists a folder by itself only when it is a submodule; an empty one is not checked out.
        if not entries and self._worktree.shares(folder):
            self._held.append(folder)
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if entry.name not in JUNK and not entry.name.endswith(".baker-tmp"):
                yield from self._walk(path, (*above, target)) if entry.is_dir() else [path]

    def _give_up(self, source: str, error: BakerError) -> None:
        self._held.append(source)
        if self._draft.is_link(source) and not self._worktree.shares(source):
            # A personal link is this machine's business, and must not fail every check.
            self._report.note(f"{source} is a link out of the project, so it is not mirrored.")
        else:
            self._report.problem(error)
