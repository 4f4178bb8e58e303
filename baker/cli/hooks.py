"""The two commands that agents' hooks run. Whatever happens, they exit 0 and say nothing of it.

Exit code 2 makes several agents rerun the model in a loop.
"""

from __future__ import annotations

import os
import sys

from baker.places import CONFIG_FILE, project_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from baker.transcripts.event import Event

_FLAGS = ("-q", "--quiet", "--hook")
_OPTIONS = ("--agent", "-C")


def run_hook(command: str, argv: list[str]) -> NoReturn:
    failures: list[str] = []
    root = None
    try:
        try:
            event, root = _read_invocation(command, argv, failures)
            if root and not _hooks_are_off(root):
                (_checkpoint if command == "checkpoint" else _pick_up)(root, event, failures)
        except Exception as error:
            failures.append(f"{type(error).__name__}: {error}")
        for failure in failures if root else ():
            from baker.continuity.hook_log import log_failure

            log_failure(str(root), f"{command}: {failure}")
    finally:
        # Also leaves behind a thread that is still waiting on an open pipe.
        os._exit(0)


def _read_invocation(
    command: str, argv: list[str], failures: list[str]
) -> tuple[Event, str | None]:
    from baker.continuity.pipes import read_payload
    from baker.json_fields import parse
    from baker.transcripts.event import Event

    options = {}
    payload: str | bytes = ""
    words = iter(argv)
    for word in words:
        name, _, value = word.partition("=")
        if name in _OPTIONS:
            options[name] = value or next(words, "")
        elif word.startswith("{"):
            payload = word
        elif word not in (command, *_FLAGS):
            failures.append(f"unexpected argument {word}")
    payload = payload or read_payload()
    if not (parsed := parse(payload)) and payload.strip() not in ("", b"", b"{}", "{}"):
        failures.append("the payload is not a JSON object")
    event = Event(parsed, options.get("--agent", "").lower())
    # The agent's own folder comes first: some run their hooks from elsewhere.
    folders = [options["-C"]] if "-C" in options else [event.folder, "."]
    roots = (project_folder(folder) for folder in folders if os.path.isdir(folder))
    return event, next(filter(None, roots), None)


def _hooks_are_off(root: str) -> bool:
    """Hooks at the user's level fire in every project. Parsing TOML would double their cost."""
    path = os.path.join(root, CONFIG_FILE)
    if not os.path.isfile(path):
        return True
    with open(path, "rb") as config:
        lines = config.read(1 << 20).removeprefix(b"\xef\xbb\xbf").splitlines()
    return any(line.translate(None, b" \t\"'").startswith(b"hooks=none") for line in lines)


def _checkpoint(root: str, event: Event, failures: list[str]) -> None:
    if event.is_housekeeping:
        return
    from baker.continuity.repository import RepositoryState

    repository = RepositoryState(root)
    from baker.continuity.checkpoints import save_checkpoint, session_of

    save_checkpoint(root, event, session_of(root, event, failures), repository)


def _pick_up(root: str, event: Event, failures: list[str]) -> None:
    if not os.environ.get("BAKER_RUN"):
        from baker.continuity.pick_up import pick_up

        sys.stdout.buffer.write(pick_up(root, event).encode())
        sys.stdout.flush()
