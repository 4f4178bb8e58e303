"""Plan to put back the exact bytes from before the last apply."""

from collections.abc import Collection
from typing import NamedTuple

from baker.changes.apply import current_content
from baker.changes.draft import Draft
from baker.changes.journal import APPLIES_KEPT, Journal, Step, fingerprint
from baker.changes.plan import Change, Plan
from baker.errors import BakerError


class Undo(NamedTuple):
    number: int
    description: str
    plan: Plan


def plan_undo(draft: Draft, seeds: Collection[str]) -> Undo | None:
    """A seed is the user's from the start, so one that was edited since it was made just stays."""
    journal = Journal(draft.root)
    if not (numbers := journal.numbers()):
        return None
    entry = journal.entry(numbers[-1])
    changes, state_changes, problems, notes = [], [], [], []
    for step in reversed(entry.steps):
        current = current_content(step.target)
        restores_mode = current is None or step.mode_after is not None
        mode = step.mode_before if restores_mode else None
        change = Change(step.path, step.target, current, step.before, mode)
        if current is None and step.path and draft.worktree and draft.existed(step.path):
            problems.append(_refusal(step, "is not checked out", "Check it out first."))
        elif current == step.before and (current is None or step.mode_after is None):
            continue
        elif not step.path:
            state_changes.append(change)
        elif fingerprint(current) == step.after and step.target.resolve() == step.target:
            changes.append(change)
        elif step.before is None and step.path in seeds:
            is_private = draft.ignored([step.path])
            caution = (
                " Git may no longer ignore it: take care not to commit it." if is_private else ""
            )
            notes.append(f"{step.path} has been edited since, so it stays.{caution}")
        else:
            remedy = "Take that edit back first. In a project, `baker eject` keeps edits."
            problems.append(_refusal(step, f"changed after `baker {entry.command}`", remedy))
    if len(numbers) == 1 and journal.has_dropped_any():
        notes.append(f"Older changes are gone: baker keeps only the newest {APPLIES_KEPT}.")
    # Text can move between files, so undoing some of them and not others could lose it.
    plan = Plan(draft.root, problems=tuple(problems))
    if not problems:
        plan = plan._replace(
            changes=tuple(changes), state_changes=tuple(state_changes), notes=tuple(notes)
        )
    return Undo(numbers[-1], f"`baker {entry.command}` of {entry.time}", plan)


def _refusal(step: Step, state: str, remedy: str) -> BakerError:
    return BakerError(f"this file {state}, so nothing is undone", remedy, path=step.path)
