"""The three state machines. Nothing else decides what may follow what."""

from collections.abc import Mapping

Machine = Mapping[str, tuple[str, ...]]

TICKET: Machine = {
    "qualification": ("plan", "working", "cancelled"),
    "plan": ("working", "qualification", "cancelled"),
    "working": ("review", "done", "plan", "qualification", "cancelled"),
    "review": ("working", "done", "cancelled"),
    "done": (),
    "cancelled": (),
}
RUN: Machine = {
    "claimed": ("running", "expired", "done", "failed", "cancelled"),
    "running": ("done", "failed", "cancelled"),
    "done": (),
    "expired": (),
    "failed": (),
    "cancelled": (),
}
REVIEW: Machine = {
    "draft": ("submitted",),
    "submitted": ("accepted", "rejected"),
    "accepted": (),
    "rejected": (),
}

FIRST = "qualification"
# These are the claimable ones.
OPEN = tuple(state for state, following in TICKET.items() if following)
LIVE = tuple(state for state, following in RUN.items() if following)

# What a check of a ticket's branch found. The faults send the ticket back to `working`.
DUE = "due"
PASSES = ("passed", "unverified", "empty")
FAULTS = ("failed", "uncommitted", "conflict")
# How a ticket's work reached the base branch. "empty" had nothing to merge.
MERGES = ("merge", "squash", "hand", "empty")
# A ticket with this method starts in `working`.
QUICK = "quick"
