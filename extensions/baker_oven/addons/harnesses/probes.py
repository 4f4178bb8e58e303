"""Ask a client about itself, in ways that cost no model call."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from tempfile import TemporaryDirectory

from baker.api.secrets import redact

_SECONDS = 60


def ask(command: Sequence[str], variables: Mapping[str, str | None]) -> tuple[bool, str]:
    """Whether it succeeded, and what it printed."""
    environment = {k: v for k, v in {**os.environ, **variables}.items() if v is not None}
    try:
        with TemporaryDirectory() as folder:
            ended = subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_SECONDS,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    return ended.returncode == 0, redact(ended.stdout + ended.stderr).strip()


def lists_subcommand(help_text: str, name: str) -> bool:
    """A client takes a word that it does not know for a prompt."""
    return bool(re.search(rf"(?m)^  {re.escape(name)}\b", help_text))
