"""The project under examination. Each file is read once, however many checks look at it."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from baker.agents import AGENTS, SETTINGS_FILES, VENDOR_FILES
from baker.agents.agent import Agent
from baker.changes.draft import Draft
from baker.changes.plan import Plan
from baker.config.project import Config, parse_config, read_config
from baker.errors import BakerError, in_file
from baker.formats.structured import Structured
from baker.formats.text import decode, line_at
from baker.memory.graph import Graph
from baker.memory.vault import Vault
from baker.places import CONFIG_FILE, INSTRUCTIONS
from baker.project.worktree import Worktree
from baker.sync.lock.lock import Lock
from baker.sync.lock.locks import read_locks
from baker.sync.ownership import Ownership
from baker.sync.project import work_out_sync
from baker.sync.request import Request
from baker.sync.result import SyncResult, make_plan
from baker.sync.wanted.bridges import nested_folders


class Subject:
    def __init__(self, worktree: Worktree, after: Plan | None = None) -> None:
        """With `after`, it is the project as that plan will leave it, with nothing to sync."""
        worktree.require_listing()
        self.root = worktree.root
        self.worktree = worktree
        self.draft = Draft(self.root, worktree)
        # Files that a check wanted and could not have.
        self.problems: list[BakerError] = []
        self._data: dict[str, dict[str, Any]] = {}
        self.sync: SyncResult | None = None
        self.plan = after or Plan(self.root)
        self.is_foreseen = after is not None
        try:
            if after:
                for change in (change for change in after.changes if not change.is_local):
                    self.draft.write(change.path, change.after)
            else:
                # What a sync would do. Nothing is run or registered, so it needs no one's trust.
                request = Request(offline=True, is_check=True)
                sync = work_out_sync(request, worktree)
                self.sync, self.plan = sync, make_plan(request, sync)
        except BakerError as error:
            self.problems.append(error)

    @cached_property
    def lock(self) -> Lock:
        with suppress(BakerError):
            return (self.sync.setup.locks if self.sync else read_locks(self.draft)).committed
        return Lock()

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.draft)

    @cached_property
    def config(self) -> Config:
        """With a broken baker.toml, the checks that need no agent still run."""
        try:
            if self.is_foreseen:
                return parse_config(self.draft.read(CONFIG_FILE) or b"", self.root.name)
            return self.sync.config if self.sync else read_config(self.root)
        except BakerError:
            return parse_config(b"agents = []", "project")

    @cached_property
    def agents(self) -> list[Agent]:
        return [AGENTS[name] for name in self.config.agents]

    @cached_property
    def memory(self) -> Graph | None:
        if not self.config.memory:
            return None
        try:
            return Graph(Vault(self.root))
        except BakerError as error:
            self.problems.append(error)
            return None

    @cached_property
    def folders(self) -> list[str]:
        """Those with instructions, each ending in a slash but the top one."""
        nested = nested_folders(self.draft, self.draft.created_paths())
        return ["", *(f"{folder}/" for folder in nested)]

    @cached_property
    def instruction_files(self) -> list[str]:
        paths = [folder + name for folder in self.folders for name in (INSTRUCTIONS, *VENDOR_FILES)]
        return [path for path in paths if self.text(path) and not self.draft.is_link(path)]

    @cached_property
    def settings_files(self) -> list[str]:
        created = self.draft.created_paths()
        return [path for path in SETTINGS_FILES if path in created or self.draft.existed(path)]

    def text(self, path: str) -> str:
        """Empty for a file that is missing or cannot be read."""
        return self.draft.text(path)

    def data(self, path: str) -> dict[str, Any]:
        if path not in self._data:
            self._data[path] = {}
            try:
                with in_file(path):
                    text = decode(self.draft.read(path) or b"").body
                    self._data[path] = Structured(path, text).data if text else {}
            except BakerError as error:
                self.problems.append(error)
        return self._data[path]

    def line_of(self, path: str, *spellings: str) -> int | None:
        text = self.text(path)
        offset = next((text.find(words) for words in spellings if words in text), None)
        return None if offset is None else line_at(text, offset)
