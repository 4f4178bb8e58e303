"""`baker oven check`: try what a night needs, with no ticket and no model call."""

import os
import sys
from argparse import Namespace
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path

from baker.api import BakerError, print_json, say
from baker.api.commands import project_commands
from baker.api.settings import current_project, toml_string
from baker_oven.cli.consent import require_consent
from baker_oven.cli.machine_proposal import needed_commands
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import CheckableAgent, Finding, NeedsPersonError
from baker_oven.conductor.handover import SKILL
from baker_oven.conductor.jobs import Step
from baker_oven.conductor.scratch import run_and_wait, scratch_worktree

_PURPOSE = "check"
_COLOURS = {"ok": "green", "warning": "yellow", "fault": "bold red"}


def check(arguments: Namespace) -> int:
    if os.name == "nt":
        raise BakerError("on Windows the conductor needs WSL", "Run this in a clone there.")
    checkout = Checkout(current_project())
    with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        require_consent(checkout.root, checkout.settings, is_granted=arguments.trust)
    findings = []
    for subject, finding in _findings(checkout):
        findings.append({"subject": subject, **asdict(finding)})
        if not arguments.json:
            text = finding.text.replace("\n", "\n" + " " * 11)
            say((f"{finding.level:9}", _COLOURS[finding.level]), (subject, "bold"), f": {text}")
            sys.stdout.flush()
    is_ready = all(finding["level"] != "fault" for finding in findings)
    if arguments.json:
        print_json({"ready": is_ready, "findings": findings})
    else:
        say("\nThe oven is ready." if is_ready else "\nMend the faults, then run this again.")
    return 0 if is_ready else 1


def _findings(checkout: Checkout) -> Iterator[tuple[str, Finding]]:
    base, commands = checkout.settings.base, project_commands(checkout.root)
    needed = needed_commands(commands, checkout.settings.commands.get("verify", ""))
    try:
        if missing := checkout.workspace.missing_from_base([f"{SKILL}/SKILL.md", "WORKFLOW.md"]):
            remedy = "Commit that there. `baker sync` writes it if it is missing."
            yield "worktree", Finding("fault", f"{base} lacks {' and '.join(missing)}. {remedy}")
        for problem in checkout.branches.look_upstream() if checkout.branches else ():
            yield "worktree", Finding("warning", problem)
        with scratch_worktree(checkout, _PURPOSE) as worktree:
            yield "worktree", Finding("ok", f"Made one from {base}.")
            is_installed = yield from _run(checkout, worktree, "after_create", "install")
            is_prepared = is_verified = False
            if "verify" not in checkout.settings.commands:
                yield "verify", _without_verify(commands.test)
            elif is_installed:
                is_prepared = yield from _run(checkout, worktree, "before_run", "before_run")
                if is_prepared:
                    is_verified = yield from _run(checkout, worktree, "verify", "verify")
            for name in checkout.accounts.agents:
                for finding in _examine(checkout, name, worktree, needed, is_verified=is_verified):
                    yield name, finding
            if is_prepared:
                yield from _run(checkout, worktree, "after_run", "after_run")
    except (BakerError, NeedsPersonError) as error:
        yield "worktree", Finding("fault", str(error))


def _run(
    checkout: Checkout, worktree: Path, step: str, subject: str
) -> Generator[tuple[str, Finding], None, bool]:
    """Returns whether it passed, as one that is not set does."""
    if not (steps := checkout.steps(step)):
        return True
    failure = _failure(checkout, worktree, steps[0], {})
    line = checkout.settings.commands[step]
    yield subject, Finding("fault", failure) if failure else Finding("ok", f"`{line}` passes.")
    return not failure


def _without_verify(test_command: str) -> Finding:
    if test_command:
        remedy = f"Add verify = {toml_string(test_command)} to [oven] in baker.toml."
        return Finding("warning", f"It is not set, so no ticket's work is tested. {remedy}")
    remedy = "Set `verify` in [oven] of baker.toml."
    return Finding("warning", f"No test command is known, so no ticket's work is tested. {remedy}")


def _examine(
    checkout: Checkout, name: str, worktree: Path, needed: Sequence[str], *, is_verified: bool
) -> Iterator[Finding]:
    machine, agent = checkout.machine, checkout.accounts.agents[name]
    if obstacle := agent.obstacle():
        is_counted_on = name in (*machine.agents_for(None), *machine.routes.values())
        yield Finding("fault" if is_counted_on else "warning", f"It cannot start: {obstacle}.")
        return
    if pause := checkout.accounts.obstacle(name):
        yield Finding("warning", pause)
    if not isinstance(agent, CheckableAgent):
        yield Finding("ok", "It is installed.")
        return
    yield from agent.examine(worktree, needed)
    for verify in checkout.steps("verify") if is_verified else ():
        if launch := agent.confine(verify.command, worktree):
            confined = replace(verify, command=launch.command)
            if failure := _failure(checkout, worktree, confined, launch.variables):
                yield Finding("fault", f"In its sandbox, {failure}")
            else:
                yield Finding("ok", "`verify` passes in its sandbox too.")


def _failure(
    checkout: Checkout, worktree: Path, step: Step, variables: Mapping[str, str | None]
) -> str:
    # Hooks may name things after their ticket, and no ticket has the number 0.
    own = checkout.variables(f"{checkout.settings.project}-0", "working")
    own |= variables
    job = run_and_wait(checkout, _PURPOSE, worktree, [step], own)
    has_passed = job.outcome().get("results", {}).get(step.name) == 0
    failure = "" if has_passed else job.failure(step.name) or f"{step.name} was killed."
    job.discard()
    return failure
