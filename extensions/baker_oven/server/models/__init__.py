"""What the control plane stores. The rules for changing it are in rules/."""

from baker_oven.server.models.people import (
    ADMIN,
    CONTRIBUTOR,
    GUEST,
    RANKS,
    Attempts,
    Invitation,
    LocalKey,
    Membership,
    Team,
    Terminal,
    Workspace,
)
from baker_oven.server.models.projects import (
    Conductor,
    Environment,
    Machine,
    Measurement,
    Project,
    Term,
)
from baker_oven.server.models.server import Setting, Submission
from baker_oven.server.models.tickets import (
    BODY_LIMIT,
    COMMENT_KINDS,
    Change,
    Comment,
    Event,
    Run,
    Ticket,
    Transcript,
)

__all__ = [
    "ADMIN",
    "BODY_LIMIT",
    "COMMENT_KINDS",
    "CONTRIBUTOR",
    "GUEST",
    "RANKS",
    "Attempts",
    "Change",
    "Comment",
    "Conductor",
    "Environment",
    "Event",
    "Invitation",
    "LocalKey",
    "Machine",
    "Measurement",
    "Membership",
    "Project",
    "Run",
    "Setting",
    "Submission",
    "Team",
    "Term",
    "Terminal",
    "Ticket",
    "Transcript",
    "Workspace",
]
