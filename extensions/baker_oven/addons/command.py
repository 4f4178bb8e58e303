"""Any program as an agent. It gets its prompt on standard input."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from baker_oven.conductor.contract import Footprint, Launch, Profile


class Command:
    waits_at_limit = False

    def __init__(self, profile: Profile) -> None:
        self._command = [*map(os.path.expanduser, profile.command), *profile.arguments]
        self.account = f"command {profile.name}"

    def obstacle(self) -> str | None:
        if not self._command:
            return "it has no `command`"
        program = self._command[0]
        is_in_worktree = "/" in program and not os.path.isabs(program)
        return None if is_in_worktree or shutil.which(program) else f"{program} is not installed"

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        return Launch(self._command, stdin=prompt)

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        reset = re.search(r"^resets_at=(\d{1,11})\Z", output, re.MULTILINE)
        return Footprint(
            transcript=output,
            hit_limit=status == os.EX_TEMPFAIL,
            resets_at=float(reset[1]) if reset else None,
        )
