"""What a sync would change, and who is the cause: a commit, or time and upstream."""

import os
from collections.abc import Iterator

from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.subject import Subject
from baker.errors import BakerError, MachineError, MarkerError, SecretError
from baker.places import CONFIG_FILE
from baker.scaffold.answers_file import USUAL_NAME
from baker.scaffold.lock import LOCK_FILE
from baker.scaffold.mirror import COPIES, source_of
from baker.scaffold.plan import Change
from baker.scaffold.sync import Survey

_SYNC = "Run `baker sync`, and commit the result."


def check(subject: Subject) -> Iterator[Finding]:
    if not (survey := subject.survey):
        return
    plan, ledger = survey.plan, survey.ledger
    yield from filter(None, map(finding_for, plan.problems))
    for warning in plan.warnings:
        rule = rules.RECIPE_UNAVAILABLE if warning == survey.missing_recipe else rules.SYNC_WARNING
        message, _, fix = warning.partition(". ")
        yield rule.at(CONFIG_FILE, None, message.removesuffix("."), fix)
    yield from _check_ignored(survey)
    if not ledger.exists or not ledger.lock.settings:
        yield _without_lock(subject, survey)
    elif ledger.lock.needs_repair:
        yield rules.LOCK_CONFLICT.at(LOCK_FILE, None, "the lock holds a git conflict", _SYNC)
    elif unsynced := list(_check_settings(subject, survey)):
        yield from unsynced
    else:
        yield from _check_changes(survey)


def finding_for(error: BakerError) -> Finding | None:
    if isinstance(error, MachineError):
        return rules.LOCK_NEWER.about(error) if error.path == LOCK_FILE else None
    kinds = {MarkerError: rules.MARKER_BROKEN, SecretError: rules.SECRET_IN_MCP}
    return kinds.get(type(error), rules.FILE_UNREADABLE).about(error)


def stale_copies(survey: Survey) -> list[Change]:
    """Copies that differ from their skill as it stands, and not because of an update."""
    changing = {change.path for change in survey.plan.changes}
    copies = (change for change in survey.plan.changes if change.path.startswith(f"{COPIES}/"))
    return [copy for copy in copies if source_of(copy.path) not in changing]


def _without_lock(subject: Subject, survey: Survey) -> Finding:
    if survey.ledger.exists or os.path.exists(subject.root / USUAL_NAME):
        return rules.UPDATE_WAITING.at(LOCK_FILE, None, "baker has not taken this over yet", _SYNC)
    message = "there is no lock, so baker cannot tell your edits from its own text"
    return rules.LOCK_MISSING.at(LOCK_FILE, None, message, _SYNC)


def _check_settings(subject: Subject, survey: Survey) -> Iterator[Finding]:
    config, lock = subject.config, survey.ledger.lock
    changed = sorted({key for key, _ in set(lock.settings) ^ set(config.digests())})
    if not any(source.is_named(config.recipe) for source in lock.recipes):
        changed.insert(0, "recipe")
    for key in changed:
        error = config.table.error(key, f"'{key}' has changed since the last sync", _SYNC)
        yield rules.SETTINGS_NOT_SYNCED.about(error)


def _check_changes(survey: Survey) -> Iterator[Finding]:
    stale = {copy.path for copy in stale_copies(survey)}
    # The lock's own change follows from any other. A new bridge is a finding of its own.
    changes = [c for c in survey.plan.drift if c.path != LOCK_FILE] or survey.plan.drift
    for change in changes:
        if change.path in stale:
            state = {"create": "lacks this copy of", "delete": "still has this copy of the removed"}
            message = f"Claude Code {state.get(change.action, 'reads this outdated copy of')} "
            fix = "Run `baker doctor --fix`."
            yield rules.MIRROR_STALE.at(change.path, None, message + source_of(change.path), fix)
        elif "add bridge block" not in change.details and not change.path.startswith(COPIES):
            what = ", ".join(change.details) or f"{change.action} this file"
            yield rules.UPDATE_WAITING.at(change.path, None, f"a sync would {what}", _SYNC)
    for path, line, cause, _ in survey.plan.conflicts:
        if path.startswith(COPIES):
            fix = "Move your edit there, then run `baker sync --force`."
            yield rules.MIRROR_EDITED.at(path, line, cause, fix)
        else:
            yield rules.UPDATE_WAITING.at(path, line, cause, "Run `baker sync` to choose.")


def _check_ignored(survey: Survey) -> Iterator[Finding]:
    paths = survey.ledger.ignored
    for path in sorted({"/".join(p.split("/")[:2]) if "/skills/" in p else p for p in paths}):
        fix = "Each teammate runs `baker sync` once. Or stop ignoring it."
        message = "git ignores this generated text, so a clone lacks it"
        yield rules.GENERATED_IGNORED.at(path, None, message, fix)
