"""What a ticket is doing now, in words."""

from baker_oven import states
from baker_oven.client.api import Resource

VERDICTS = {
    "passed": "Verification passed.",
    "unverified": "Not verified: the project has no `verify`.",
    "empty": "It has no commits.",
    "failed": "Verification failed.",
    "uncommitted": "It has uncommitted work.",
    "conflict": "It conflicts with the base branch.",
}
_MERGES = {
    "merge": "Merged.",
    "squash": "Merged as one commit.",
    "hand": "Merged by hand.",
    "empty": "It had no commits to merge.",
}


def standing(ticket: Resource) -> str:
    """Why it waits, that it runs, or what became of its work. Empty for a cancelled ticket."""
    if ticket["waiting_on"]:
        return " ".join(reason["message"] for reason in ticket["waiting_on"])
    if ticket["state"] in states.OPEN:
        return "Running."
    if ticket["state"] != "done":
        return ""
    # A team's server may be older, and have neither field.
    how, verdict = ticket.get("merged_how", ""), ticket.get("verdict", "")
    return _MERGES.get(how) or VERDICTS.get(verdict, "Not verified.")
