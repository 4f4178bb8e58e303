"""Whether AGENTS.md reaches each agent, and all of it."""

from collections.abc import Iterator

from baker.agents import aider, codex, zed
from baker.agents.agent import Agent
from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.loading import Loaded, State, load_instructions
from baker.doctor.subject import Subject
from baker.scaffold.render.layers import INSTRUCTIONS

# Copilot's own file is no leftover, so it is a fault only where Zed is in use.
_CURRENT_FILE = ".github/copilot-instructions.md"


def check(subject: Subject) -> Iterator[Finding]:
    if not subject.text(INSTRUCTIONS) and not _is_absent_by_design(subject, INSTRUCTIONS):
        fix = f"Restore it from git, or run `baker sync --restore {INSTRUCTIONS}`."
        yield rules.BRIDGE_MISSING.at(INSTRUCTIONS, None, "the file is missing or empty", fix)
    for agent in subject.agents:
        if agent.bridge:
            yield from _check_bridges(subject, agent)
    for path in zed.HIDING_FILES:
        is_in_play = path != _CURRENT_FILE or zed.AGENT in subject.agents
        if is_in_play and subject.text(path) and not _is_instructions(subject, path):
            fix = f"Move its text into {INSTRUCTIONS}, and delete it."
            message = f"Zed reads this file instead of {INSTRUCTIONS}"
            yield rules.INSTRUCTIONS_HIDDEN.at(path, None, message, fix)
    if codex.AGENT in subject.agents:
        chains = (load_instructions(subject, codex.AGENT, folder) for folder in subject.folders)
        for file in dict.fromkeys(file for chain in chains for file in chain):
            yield from _check_for_codex(subject, file)


def _check_bridges(subject: Subject, agent: Agent) -> Iterator[Finding]:
    for folder in [""] if agent is aider.AGENT else subject.folders:
        path, bridge = folder + INSTRUCTIONS, f"{folder}{agent.bridge}"
        own = [f for f in load_instructions(subject, agent, folder) if f.path == path]
        is_lost = any(not file.because_of and file.remark for file in own)
        if is_lost and not _is_absent_by_design(subject, bridge):
            message = f"nothing here leads {agent.title} to {path}"
            was_edited = subject.survey and bridge in subject.survey.plan.edited
            fix = f"Run `baker sync{f' --restore {bridge}' * bool(was_edited)}`."
            yield rules.BRIDGE_MISSING.at(bridge, None, message, fix)


def _is_absent_by_design(subject: Subject, path: str) -> bool:
    """A clone lacks what git ignores, and a file that baker cannot read is reported as that."""
    if not (survey := subject.survey):
        return True
    faulty = {error.path for error in (*survey.plan.problems, *subject.problems)}
    return path in faulty or (path in survey.ledger.ignored and not subject.text(path))


def _is_instructions(subject: Subject, path: str) -> bool:
    return subject.text(path) == subject.text(INSTRUCTIONS) and subject.draft.is_link(path)


def _check_for_codex(subject: Subject, file: Loaded) -> Iterator[Finding]:
    if file.state is State.HIDDEN:
        message = f"Codex reads this file instead of {file.path}"
        fix = f"Move its text into {file.path}, and delete it."
        yield rules.INSTRUCTIONS_HIDDEN.at(file.because_of, None, message, fix)
    elif file.state is State.CUT:
        content = subject.draft.read(file.path) or b""
        line = content.count(b"\n", 0, file.kept) + 1
        message = f"Codex never sees this line or what follows: {file.remark} of instructions"
        fix = "Shorten this file or an AGENTS.md above it. Details can go into skills or memory."
        yield rules.INSTRUCTIONS_CUT.at(file.path, line, message, fix)
