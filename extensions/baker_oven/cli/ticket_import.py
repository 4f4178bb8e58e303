"""File tickets from a Markdown checklist, or from what `gh issue list --json` prints."""

import json
import os
import re
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from textwrap import dedent
from typing import Any

from baker.api import BakerError, in_file, print_json, say
from baker.api.text import matches_outside_code, read_standard_input, read_text, to_lf
from baker_oven import states
from baker_oven.client.api import Api, Resource
from baker_oven.client.projects import project_key

ITEM_LIMIT = 1000
_TITLE_LIMIT, _BODY_LIMIT, _SOURCE_LIMIT = 200, 100_000, 500
_ITEM = re.compile(r"^([ \t]*)(?:[-*+]|\d+[.)])\s+\[([ xX\xa0]?)\][ \t\xa0]+(\S.*)", re.MULTILINE)
# A heading, or a line such as `**Billing**` or `- Billing` that serves as the lowest one.
_CAPTION = re.compile(r"^(?: {0,3}(#{1,6})[ \t]|(?=\S))[^\w\n]*(\w.*)", re.MULTILINE)
_BELOW_HEADINGS = 7
_CHECKLIST = "checklist:"


@dataclass(eq=False)
class _Item:
    title: str
    body: str
    is_open: bool = True
    # An issue's address, or `checklist:FILE#HEADINGS-TITLES` with digests of the item's place.
    source: str = ""
    labels: list[str] = field(default_factory=list)
    headings: tuple[str, ...] = ()
    ancestors: tuple["_Item", ...] = ()
    # Its ticket, once that is found or filed.
    key: str | None = None


def import_tickets(arguments: Namespace) -> None:
    """An item that already has a ticket is skipped, so an import can be run again."""
    text = read_standard_input() if arguments.file == "-" else read_text(arguments.file)
    with in_file(arguments.file):
        items = _items_in(text, Path(arguments.file).name)
    api = Api.connect()
    project = project_key(api, arguments.project, may_create=not arguments.dry_run)
    tickets = list(api.find("tickets", project=project, sort="created")) if project else []
    _find_tickets(items, tickets)
    new = [item for item in items if item.is_open and not item.key]
    uses = Counter(
        [*(item.title for item in items if not item.key), *(t["title"] for t in tickets)]
    )
    filed: list[Resource] = []
    skipped: list[Resource] = []
    for item in (item for item in items if item.is_open):
        if item in new and not arguments.dry_run:
            fields = _fields(item, shares_title=uses[item.title] > 1)
            item.key = api.create("tickets", project=project, **fields)["key"]
        (filed if item in new else skipped).append({"key": item.key, "title": item.title})
        if not arguments.json:
            remark = "" if item in new else "  (already filed)"
            say(f"{item.key or 'would file'}  {item.title}{remark}")
    if arguments.json:
        print_json({"tickets": filed, "skipped": skipped})
    else:
        say(f"{len(filed)} new, and {len(skipped)} that the project already had.")


def _fields(item: _Item, *, shares_title: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"title": item.title, "body": item.body, "labels": item.labels}
    if parents := [above.key for above in item.ancestors if above.key]:
        fields["parent"] = parents[-1]
    # One "Write tests" among several says nothing to an agent without its place.
    if shares_title and (place := [*item.headings, *(above.title for above in item.ancestors)]):
        fields["body"] = f"{item.body}\n\nListed under: {' > '.join(place)}".strip()[:_BODY_LIMIT]
    # The server lets only people say where a ticket came from.
    if item.source and not os.environ.get("BAKER_TICKET"):
        fields["source"] = item.source
    return fields


def _find_tickets(items: list[_Item], tickets: list[Resource]) -> None:
    """Gives each item its ticket, by the surest sign first. A ticket stands for one item only."""
    titles = {ticket["key"]: ticket["title"] for ticket in tickets}
    edited = _in_edited_sections(items, tickets)
    taken: set[str] = set()

    def has_text(item: _Item, ticket: Resource) -> bool:
        return _own_text(item.body, item.source) == _own_text(ticket["body"], ticket["source"])

    def has_moved(item: _Item, ticket: Resource) -> bool:
        (file, _, path), (old_file, _, old_path) = _place(item.source), _place(ticket["source"])
        return ticket["key"] in edited and (file, path) == (old_file, old_path)

    def is_namesake(item: _Item, ticket: Resource) -> bool:
        """For a ticket that was filed by hand, by an earlier baker, or from the other format."""
        if (
            item.source
            and ticket["source"]
            and _is_issue(item.source) == _is_issue(ticket["source"])
        ):
            return False
        parent = item.ancestors[-1] if item.ancestors else None
        if ticket["parent"] in (None, os.environ.get("BAKER_TICKET")):
            return not parent or not parent.is_open
        if parent and parent.title == titles.get(ticket["parent"]):
            return True
        return bool(item.body) and has_text(item, ticket)

    def pair(name: Callable[[str, str], str], fits: Callable[[_Item, Resource], bool]) -> None:
        named = defaultdict(list)
        for ticket in tickets:
            named[name(ticket["title"], ticket["source"])].append(ticket)
        named.pop("", None)
        for must_have_text in (True, False):
            for item in sorted(items, key=lambda item: not item.is_open):
                for ticket in named[name(item.title, item.source)]:
                    is_free = not item.key and ticket["key"] not in taken
                    if is_free and fits(item, ticket) and has_text(item, ticket) >= must_have_text:
                        item.key = ticket["key"]
                        taken.add(ticket["key"])

    pair(lambda _, source: _identity(source), lambda *_: True)
    pair(lambda title, _: title, has_moved)
    pair(lambda title, _: title, is_namesake)


