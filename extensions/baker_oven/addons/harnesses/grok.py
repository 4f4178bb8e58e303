"""Grok Build, unattended."""

from collections.abc import Sequence
from pathlib import Path

from baker_oven.addons.harnesses import (
    grok_profile,
    sandboxes,
)
from baker_oven.addons.harnesses.harness import Enclosed
from baker_oven.conductor.contract import Launch


class Grok(Enclosed):
    name = "grok"
    before_prompt = ("--yolo", "-p")
    other_keys = ("XAI_API_KEY",)

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        if not (writable := self._writable(worktree)):
            return super()._start(prompt, worktree, tools)
        repository = sandboxes.git_folder(worktree, "--git-common-dir")
        name = grok_profile.save(Path(self._account.folder), repository, writable)
        last = [self._account.as_argument(prompt)]
        return self._launch("--sandbox", name, *self.before_prompt, last=last)
