"""Tickets and diffs as styled text. Nothing in them is read as markup or a control code."""

from rich.text import Text

from baker.api import printable
from baker_oven.client.api import Resource
from baker_oven.client.standing import standing

_DIFF_STYLES = (
    (("diff ", "+++ ", "--- "), "bold"),
    (("@@",), "cyan"),
    (("+",), "green"),
    (("-",), "red"),
)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def standing_text(ticket: Resource) -> Text:
    if ticket["waiting_on"] or ticket["merged"]:
        return plain(standing(ticket), "yellow" if ticket["frozen"] else "")
    is_well = ticket["state"] != "done" or ticket["verdict"] == "passed"
    return plain(standing(ticket), "green" if is_well else "yellow")


def ticket_text(ticket: Resource, comments: list[Resource]) -> Text:
    parts = [plain(f"{ticket['key']} {ticket['title']}", "bold"), plain(ticket["branch"], "dim")]
    parts += [standing_text(ticket), plain(ticket["body"])]
    for comment in comments:
        parts += [plain(f"\n{comment['kind']} by {comment['author']}", "cyan")]
        parts += [plain(comment["body"])]
    return Text("\n").join(parts)


def change_lines(change: Resource) -> list[Text]:
    if not (change["commits"] or change["diff"]):
        return [plain("It has no commits of its own.")]
    lines = [plain(f"{each['id'][:8]} {each['subject']}", "yellow") for each in change["commits"]]
    lines += map(plain, ["", *change["diffstat"].splitlines(), ""])
    for line in change["diff"].replace("\r\n", "\n").split("\n"):
        style = next((style for starts, style in _DIFF_STYLES if line.startswith(starts)), "")
        lines.append(plain(line.expandtabs(4), style))
    if change["is_cut"]:
        lines.append(plain("The diff is cut here. The ticket's branch has the rest.", "yellow"))
    return lines
