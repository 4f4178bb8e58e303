"""Jobs in tmux. Each has a server of its own, which gives it exactly its own environment."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from baker.api import is_terminal

# Relative, since a socket's path may have only about 100 bytes.
_TMUX = ("tmux", "-S", "tmux.socket", "-f", "/dev/null")


class Tmux:
    def start(self, folder: Path, command: Sequence[str], variables: Mapping[str, str]) -> None:
        ended = subprocess.run(
            [*_TMUX, "new-session", "-d", "--", *command],
            cwd=folder,
            env={name: value for name, value in variables.items() if name != "TMUX"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if ended.returncode:
            raise OSError(f"tmux: {ended.stderr.strip()}")

    def attach(self, folder: Path) -> Sequence[str]:
        if not is_terminal():
            return []
        # Read-only, so that a Ctrl-C meant for the view does not end the agent.
        return ["env", "-u", "TMUX", *_TMUX, "attach", "-r"]
