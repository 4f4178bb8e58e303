"""Plan to put back the exact bytes from before the last apply."""

from pathlib import Path
from typing import NamedTuple

from baker.errors import BakerError
from baker.places import CONFIG_FILE
from baker.scaffold.apply.journal import Journal, fingerprint
from baker.scaffold.apply.transaction import current_content
from baker.scaffold.plan import Change, Plan


class Undo(NamedTuple):
    number: int
    description: str
    plan: Plan


def plan_undo(roots: list[Path]) -> Undo | None:
    # After an eject there is a journal and no baker.toml.
    for root in roots:
        journal = Journal(root)
        if (numbers := journal.numbers()) or (root / CONFIG_FILE).exists():
            break
    if not numbers:
        return None
    entry = journal.entry(numbers[-1])
    changes, state_changes, problems = [], [], []
    for step in reversed(entry.steps):
        current = current_content(step.target)
        restores_mode = current is None or step.mode_after is not None
        mode = step.mode_before if restores_mode else None
        change = Change(step.path, step.target, current, step.before, mode)
        if current == step.before and (current is None or step.mode_after is None):
            continue
        if not step.path:
            state_changes.append(change)
        elif fingerprint(current) == step.after and step.target.resolve() == step.target:
            changes.append(change)
        else:
            remedy = "Take that edit back first. In a project, `baker eject` keeps edits."
            cause = f"this file changed after `baker {entry.command}`, so nothing is undone"
            problems.append(BakerError(cause, remedy, path=step.path))
    # Text can move between files, so undoing some of them and not others could lose it.
    plan = Plan(root, problems=tuple(problems))
    if not problems:
        plan = Plan(root, tuple(changes), state_changes=tuple(state_changes))
    return Undo(numbers[-1], f"`baker {entry.command}` of {entry.time}", plan)
