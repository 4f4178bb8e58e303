"""What has been said on a ticket, as agents and reports need it."""

from typing import NamedTuple

from baker_oven.client.api import Api, Resource

_LEFT_OUT = "(Some comments are left out here. Read the whole ticket.)"


class Entry(NamedTuple):
    time: str
    heading: str
    text: str
    # What people wrote, and what they were answering, is the last to be left out.
    is_vital: bool


def discussion(api: Api, key: str, most_bytes: int | None = None) -> str:
    """Its comments, with each question before its answer."""
    # A person's token also reads reviews that are not accepted, which agents must not see.
    comments = [
        c for c in api.find("comments", ticket=key) if c["review_state"] in ("", "accepted")
    ]
    entries = [
        Entry(c["created"], f"{c['kind']} by {c['author']}", c["body"], c["by_person"])
        for c in comments
    ]
    entries += [
        Entry(event["created"], _heading_of_freeze(event), event["new"], is_vital=True)
        for event in api.find("events", ticket=key, subject="frozen")
        if event["new"] and event["actor"] != "the oven"
    ]
    entries.sort(key=lambda entry: entry.time)
    texts = [f"### {entry.heading}\n\n{entry.text}" for entry in entries]
    if most_bytes is None or len("\n\n".join(texts).encode()) <= most_bytes:
        return "\n\n".join(texts)
    # The newest comes first, since it is why the ticket runs again.
    last = len(entries) - 1
    kept, room = {}, most_bytes
    for at in sorted(range(len(entries)), key=lambda i: (i != last, not entries[i].is_vital, -i)):
        kept[at] = texts[at].encode()[: min(room, most_bytes // 2)].decode(errors="ignore")
        if (room := room - len(kept[at].encode())) < 100:
            break
    return "\n\n".join([_LEFT_OUT, *(kept[at] for at in sorted(kept))])


def last_words(api: Api, key: str) -> dict[str, str]:
    """The `summary` of the agent that did the work, and the last `verification`."""
    comments = list(api.find("comments", ticket=key, kind="summary,verification"))
    by_worker = [c for c in comments if c["kind"] == "summary" and c["ticket_state"] == "working"]
    newest = {each["kind"]: each["body"] for each in (*comments, *by_worker)}
    return {"summary": "", "verification": "", **newest}


def _heading_of_freeze(event: Resource) -> str:
    is_from_agent = " (run " in event["actor"]
    return f"{'question' if is_from_agent else 'frozen'} by {event['actor']}"
