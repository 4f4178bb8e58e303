"""Tickets as text."""

from baker.api import say, table
from baker_oven import states
from baker_oven.client.api import Resource
from baker_oven.client.standing import standing


def one_line(ticket: Resource) -> str:
    return f"{ticket['key']} is in {ticket['state']}. {standing(ticket)}".strip()


def show_list(tickets: list[Resource], *, is_cut: bool) -> None:
    if not tickets:
        say("No ticket fits. File one with `baker ticket new TITLE`.")
        return
    rows = [
        (t["key"], t["state"], f"P{t['priority']}", t["title"][:60], standing(t)[:80])
        for t in tickets
    ]
    table(("ticket", "state", "", "title", "now"), rows)
    if is_cut:
        say("There may be more: raise --limit.")


def show_ticket(ticket: Resource) -> None:
    say((f"{ticket['key']} {ticket['title']}", "bold"))
    facts = [ticket["state"], ticket["ticket_type"], f"P{ticket['priority']}", ticket["branch"]]
    method = [] if ticket["method"] == "default" else [f"method {ticket['method']}"]
    say(", ".join([*facts, *method, *ticket["labels"]]))
    if ticket["state"] in states.OPEN and ticket["runs"] and ticket["runs"][-1]["worktree"]:
        say(f"Worktree: {ticket['runs'][-1]['worktree']}")
    for title, keys in (("Parent", [ticket["parent"]]), ("Blockers", ticket["blockers"])):
        if any(keys):
            say(f"{title}: {', '.join(keys)}")
    if now := standing(ticket):
        say((now, "yellow" if ticket["waiting_on"] else "green"))
    if ticket["body"]:
        say("\n", ticket["body"])
    for comment in ticket["comments"]:
        kind = " ".join(filter(None, [comment["review_state"], comment["kind"]]))
        say(
            "\n",
            (
                f"{kind} by {comment['author']}, {comment['created'][:16].replace('T', ' ')} UTC",
                "cyan",
            ),
        )
        say("\n".join(f"  {line}" for line in comment["body"].split("\n")))
    if ticket["runs"]:
        say()
        cells = ("id", "ticket_state", "state", "agent", "error_log")
        table(
            ("run", "worked", "state", "agent", ""),
            [[r[c][:120] for c in cells] for r in ticket["runs"]],
        )
