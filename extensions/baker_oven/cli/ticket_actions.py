"""What each `baker ticket` command asks of the server."""

from argparse import Namespace
from itertools import islice
from typing import Any

from baker.api import BakerError, UsageError, print_json, say, suggest, warning
from baker.api.text import read_standard_input
from baker_oven.cli import ticket_view
from baker_oven.client.api import Api, RefusedError, Resource
from baker_oven.client.projects import project_key


def carry_out(arguments: Namespace) -> None:
    command = arguments.subcommand
    api = Api.connect()
    if command == "list":
        return _list(api, arguments)
    key = _new(api, arguments) if command == "new" else arguments.key
    try:
        if command not in ("new", "show"):
            _change(api, key, arguments)
        ticket = _read(api, key, has_acted=command != "show")
    except RefusedError as error:
        if error.status == 404:
            raise BakerError(
                f"there is no ticket {key} that you can see", "Try `baker ticket list`."
            ) from None
        raise
    if arguments.json:
        print_json(ticket)
    elif command == "show":
        ticket_view.show_ticket(ticket)
    else:
        say(ticket_view.one_line(ticket))
    return None


def _read(api: Api, key: str, *, has_acted: bool) -> Resource:
    try:
        ticket = api.get("tickets", key, "runs")
        ticket["runs"].sort(key=lambda run: int(run["id"]))
        return ticket | {"comments": list(api.find("comments", ticket=key))}
    except RefusedError as error:
        # An agent's move or freeze ends its run, and its right to read the result.
        if has_acted and error.status == 401 and api.last_change:
            runs = [{"id": number} for number in api.last_change["runs"]]
            return api.last_change | {"runs": runs, "comments": []}
        raise


def _list(api: Api, arguments: Namespace) -> None:
    filters = {"state": arguments.state, "label": arguments.label, "search": arguments.search}
    filters["phase"] = None if arguments.all or arguments.state else "open"
    limit = max(arguments.limit, 1)
    found = api.find("tickets", size=limit, project=project_key(api, arguments.project), **filters)
    tickets = list(islice(found, limit))
    if arguments.json:
        print_json({"tickets": tickets})
    else:
        ticket_view.show_list(tickets, is_cut=len(tickets) == limit)


def _new(api: Api, arguments: Namespace) -> str:
    project = str(project_key(api, arguments.project, may_create=True))
    fields = _fields(api, project, arguments)
    if arguments.hold:
        fields |= {"frozen": True, "frozen_reason": "It is on hold until a person releases it."}
    return str(api.create("tickets", project=project, **fields)["key"])


def _change(api: Api, key: str, arguments: Namespace) -> None:
    command, project = arguments.subcommand, key.rpartition("-")[0]
    text = _text_of(getattr(arguments, "text", ""))
    if command == "comment":
        _comment(api, key, text, arguments.kind)
    elif command == "unfreeze":
        api.act(key, "answer", text=text)
    elif command == "retry":
        api.act(key, "retry")
    elif command == "rework":
        api.act(key, "rework", text=text)
    elif command == "accept":
        _accept(api, key)
    elif command == "cancel-run":
        api.act(key, "cancel-runs", reason=text)
    elif command == "move":
        api.change("tickets", key, state=arguments.state)
    elif command == "freeze":
        api.change("tickets", key, frozen=True, frozen_reason=text)
    else:
        if command == "edit":
            fields = _fields(api, project, arguments)
        else:
            fields = _assignment(api, project, arguments)
        if not fields:
            raise UsageError("nothing to change is named", f"See `baker ticket {command} --help`.")
        api.change("tickets", key, **fields)


def _comment(api: Api, key: str, text: str, kind: str) -> None:
    api.get("tickets", key)
    comment = api.create("comments", ticket=key, body=text, kind=kind)
    if comment["review_state"] == "submitted" and comment["by_person"]:
        try:
            api.change("comments", comment["id"], review_state="accepted")
        except RefusedError:
            warning(f"agents read it once the ticket's assignee runs `baker ticket accept {key}`.")


def _accept(api: Api, key: str) -> None:
    api.get("tickets", key)
    if not (reviews := list(api.find("comments", ticket=key, review_state="submitted"))):
        raise BakerError(f"no review of {key} waits to be accepted")
    for review in reviews:
        api.change("comments", review["id"], review_state="accepted")


def _fields(api: Api, project: str, arguments: Namespace) -> dict[str, Any]:
    names = ("title", "body", "ticket_type", "method", "priority", "parent")
    fields = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if "body" in fields:
        fields["body"] = _text_of(fields["body"])
    if fields.get("parent") == "NONE":
        fields["parent"] = None
    for name in ("labels", "blockers", "reviewers", "environments"):
        if (given := getattr(arguments, name)) is not None:
            fields[name] = [word for part in ",".join(given).split(",") if (word := part.strip())]
    if "blockers" in fields:
        fields["blockers"] = [key.upper() for key in fields["blockers"]]
    if "reviewers" in fields:
        fields["reviewers"] = [_id_of(api, "users", name) for name in fields["reviewers"]]
    if "environments" in fields:
        fields["environments"] = [
            _id_of(api, "environments", n, project) for n in fields["environments"]
        ]
    return fields


def _assignment(api: Api, project: str, arguments: Namespace) -> dict[str, Any]:
    wanted = {
        "conductor": ("conductors", arguments.conductor, project),
        "assignee": ("users", arguments.user, None),
    }
    return {
        field: None if name == "none" else _id_of(api, kind, name, within)
        for field, (kind, name, within) in wanted.items()
        if name
    }


def _id_of(api: Api, kind: str, name: str, project: str | None = None) -> str:
    names = {
        each["id"]: each.get("name") or each["username"] for each in api.find(kind, project=project)
    }
    found = [key for key, own in names.items() if own == name]
    if not found and name in names:
        found = [name]
    if not found:
        raise UsageError(f"'{name}' names none of the {kind}", suggest(name, names.values()))
    if len(found) > 1:
        remedy = f"Give one of the ids {', '.join(found)}."
        raise UsageError(f"'{name}' names several of the {kind}", remedy)
    return str(found[0])


def _text_of(argument: str) -> str:
    return read_standard_input() if argument == "-" else argument
