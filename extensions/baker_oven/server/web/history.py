"""What happened to a ticket, each event as a short sentence."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.text import Truncator

from baker_oven.server.models import Event

_FIELD_WORDS = {"ticket_type": "type", "body": "description"}
_RUN_WORDS = {
    "claimed": "claimed",
    "running": "started",
    "done": "ended",
    "failed": "reported the failure of",
    "cancelled": "cancelled",
    "expired": "dropped the unstarted",
}


@dataclass(frozen=True)
class Happening:
    time: datetime
    who: str
    what: str


def happening_of(event: Event) -> Happening:
    who = f"conductor {event.conductor}" if event.conductor else event.actor
    old, new = (Truncator(text).chars(80) for text in (event.old, event.new))
    return Happening(event.created, who, _words(event.subject, old, new))


def _words(subject: str, old: str, new: str) -> str:
    name = _FIELD_WORDS.get(subject, subject)
    match subject.split():
        case ["state"]:
            return f"moved it from {old} to {new}" if old else "filed it"
        case ["frozen"]:
            return f"froze it: {new}" if new else "unfroze it"
        case ["parked"]:
            return "released it from parking" if old else f"parked it: {new}"
        case ["verdict"]:
            return f"checked it: {new}"
        case ["merged"]:
            return f"reported it merged: {new}"
        case ["merge", "asked"]:
            return f"asked for a {new}"
        case ["not", "merged"]:
            return f"could not merge it: {new}"
        case ["run", _] if new.startswith("finalised"):
            return f"finalised {subject}"
        case ["run", _] if new in _RUN_WORDS:
            return f"{_RUN_WORDS[new]} {subject}"
        case ["review", _]:
            return f"{new} a review"
        case ["comment", _]:
            return "edited a comment"
        case ["body"]:
            return f"edited the {name}"
    if not new:
        return f"cleared the {name}"
    return f"changed the {name} from {old} to {new}" if old else f"set the {name} to {new}"
