"""The project under examination. Each file is read once, however many checks look at it."""

import os
from contextlib import suppress
from functools import cached_property
from typing import Any

from baker.agents import AGENTS, MCP_FILES, SETTINGS_FILES
from baker.agents.agent import Agent
from baker.errors import BakerError, in_file
from baker.formats.structured import Structured
from baker.formats.text import decode, line_at
from baker.memory.graph import Graph
from baker.memory.vault import Vault
from baker.places import CONFIG_FILE
from baker.project.git import Worktree
from baker.scaffold.bridges import VENDOR_FILES, find_nested_folders
from baker.scaffold.config import Config, parse_config
from baker.scaffold.draft import Draft
from baker.scaffold.render.layers import INSTRUCTIONS
from baker.scaffold.request import Request
from baker.scaffold.sync import Survey, survey


class Subject:
    def __init__(self, worktree: Worktree) -> None:
        self.root = worktree.root
        self.worktree = worktree
        self.draft = Draft(self.root)
        # Files that a check wanted and could not have.
        self.problems: list[BakerError] = []
        self._data: dict[str, dict[str, Any]] = {}

    @cached_property
    def config(self) -> Config:
        """With a broken baker.toml, the checks that need no agent still run."""
        try:
            return parse_config(self.draft.read(CONFIG_FILE) or b"", self.root.name)
        except BakerError:
            return parse_config(b"agents = []", "project")

    @cached_property
    def agents(self) -> list[Agent]:
        return [AGENTS[name] for name in self.config.agents]

    @cached_property
    def survey(self) -> Survey | None:
        """What a sync would do. Nothing is run or registered, so it needs no one's trust."""
        try:
            return survey(Request(self.root, offline=True, preview=True), self.worktree)
        except BakerError as error:
            self.problems.append(error)
            return None

    @cached_property
    def memory(self) -> Graph | None:
        try:
            return Graph(Vault(self.root))
        except BakerError as error:
            self.problems.append(error)
            return None

    @cached_property
    def folders(self) -> list[str]:
        """Those with instructions, each ending in a slash but the top one."""
        return ["", *(f"{folder}/" for folder in find_nested_folders(self.worktree))]

    @cached_property
    def instruction_files(self) -> list[str]:
        paths = [folder + name for folder in self.folders for name in (INSTRUCTIONS, *VENDOR_FILES)]
        return [path for path in paths if self.text(path) and not self.draft.is_link(path)]

    @cached_property
    def settings_files(self) -> list[str]:
        paths = dict.fromkeys([*MCP_FILES, *sorted(SETTINGS_FILES)])
        return [path for path in paths if os.path.exists(f"{self.root}/{path}")]

    def text(self, path: str) -> str:
        """Empty for a file that is missing or cannot be read."""
        with suppress(BakerError):
            return decode(self.draft.read(path) or b"").body
        return ""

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
