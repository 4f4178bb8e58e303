"""What keeps the set-up from working on this machine. No commit could cause or mend it."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from baker.agents import claude, codex, gemini
from baker.continuity.hook_log import failures_in
from baker.doctor import installed, rules
from baker.doctor.finding import Finding
from baker.doctor.subject import Subject
from baker.errors import BakerError
from baker.places import CONFIG_FILE
from baker.transcripts.accounts import current_account

_RECENT_SECONDS = 7 * 24 * 3600
_STOP_FAILURE_SINCE = (2, 1, 78)
_USER_HOOKS = "`baker global sync --hooks`"


def check(subject: Subject) -> Iterator[Finding]:
    present = [agent for agent in subject.agents if installed.is_installed(agent)]
    if absent := [agent.title for agent in subject.agents if agent not in present]:
        message = f"not installed here: {', '.join(absent)}"
        line = subject.line_of(CONFIG_FILE, "\nagents")
        fix = "That is fine if teammates use them."
        yield rules.AGENT_NOT_INSTALLED.at(CONFIG_FILE, line and line + 1, message, fix)
    if present:
        yield from _check_servers(subject)
    if subject.config.hooks == "none":
        return
    yield from _check_log(subject)
    hooked = [agent for agent in present if agent.hooks_file]
    if hooked and not installed.find_program("baker"):
        message = "`baker` is not on PATH, so the hooks save nothing"
        yield rules.HOOK_INACTIVE.at(CONFIG_FILE, None, message, "Add its folder to PATH.")
    for agent in hooked:
        has_user_hooks = installed.has_user_hooks(agent)
        if subject.config.hooks == "user" and not has_user_hooks:
            message = f'hooks = "user", and your {agent.title} has no baker hooks'
            yield rules.HOOK_INACTIVE.at(CONFIG_FILE, None, message, f"Run {_USER_HOOKS}.")
        elif agent is codex.AGENT and not installed.has_approved_hooks(subject.root):
            message = "Codex skips these hooks until you approve them"
            fix = "Start `codex` in this project once, and approve them."
            yield rules.HOOK_INACTIVE.at(str(agent.hooks_file), None, message, fix)
        if agent in (claude.AGENT, gemini.AGENT):
            yield from _check_last_session(subject, agent.name, agent.title, has_user_hooks)
    if (
        claude.AGENT in hooked
        and () < (version := installed.claude_version()) < _STOP_FAILURE_SINCE
    ):
        message = (
            f"Claude Code {'.'.join(map(str, version))} does not know the StopFailure hook, "
            "and so runs no hook in this file"
        )
        yield rules.AGENT_TOO_OLD.at(str(claude.AGENT.hooks_file), None, message, "Upgrade it.")


def _check_servers(subject: Subject) -> Iterator[Finding]:
    for server in subject.config.all_servers:
        line = subject.line_of(CONFIG_FILE, f'"{server.name}"', server.name)
        if unset := [name for name in dict.fromkeys(server.variables()) if name not in os.environ]:
            message = f"the server '{server.name}' needs {', '.join(unset)}, which is not set"
            yield rules.MCP_NOT_READY.at(CONFIG_FILE, line, message, "Set it where agents start.")
        program = server.command
        if program and not set("/\\$") & set(program) and not installed.find_program(program):
            message = f"the server '{server.name}' needs {program}, which is not installed"
            yield rules.MCP_NOT_READY.at(CONFIG_FILE, line, message, "Install it.")


def _check_log(subject: Subject) -> Iterator[Finding]:
    if failures := failures_in(str(subject.root), time.time() - _RECENT_SECONDS):
        when, cause = failures[-1]
        count = f"{len(failures)} time{'s' * (len(failures) > 1)}"
        message = f"a hook failed {count} in the last week, most recently at {when}: {cause}"
        fix = "All failures are in state/hook-errors.log in baker's home."
        yield rules.HOOK_FAILED.at(CONFIG_FILE, None, message, fix)


def _check_last_session(
    subject: Subject, name: str, title: str, has_user_hooks: bool
) -> Iterator[Finding]:
    from baker.transcripts import find_sessions

    root, session = str(subject.root), None
    with suppress(BakerError, OSError):
        session = next(find_sessions(name, current_account(name), root, []), None)
    if session and (folder := os.path.relpath(os.path.realpath(session.folder), root)) != ".":
        missed = "AGENTS.md" if name == "claude" else "the skills"
        missed += " and the hooks" * (not has_user_hooks)
        message = f"{title}'s last session began in this subfolder, where it misses {missed}"
        fix = f"Start it in the top folder. {_USER_HOOKS} gives it hooks everywhere."
        yield rules.SESSION_IN_SUBFOLDER.at(folder.replace(os.sep, "/"), None, message, fix)
