"""Whether AGENTS.md reaches each agent, and all of it."""

from collections.abc import Iterator

from baker.agents import AGENTS
from baker.agents.agent import Agent
from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.loading import Loaded, State, load_instructions
from baker.doctor.subject import Subject
from baker.places import INSTRUCTIONS


def check(subject: Subject) -> Iterator[Finding]:
    if not subject.text(INSTRUCTIONS) and not _is_absent_by_design(subject, INSTRUCTIONS):
        fix = f"Restore it from git, or run `baker sync --restore {INSTRUCTIONS}`."
        yield rules.BRIDGE_MISSING.at(INSTRUCTIONS, None, "the file is missing or empty", fix)
    for agent in AGENTS.values():
        is_on = agent.name in subject.config.agents
        if is_on and agent.bridge:
            yield from _check_bridges(subject, agent)
        yield from _check_hiding(
            subject, agent, agent.hiding_files if is_on else agent.reading.leftovers
        )
        if is_on and agent.reading.limit:
            chains = (load_instructions(subject, agent, folder) for folder in subject.folders)
            for file in dict.fromkeys(file for chain in chains for file in chain):
                if file.state is State.CUT:
                    yield _cut(subject, agent, file)


def _folders_read_by(subject: Subject, agent: Agent) -> list[str]:
    return [""] if agent.reading.top_only else subject.folders


def _check_bridges(subject: Subject, agent: Agent) -> Iterator[Finding]:
    for folder in _folders_read_by(subject, agent):
        path, bridge = folder + INSTRUCTIONS, f"{folder}{agent.bridge}"
        files = load_instructions(subject, agent, folder)
        is_lost = any(file.path == path and file.lacks_bridge for file in files)
        if is_lost and not _is_absent_by_design(subject, bridge):
            message = f"nothing here leads {agent.title} to {path}"
            restore = f" --restore {bridge}" if bridge in subject.plan.edited else ""
            yield rules.BRIDGE_MISSING.at(bridge, None, message, f"Run `baker sync{restore}`.")


def _is_absent_by_design(subject: Subject, path: str) -> bool:
    """A clone lacks what git ignores, and a file that baker cannot read is reported as that."""
    if not subject.sync:
        return True
    faulty = {error.path for error in (*subject.plan.problems, *subject.problems)}
    return path in faulty or (path in subject.sync.ignored and not subject.text(path))


def _check_hiding(subject: Subject, agent: Agent, names: tuple[str, ...]) -> Iterator[Finding]:
    for folder in _folders_read_by(subject, agent) if names else ():
        hidden = folder + INSTRUCTIONS
        for path in (folder + name for name in names):
            is_link_to_it = subject.draft.is_link(path) and subject.text(path) == subject.text(
                hidden
            )
            if subject.text(path) and not is_link_to_it:
                message = f"{agent.title} reads this file instead of {hidden}"
                fix = f"Move its text into {hidden}, and delete it."
                yield rules.INSTRUCTIONS_HIDDEN.at(path, None, message, fix)


def _cut(subject: Subject, agent: Agent, file: Loaded) -> Finding:
    line = (subject.draft.read(file.path) or b"").count(b"\n", 0, file.kept) + 1
    message = f"{agent.title} never sees this line or what follows: {file.remark} of instructions"
    fix = "Shorten this file or an AGENTS.md above it. Details can go into skills or memory."
    return rules.INSTRUCTIONS_CUT.at(file.path, line, message, fix)
