"""The agents on this machine, and the state of their own settings."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from baker.agents import codex
from baker.agents.agent import Agent
from baker.errors import BakerError
from baker.formats import toml
from baker.formats.text import decode, read_bytes
from baker.formats.values import get
from baker.scaffold.personal.accounts import current_account
from baker.scaffold.render.cache import cached

_VERSION_SECONDS = 5


def find_program(name: str) -> str | None:
    from shutil import which

    return which(name)


def is_installed(agent: Agent) -> bool:
    account = current_account(agent)
    has_folder = bool(account and os.path.isdir(account.folder))
    return has_folder or bool(agent.launch and find_program(agent.launch.program))


def user_text(path: str | None) -> str:
    with suppress(BakerError):
        return decode(read_bytes(os.path.expanduser(path or "")) or b"").body
    return ""


def has_user_hooks(agent: Agent) -> bool:
    account = current_account(agent)
    text = user_text(account and account.path(account.files.hooks))
    return "baker" in text and "checkpoint" in text


def has_approved_hooks(root: Path) -> bool:
    """Codex keeps each approval in the user's config, under the path of the hook's file."""
    account = current_account(codex.AGENT)
    assert account
    files = (root / str(codex.AGENT.hooks_file), Path(account.folder, "hooks.json").resolve())
    own = tuple(f"{file}:" for file in files if "baker" in user_text(str(file)))
    with suppress(BakerError, RecursionError):
        approvals = get(toml.load(user_text(account.path("config.toml"))), ("hooks", "state"))
        return not own or any(key.startswith(own) for key in approvals or ())
    return False


def claude_version() -> tuple[int, ...]:
    """Empty when unknown. Asking is slow, so it is done once for each installed file."""
    if not (program := find_program("claude")):
        return ()
    status = os.stat(program)
    identity = f"{os.path.realpath(program)} {status.st_mtime_ns} {status.st_size}"
    reply = cached([b"version", os.fsencode(identity)], lambda: _ask_version(program))
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", reply)
    return tuple(map(int, found.groups())) if found else ()


def _ask_version(program: str) -> str:
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
        ).stdout.decode(errors="replace")
    return ""
