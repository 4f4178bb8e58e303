"""What an agent is told: its ticket, and the brief of a run that was cut off."""

from baker_oven.conductor.contract import Ticket

SKILL = ".agents/skills/work-ticket"
# Some agents take the prompt as one argument, which Linux limits to 128 KB.
_BODY_BYTES, _DISCUSSION_BYTES = 40_000, 30_000


def prompt_for(ticket: Ticket, base: str, brief: str) -> str:
    body = ticket.body.encode()[:_BODY_BYTES].decode(errors="ignore")
    discussion = ticket.discussion.encode()[-_DISCUSSION_BYTES:].decode(errors="ignore")
    is_cut = (body, discussion) != (ticket.body, ticket.discussion)
    parts = [
        f"Work the `{ticket.state}` state of the ticket {ticket.key}, and only that state. "
        f"Read {SKILL}/SKILL.md and follow it, with the method `{ticket.method}`. "
        f"You are on the branch {ticket.branch}, which started from {base}. Nobody is watching.",
        f"# {ticket.key}: {ticket.title}",
        body,
    ]
    if discussion:
        parts.append(f"## Comments\n\n{discussion}")
    if is_cut:
        parts.append("This is shortened. Read the whole ticket first.")
    if brief:
        parts += ["The last run stopped early. Its work is in this folder: go on from it.", brief]
    return "\n\n".join(filter(None, parts))
