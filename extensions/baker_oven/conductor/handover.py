"""What an agent is told: its ticket, what that builds on, and why it runs again."""

from collections.abc import Sequence

from baker_oven import states
from baker_oven.conductor.contract import Ticket

SKILL = ".agents/skills/work-ticket"
# Some agents take the prompt as one argument, which Linux limits to 128 KB.
_BODY_BYTES, _DISCUSSION_BYTES, _RELATED_BYTES = 40_000, 30_000, 10_000
_SUMMARY_BYTES, _CONFLICTS_NAMED = 1500, 50
_SHORTENED = "(This is shortened. Read the whole ticket.)"


def prompt_for(ticket: Ticket, base: str, brief: str, conflicts: Sequence[str] | None) -> str:
    """`conflicts` is None unless a merge is in progress in the worktree."""
    labels = f" Labels: {', '.join(ticket.labels)}." if ticket.labels else ""
    parts = [
        f"Work the `{ticket.state}` state of the ticket {ticket.key}, and only that state. "
        f"Read {SKILL}/SKILL.md and follow it, with the method `{ticket.method}`. "
        f"You are on the branch {ticket.branch}, which started from {base}. Nobody is watching.",
        f"# {ticket.key}: {ticket.title}",
        f"Type: {ticket.ticket_type}.{labels}",
        *(f"Environment {line}" for line in ticket.environments),
        _within(ticket.body, _BODY_BYTES),
    ]
    if parent := ticket.parent:
        parts += [
            f"## Its parent, {parent.key}: {parent.title}",
            _within(parent.body, _RELATED_BYTES),
        ]
    for title, others in (
        ("What it builds on", ticket.blockers),
        ("Its children", ticket.children),
    ):
        if others:
            parts += [f"## {title}", _within("\n".join(map(_line_for, others)), _RELATED_BYTES)]
    if ticket.discussion:
        discussion = ticket.discussion.encode()[-_DISCUSSION_BYTES:].decode(errors="ignore")
        parts += ["## Comments", _SHORTENED if discussion != ticket.discussion else "", discussion]
    if ticket.verdict in states.FAULTS and ticket.state == "working":
        parts.append("The ticket was sent back. Mend what its last verification found.")
    if conflicts is not None:
        parts.append(_about_merge(base, conflicts))
    if brief:
        parts += ["The last run stopped early. Its work is in this folder: go on from it.", brief]
    return "\n\n".join(filter(None, parts))


def _line_for(other: Ticket) -> str:
    summary = _within(" ".join(other.summary.split()), _SUMMARY_BYTES)
    return f"- {other.key} ({other.state}): {other.title}. {summary}".strip()


def _about_merge(base: str, conflicts: Sequence[str]) -> str:
    begun = f"A merge of {base} into this branch is begun. Do not abort it."
    if not conflicts:
        return f"{begun} Make the merged result pass, then commit."
    named = ", ".join(conflicts[:_CONFLICTS_NAMED]).encode(errors="replace").decode()
    return f"{begun} Resolve the conflicts in {named}, keeping what both sides meant, then commit."


def _within(text: str, most_bytes: int) -> str:
    kept = text.encode()[:most_bytes].decode(errors="ignore")
    return kept if kept == text else f"{kept}\n\n{_SHORTENED}"
