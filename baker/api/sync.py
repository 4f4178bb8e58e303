"""Change a project as `baker sync` does: show the plan, ask, and apply it."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from baker.cli.applying import Mode, recover_first
from baker.cli.syncing import run_sync
from baker.project.root import require_root
from baker.project.worktree import Worktree
from baker.sync.request import Request


class ProjectSync:
    """A sync of the current project, for a command that takes `-y`."""

    def __init__(self, command: str, arguments: Namespace) -> None:
        """First takes back any apply that was cut off, so that the project's files can be read."""
        self._mode = Mode.of(command, arguments)
        recover_first(Path.cwd().resolve(), self._mode)
        self.root = require_root(Path.cwd().resolve())

    def run(self, oven: Mapping[str, Any]) -> int:
        """Also sets these values in `[oven]` of baker.toml. Returns the exit code."""
        return run_sync(Request(oven=oven), Worktree(self.root), self._mode)