def _in_edited_sections(items: list[_Item], tickets: list[Resource]) -> set[str]:
    """Tickets whose neighbours are mostly still listed: their list was edited, not replaced."""
    listed = {item.title for item in items}
    sections = defaultdict(list)
    for ticket in tickets:
        if ticket["source"].startswith(_CHECKLIST):
            # People delete what is finished, which says nothing about what is open.
            file, headings, _ = _place(ticket["source"])
            sections[file, headings, ticket["state"] in states.OPEN].append(ticket)
    return {
        ticket["key"]
        for section in sections.values()
        if sum(each["title"] in listed for each in section) > len(section) / 2
        for ticket in section
    }


def _own_text(body: str, source: str) -> str:
    return body.strip().removesuffix(source).strip()


def _is_issue(source: str) -> bool:
    return not source.startswith(_CHECKLIST)


def _identity(source: str) -> str:
    """A copy of a checklist under another name is the same list."""
    return source.lower() if _is_issue(source) else source.rpartition("#")[2]


def _place(source: str) -> tuple[str, str, str]:
    file, _, digests = source.rpartition("#")
    headings, _, titles = digests.partition("-")
    return file, headings, titles


def _items_in(text: str, file_name: str) -> list[_Item]:
    """All are checked before the first is filed."""
    is_json = re.match(r"\s*\[\s*[{\]]", text)
    found = _from_issues(text) if is_json else _from_checklist(text, file_name)
    items = _without_repeats(found)
    still_open = [item for item in items if item.is_open]
    if not still_open:
        raise BakerError(
            "there is nothing open in it", "Write one line `- [ ] Title` for each ticket."
        )
    if len(still_open) > ITEM_LIMIT:
        raise BakerError(f"it has more than {ITEM_LIMIT:,} items", "Split it.")
    for item in items:
        if len(title := item.title) > _TITLE_LIMIT:
            item.title, item.body = title[: _TITLE_LIMIT - 1] + "…", f"{title}\n\n{item.body}"
    for item in still_open:
        is_long = len(item.body) > _BODY_LIMIT or len(item.source) > _SOURCE_LIMIT
        if not item.title or is_long or re.search("[\0\ud800-\udfff]", item.title + item.body):
            raise BakerError(
                f"the item '{item.title[:40]}' is empty, too long or not text", "Correct it."
            )
    return items


def _without_repeats(items: list[_Item]) -> list[_Item]:
    firsts: dict[tuple[str, str, str, bool], _Item] = {}
    kept: dict[_Item, _Item] = {}
    for item in items:
        item.ancestors = tuple(kept[above] for above in item.ancestors)
        is_addressed = item.source and _is_issue(item.source)
        words = ("", "") if is_addressed else (item.title, item.body)
        kept[item] = firsts.setdefault((_identity(item.source), *words, item.is_open), item)
    return list(firsts.values())


def _from_checklist(text: str, file_name: str) -> list[_Item]:
    """Indented text is an item's body, and an indented item is its child."""
    boxes = {box.start(): box for box in matches_outside_code(_ITEM, text)}
    ends = dict(zip(boxes, [*list(boxes)[1:], len(text)], strict=False))
    lines = {line.start(): line for line in matches_outside_code(_CAPTION, text)} | boxes
    items: list[_Item] = []
    headings: dict[int, str] = {}
    above: dict[int, _Item] = {}
    for start, line in sorted(lines.items()):
        if start not in boxes:
            level = len(line[1] or "") or _BELOW_HEADINGS
            headings = {each: words for each, words in headings.items() if each < level}
            headings[level] = " ".join(line[2].split()).rstrip(" #*_:")
            continue
        depth, title = len(line[1].expandtabs(4)), " ".join(line[3].split())
        above = {each: item for each, item in above.items() if each < depth}
        body = dedent(re.split(r"\n(?=\S)", text[line.end() : ends[start]], maxsplit=1)[0]).strip()
        item = _Item(title, body, is_open=not line[2].strip())
        item.headings, item.ancestors = tuple(headings.values()), tuple(above.values())
        titles = _digest(*(each.title for each in item.ancestors), title)
        item.source = (
            f"{_CHECKLIST}{ascii(file_name)[1:-1][:200]}#{_digest(*item.headings)}-{titles}"
        )
        items.append(item)
        above[depth] = item
    return items


def _digest(*lines: str) -> str:
    return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:12]


def _from_issues(text: str) -> list[_Item]:
    try:
        issues = [
            issue for issue in json.loads(text) if str(issue.get("state")).lower() != "closed"
        ]
        return [
            _Item(
                title=" ".join(issue["title"].split()),
                body="\n\n".join(filter(None, [to_lf(issue.get("body") or ""), issue.get("url")])),
                source=(issue.get("url") or "").strip(),
                labels=[
                    name for label in issue.get("labels", ()) if (name := _plain(label["name"]))
                ][:50],
            )
            for issue in issues
        ]
    except json.JSONDecodeError as error:
        raise BakerError(
            f"invalid JSON: {error.msg}", "Fix the syntax there.", line=error.lineno
        ) from None
    except (AttributeError, KeyError, RecursionError, TypeError):
        raise BakerError(
            "this is no list of issues", "Use `gh issue list --json title,body,labels,url`."
        ) from None


def _plain(label: str) -> str:
    return re.sub(r"^\W+|[^\w .:@+/-]", "", label).strip()[:60]
