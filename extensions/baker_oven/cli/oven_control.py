"""Start and stop a checkout's conductor, and look after what it leaves."""

import datetime as dates
import gc
import logging
import os
import re
import signal
import sys
from argparse import Namespace
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from baker.api import BakerError, UsageError, printable, say, warning
from baker.api.secrets import redact
from baker.api.settings import current_project
from baker_oven import states
from baker_oven.background import end_process, start_baker
from baker_oven.cli.consent import require_consent
from baker_oven.conductor import loop
from baker_oven.conductor.checkout import Checkout, conductor_note
from baker_oven.conductor.handover import SKILL
from baker_oven.conductor.night import Night
from baker_oven.conductor.place import place_of
from baker_oven.conductor.reap import clear_merged_branches, remove_worktree

_STOP_SECONDS = 90
_LOG_BYTES = 1_000_000


def start(arguments: Namespace) -> int:
    until, max_tokens = _time_of_day(arguments.until), _token_count(arguments.max_tokens)
    checkout = _ready_checkout(arguments)
    if arguments.unpause:
        checkout.accounts.lift_pauses()
    with checkout.alone():
        _register(checkout, is_shown=arguments.foreground)
        if arguments.foreground:
            checkout.night.begin(until, max_tokens)
            return _serve(checkout)
    budget = {"--until": until, "--max-tokens": max_tokens}
    _detach(checkout, [f"{flag}={value}" for flag, value in budget.items() if value is not None])
    say("The conductor is at work. `baker oven status` shows it, and `baker oven stop` ends it.")
    if budget_in_words := checkout.night.describe():
        say(budget_in_words)
    if max_tokens and any(p.harness == "command" for p in checkout.machine.agents.values()):
        warning("an agent with the `command` harness counts no tokens.")
    say("Before you leave it alone, `baker oven check` proves that agents can work here.")
    if withheld := checkout.accounts.withheld():
        warning(f"it takes no ticket yet. {withheld}")
    return 0


def once(arguments: Namespace) -> int:
    checkout = _ready_checkout(arguments)
    with checkout.alone():
        _register(checkout, is_shown=True)
        checkout.night.end()
        loop.tick(checkout)
    if withheld := checkout.accounts.withheld():
        warning(f"no ticket is taken. {withheld}")
    return 0


def stop(arguments: Namespace) -> int:
    root = current_project()
    was_running = end_process(conductor_note(root), _STOP_SECONDS)
    Night(place_of(root).folder).end()
    say("Stopped the conductor." if was_running else "No conductor is running.")
    if arguments.agents:
        _stop_agents(Checkout(root))
    return 0


def clean(arguments: Namespace) -> int:
    checkout = Checkout(current_project())
    if not (kept := checkout.kept_worktrees()):
        say("No finished ticket has a worktree left.")
    for path in kept:
        is_gone = remove_worktree(checkout, path.name)
        say(f"Removed {path}" if is_gone else f"Kept {path}: it has work that no branch holds.")
    clear_merged_branches(checkout)
    return 0


def _time_of_day(text: str | None) -> dates.time | None:
    if text is None:
        return None
    try:
        return dates.time.fromisoformat(re.sub(r"^(\d):", r"0\1:", text.strip()))
    except ValueError:
        raise UsageError(f"'{text}' is no time of day", "Write it as 07:00 or 19:30.") from None


def _token_count(text: str | None) -> int | None:
    if text is None:
        return None
    if not re.fullmatch(r"[1-9]\d{0,14}|[1-9]\d{0,2}([,_]\d{3}){1,4}", text):
        raise UsageError(f"'{text}' is no number of tokens", "Write it as 5000000.")
    return int(text.replace(",", ""))


def _ready_checkout(arguments: Namespace) -> Checkout:
    if os.name == "nt":
        raise BakerError(
            "on Windows the conductor needs WSL",
            "Install baker and your agents there, and start it in a clone there. The server and "
            "`baker ticket` work here too.",
        )
    checkout = Checkout(current_project())
    needed = [f"{SKILL}/SKILL.md", "WORKFLOW.md"]
    if missing := checkout.workspace.missing_from_base(needed):
        raise BakerError(
            f"the branch {checkout.settings.base} lacks {' and '.join(missing)}",
            "Worktrees start from it. Commit that there. `baker sync` writes it if it is missing.",
        )
    require_consent(checkout.root, checkout.settings, is_granted=arguments.trust)
    return checkout


def _register(checkout: Checkout, *, is_shown: bool) -> None:
    log = logging.getLogger("baker_oven.conductor")
    log.setLevel(logging.INFO)
    file = RotatingFileHandler(checkout.folder / "conductor.log", "a", _LOG_BYTES, 1, "utf-8")
    handlers: list[logging.Handler] = [file]
    if is_shown:
        handlers.append(logging.StreamHandler(sys.stdout))
    for handler in handlers:
        handler.setFormatter(_PlainLines("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(handler)
    for message in checkout.remote.register(checkout.registration()):
        warning(message)


class _PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(" ".join(redact(super().format(record)).split()))


def _serve(checkout: Checkout) -> int:
    # The command line collects rarely, which suits only a short life.
    gc.set_threshold(700)
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    loop.serve(checkout, lambda: bool(signals))
    with suppress(BakerError):
        checkout.remote.heartbeat("", active=False)
    return 0


def _detach(checkout: Checkout, flags: list[str]) -> None:
    errors = checkout.folder / "errors.log"
    note = conductor_note(checkout.root)
    command = ["oven", "start", "--foreground", *flags]
    if not start_baker(command, checkout.root, note=note, errors=errors):
        raise BakerError("the conductor did not start", errors.read_text(errors="replace"))


def _stop_agents(checkout: Checkout) -> None:
    with checkout.alone():
        # First, so that they end even when the server is down.
        for name in checkout.job_names():
            checkout.job(name).stop()
        _register(checkout, is_shown=True)
        checkout.remote.heartbeat("", active=False)
        for run in checkout.remote.unfinished_runs():
            if run.state in states.LIVE:
                checkout.remote.update_run(run, state="cancelled", error_log="baker oven stop")
        loop.settle_runs(checkout, runs_commands=False)
