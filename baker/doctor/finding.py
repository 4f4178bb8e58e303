"""What a check looks for, and what it found."""

from enum import StrEnum
from typing import NamedTuple

from baker.errors import BakerError
from baker.places import CONFIG_FILE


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

    def about(self, error: BakerError) -> Finding:
        return self.at(error.path or CONFIG_FILE, error.line, error.cause, error.remedy)
