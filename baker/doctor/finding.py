"""What a check looks for, and what it found."""

from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    # Something is broken for the team.
    ERROR = "error"
    # A commit made it worse.
    WARNING = "warning"
    # Time, upstream or this machine caused it, so it must never turn CI red.
    INFO = "info"


class Finding(NamedTuple):
    code: str
    severity: Severity
    # Relative to the project.
    path: str
    line: int | None
    message: str
    fix: str


class Rule(NamedTuple):
    # Stable: users name it in baker.toml and in their scripts.
    code: str
    severity: Severity

    def at(self, path: str, line: int | None, message: str, fix: str) -> Finding:
        return Finding(self.code, self.severity, path, line, message, fix)
