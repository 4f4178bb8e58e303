"""Gemini CLI, unattended."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baker_oven.addons.harnesses import (
    sandboxes,
)
from baker_oven.addons.harnesses.harness import Enclosed
from baker_oven.conductor.contract import Footprint, Launch


class Gemini(Enclosed):
    """The oven puts it in bubblewrap, since none of its own sandboxes lets it do a ticket.

    Its container has neither the project's tools nor baker. Its sandbox for single tools has no
    flag, and no writable cache. Its sandbox for macOS closes the folder of its transcripts.
    """

    name = "gemini"
    before_prompt = ("--yolo", "--output-format", "stream-json", "-p")
    other_keys = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    # 429, as an exit status. Its transcript does not record the limit.
    _STATUS_AT_LIMIT = 173
    # In its own folder, what could run code in the user's later sessions.
    _CLOSED = ("settings.json", "trustedFolders.json", "extensions", "policies")

    def confine(self, command: Sequence[str], worktree: Path) -> Launch | None:
        if not (writable := self._writable(worktree)):
            return None
        account = self._account.folder
        os.makedirs(account, exist_ok=True)
        closed = [str(worktree / ".git"), *(os.path.join(account, name) for name in self._CLOSED)]
        enclosure = sandboxes.bubblewrap([str(worktree), account, *writable], closed)
        return Launch([*enclosure, *command], self._variables())

    def _why_no_sandbox(self) -> str | None:
        return super()._why_no_sandbox() if sys.platform == "linux" else "it has no sandbox here"

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        launch = super()._start(prompt, worktree, tools)
        launch = self.confine(launch.command, worktree) or launch
        return replace(launch, variables={**launch.variables, "GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        return replace(footprint, hit_limit=footprint.hit_limit or status == self._STATUS_AT_LIMIT)
