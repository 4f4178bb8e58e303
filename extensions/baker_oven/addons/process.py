"""Jobs as plain processes."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


class Processes:
    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []

    def start(self, folder: Path, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._children = [child for child in self._children if child.poll() is None]
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._children.append(child)

    def attach(self, folder: Path) -> Sequence[str]:
        """It has no view of its own, so baker shows the job's steps."""
        return []
