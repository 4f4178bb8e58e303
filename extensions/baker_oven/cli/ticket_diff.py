"""`baker ticket diff`: a ticket's own change, without its blockers'."""

import sys
from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from baker.api import BakerError, print_json, say, warning
from baker.api.settings import find_project
from baker_oven.client.api import Api


def diff(arguments: Namespace) -> None:
    change = change_of(Api.connect(), arguments.key)
    if arguments.json:
        print_json({"key": arguments.key, **change})
        return
    if not (change["commits"] or change["diff"]):
        say(f"{arguments.key} has no commits of its own.")
        return
    for commit in change["commits"]:
        say((commit["id"][:12], "yellow"), f" {commit['subject']}")
    say("\n", change["diffstat"])
    if arguments.stat:
        return
    say()
    _show_patch(change["diff"])
    if change["is_cut"]:
        warning(
            "this is only the start of the diff. The checkout that has the branch shows it all."
        )


def change_of(api: Api, key: str) -> dict[str, Any]:
    """From its branch if this checkout has that, and otherwise as the server stores it."""
    if not (ticket := next(api.find("tickets", key=key, include="blockers"), None)):
        raise BakerError(f"there is no ticket {key} that you can see", "Try `baker ticket list`.")
    if not ticket["merged"] and (change := _from_branch(ticket)):
        return change
    change = dict(api.call("GET", f"tickets/{key}/change")["meta"])
    if ticket["runs"] and not change["commit"] and ticket["verdict"] != "empty":
        remedy = f"Run this in the checkout that has {ticket['branch']}."
        raise BakerError(
            f"the server has no change stored for {key}", "" if ticket["merged"] else remedy
        )
    return change


def _from_branch(ticket: dict[str, Any]) -> dict[str, Any] | None:
    # A person who only files tickets may have no project here, and not the `oven` extra.
    if not ((root := find_project()) and find_spec("psutil")):
        return None
    from baker_oven.branches.change import describe, own_span
    from baker_oven.branches.history import History
    from baker_oven.conductor.place import place_of
    from baker_oven.conductor.settings import read_settings

    with suppress(BakerError, OSError):
        base = read_settings(root).base
        history = History(root, place_of(root).folder, base)
        if tip := history.local_tip(ticket["branch"]):
            blockers = {each["key"]: each["branch"] for each in ticket["blockers"]}
            span = own_span(history, ticket["key"], tip, blockers)
            # The base may have taken it a moment ago, and then the server has the better answer.
            if not span.is_empty or ticket["verdict"] in ("", "empty"):
                return describe(history.git, span, is_bounded=False)
    return None


def _show_patch(patch: str) -> None:
    if not sys.stdout.isatty():
        say(patch.replace("\r\n", "\n").removesuffix("\n"))
        return
    colours = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
    lines = patch.replace("\r\n", "\n").split("\n")
    say(*((f"{line}\n", colours.get(line[:1], "")) for line in lines))
