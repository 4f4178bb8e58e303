"""What a ticket is doing now, in words."""

from baker_oven import states
from baker_oven.client.api import Resource


def standing(ticket: Resource) -> str:
    """Why it waits, or that it runs. Empty for a closed ticket."""
    if ticket["waiting_on"]:
        return " ".join(reason["message"] for reason in ticket["waiting_on"])
    return "Running." if ticket["state"] in states.OPEN else ""
