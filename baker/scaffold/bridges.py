"""Bridges: the files that point an agent at AGENTS.md, fitted to what the project already has."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress

from baker.agents import claude, gemini, zed
from baker.errors import BakerError, in_file
from baker.formats import blocks, markdown
from baker.formats.structured import Structured
from baker.formats.text import Text, decode, newline_of, to_lf, with_newline
from baker.places import CONFIG_FILE
from baker.project.folders import THIRD_PARTY
from baker.project.git import Worktree
from baker.report import Report
from baker.scaffold.cut import Wanted
from baker.scaffold.draft import Draft
from baker.scaffold.ledger import Ledger
from baker.scaffold.lock import Host
from baker.scaffold.reconcile.block_file import frame_of
from baker.scaffold.render.layers import INSTRUCTIONS
from baker.scaffold.units import Address, Kind

CLAUDE_FILE, GEMINI_FILE = VENDOR_FILES = (str(claude.AGENT.bridge), str(gemini.AGENT.bridge))
# An AGENTS.md in one of these belongs to a skill, a recipe or someone else's package.
_FOREIGN_FOLDERS = {".agents", ".baker", ".claude", *THIRD_PARTY}


def _bridge_address(path: str) -> Address:
    return Address(path, Kind.BLOCK, ("bridge",))


def find_nested_folders(worktree: Worktree, rendered: Iterable[str] = ()) -> list[str]:
    """The folders with an AGENTS.md of their own."""
    generated = [path for path in rendered if path.endswith(f"/{INSTRUCTIONS}")]
    present = [p for p in worktree.files_named(INSTRUCTIONS) if os.path.exists(worktree.root / p)]
    folders = sorted(set(map(posixpath.dirname, present + generated)))
    others = tuple(path.removesuffix(CONFIG_FILE) for path in worktree.files_named(CONFIG_FILE))
    return [
        folder
        for folder in folders
        if _FOREIGN_FOLDERS.isdisjoint(folder.split("/")) and not f"{folder}/".startswith(others)
    ]


class Bridges:
    def __init__(
        self, draft: Draft, worktree: Worktree, ledger: Ledger, report: Report, wanted: Wanted
    ) -> None:
        self._worktree = worktree
        self._draft = draft
        self._ledger = ledger
        self._report = report
        self._wanted = wanted
        self._locked = set(ledger.addresses())
        self._moved_text: str | None = None
        self.nested_folders: list[str] = []
        # Units whose file has a problem; the lock keeps what it says about them.
        self.held: set[Address] = set()

    def fit(self) -> None:
        """Add the nested bridges to the wanted units, and drop those the project has no use for."""
        units = self._wanted.units
        templates = {name: units.pop(_bridge_address(name), None) for name in VENDOR_FILES}
        if templates[GEMINI_FILE] and not self._gemini_needs_bridge():
            templates[GEMINI_FILE] = None
        if self._is_link_stand_in():
            return
        self._move_vendor_text([name for name, unit in templates.items() if unit])
        self.nested_folders = find_nested_folders(self._worktree, self._wanted.files)
        for folder in ["", *self.nested_folders]:
            for name, unit in templates.items():
                if unit:
                    address = _bridge_address(posixpath.join(folder, name))
                    self.held.add(address)
                    with self._report.catching(), in_file(address.path):
                        if self._needs_bridge(address, unit.text):
                            units[address] = unit._replace(address=address)
                            self._wanted.files[address.path] = self._wanted.files[name]
                        self.held.remove(address)
        for path in zed.HIDING_FILES if not self._ledger.exists else ():
            if (self._draft.root / path).exists():
                self._report.note(f"{path} hides {INSTRUCTIONS} from Zed. baker leaves it alone.")

    def _is_link_stand_in(self) -> bool:
        """Where git cannot make links, it checks one out as a file that holds the target's name."""
        with suppress(BakerError):
            if (self._draft.read(INSTRUCTIONS) or b"") in map(str.encode, VENDOR_FILES):
                cause = "git checked this link out as a plain file"
                remedy = "Set core.symlinks to true and check it out again, or make it a real file."
                self._report.problem(BakerError(cause, remedy, path=INSTRUCTIONS))
                self.held = {a for a in self._locked if a.key == ("bridge",)}
                self.held |= {a for a in self._wanted.units if a.path == INSTRUCTIONS}
                return True
        return False

    def _move_vendor_text(self, bridged: list[str]) -> None:
        """With no AGENTS.md yet, a vendor's file is the project's notes."""
        # Whatever stops the move is reported when the file's own turn comes.
        with suppress(BakerError):
            is_locked = any(address.path == INSTRUCTIONS for address in self._locked)
            if is_locked or self._draft.read(INSTRUCTIONS) is not None:
                return
            for name in VENDOR_FILES:
                text = decode(self._draft.read(name) or b"").body
                if text.strip() and not self._imports_instructions(name, text):
                    if self._is_ignored(name) and not self._is_ignored(INSTRUCTIONS):
                        self._report.note(f"{name} is ignored by git, so its text stays private.")
                        continue
                    blocks.find_blocks(text, fenced=True)
                    blocks.refuse_open_fence(text)
                    moves = name in bridged and self._may_give_up_text(name, INSTRUCTIONS)
                    if moves:
                        self._draft.require_writable(name)
                    frame = frame_of(INSTRUCTIONS, self._wanted.files[INSTRUCTIONS])
                    notes = with_newline(frame + "\n", newline_of(text)) + text
                    detail = f"{'move in' if moves else 'copy'} the text of {name}"
                    self._draft.write(INSTRUCTIONS, notes.encode(), detail)
                    self._moved_text = text
                    return

    def _needs_bridge(self, address: Address, bridge: str) -> bool:
        path, draft = address.path, self._draft
        folder = posixpath.dirname(path)
        instructions = posixpath.join(folder, INSTRUCTIONS)
        if draft.target(path) == draft.target(instructions):
            return False
        if draft.is_link(path):
            siblings = [posixpath.join(folder, name) for name in VENDOR_FILES]
            if draft.real_path(path) not in siblings and not self._reaches_instructions(path):
                self._report.warn(
                    f"{path} is a link, and baker writes no bridge through one. "
                    f"Add the line @{INSTRUCTIONS} to the file it leads to."
                )
            return False
        text, bom = decode(draft.read(path) or b"")
        if "bridge" in blocks.find_blocks(text, fenced=True):
            return True
        if text in (INSTRUCTIONS, *VENDOR_FILES) or self._reaches_instructions(path):
            return False
        if path == CLAUDE_FILE and self._reaches_instructions(f".claude/{CLAUDE_FILE}"):
            return False
        is_copy = text.strip() and address not in self._locked and self._is_copy(text, instructions)
        if is_copy and self._may_give_up_text(path, instructions):
            content = Text(with_newline(bridge, newline_of(text)), bom).encode()
            draft.write(path, content, f"becomes a bridge, since its text is in {INSTRUCTIONS}")
            self._ledger.set_host(Host(path, moved=True))
        return True

    def _may_give_up_text(self, path: str, instructions: str) -> bool:
        """Text that teammates have must not end up only in a file that they lack."""
        is_safe_there = self._is_ignored(path) or not self._is_ignored(instructions)
        return is_safe_there and not self._draft.is_link(path)

    def _is_ignored(self, path: str) -> bool:
        return bool(self._worktree.ignored([self._draft.real_path(path)]))

    def _is_copy(self, text: str, instructions: str) -> bool:
        with suppress(BakerError):
            original = decode(self._draft.read(instructions) or b"").body
            if instructions == INSTRUCTIONS and self._moved_text is not None:
                original = self._moved_text
            return to_lf(text).strip("\n") == to_lf(original).strip("\n")
        return False

    def _reaches_instructions(self, path: str) -> bool:
        with suppress(BakerError):
            return self._imports_instructions(path, decode(self._draft.read(path) or b"").body)
        return False

    def _imports_instructions(self, path: str, text: str) -> bool:
        folder = posixpath.dirname(path)
        instructions = posixpath.join("" if folder == ".claude" else folder, INSTRUCTIONS)
        imports = (posixpath.join(folder, name) for name in markdown.find_imports(text))
        return instructions in map(posixpath.normpath, imports)

    def _gemini_needs_bridge(self) -> bool:
        names = [GEMINI_FILE]
        with suppress(BakerError):
            settings = decode(self._draft.read(gemini.SETTINGS_FILE) or b"").body
            names = gemini.instruction_files(Structured(gemini.SETTINGS_FILE, settings).data)
        if not {INSTRUCTIONS, GEMINI_FILE} & set(names):
            self._report.warn(
                f"{gemini.SETTINGS_FILE}: context.fileName leaves out {GEMINI_FILE}, so Gemini "
                f"will not see {INSTRUCTIONS}. Add either name there."
            )
        # With both the setting and a bridge, Gemini would read the instructions twice.
        return INSTRUCTIONS not in names
