"""Run every check, and settle each finding's severity."""

import os
from collections.abc import Iterator

from baker.doctor import rules
from baker.doctor.checks import (
    commands,
    drift,
    hooks,
    instructions,
    links,
    machine,
    named_paths,
    notes,
    servers,
    sharing,
    skills,
)
from baker.doctor.finding import Finding, Severity
from baker.doctor.settings import Settings
from baker.doctor.subject import Subject
from baker.errors import BakerError

_MEMORY_CHECKS = (notes, links, named_paths)
_SET_UP_CHECKS = (drift, instructions, commands, skills, servers, hooks, sharing, machine)


def examine(subject: Subject) -> list[Finding]:
    found = [f for module in (*_MEMORY_CHECKS, *_SET_UP_CHECKS) for f in module.check(subject)]
    settings = Settings()
    try:
        settings = Settings(subject.config.table.table("doctor"))
    except BakerError as error:
        subject.problems.append(error)
    found += filter(None, map(drift.finding_for, subject.problems))
    unique = {(f.code, f.path, f.line, f.message): f for f in found}.values()
    order = list(Severity)
    return sorted(
        settings.apply(_softened(subject, list(unique))),
        key=lambda finding: (order.index(finding.severity), finding.path, finding.line or 0),
    )


def _softened(subject: Subject, findings: list[Finding]) -> Iterator[Finding]:
    """A file that git ignores is this machine's business, and breaks nothing for the team."""
    always = (rules.SECRET_IN_MEMORY.code, rules.LOCK_MISSING.code)
    serious = [f for f in findings if f.severity is not Severity.INFO and f.code not in always]
    paths = {finding.path for finding in serious}
    foreign = {path for path in paths if os.path.isabs(path) or path.startswith(("~", ".."))}
    private = foreign | subject.worktree.ignored(paths - foreign)
    for finding in findings:
        is_soft = finding.path in private and finding.code not in always
        yield finding._replace(severity=Severity.INFO) if is_soft else finding
