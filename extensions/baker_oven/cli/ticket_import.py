"""File tickets from a Markdown checklist, or from what `gh issue list --json` prints."""

import json
import re
from argparse import Namespace
from textwrap import dedent
from typing import Any

from baker.api import BakerError, in_file, print_json, say
from baker.api.text import matches_outside_code, read_standard_input, read_text, to_lf
from baker_oven.client.api import Api
from baker_oven.client.projects import project_key

ITEM_LIMIT = 1000
_TITLE_LIMIT, _BODY_LIMIT = 200, 100_000
_ITEM = re.compile(r"^([ \t]*)(?:[-*+]|\d+[.)])\s+\[([ xX\xa0]?)\][ \t\xa0]+(\S.*)", re.MULTILINE)
Draft = dict[str, Any]


def import_tickets(arguments: Namespace) -> None:
    """A title that the project already has is skipped, so an import can be run again."""
    text = read_standard_input() if arguments.file == "-" else read_text(arguments.file)
    with in_file(arguments.file):
        drafts = _drafts_in(text)
    api = Api.connect()
    project = project_key(api, arguments.project, may_create=not arguments.dry_run)
    keys = {t["title"]: t["key"] for t in api.find("tickets", project=project)} if project else {}
    filed, skipped = [], []
    for draft in drafts:
        title, parent = draft["title"], keys.get(draft.pop("parent", None))
        if title in keys:
            skipped.append({"key": keys[title], "title": title})
            continue
        fields = {"project": project, **draft, **({"parent": parent} if parent else {})}
        keys[title] = "" if arguments.dry_run else api.create("tickets", **fields)["key"]
        filed.append({"key": keys[title] or None, "title": title})
        if not arguments.json:
            say(f"{keys[title] or 'would file'}  {title}")
    if arguments.json:
        print_json({"tickets": filed, "skipped": skipped})
    else:
        say(f"{len(filed)} new, and {len(skipped)} that the project already had.")


def _drafts_in(text: str) -> list[Draft]:
    """All are checked before the first is filed."""
    drafts = _from_issues(text) if re.match(r"\s*\[\s*[{\]]", text) else _from_checklist(text)
    if not drafts:
        raise BakerError(
            "there is nothing open in it", "Write one line `- [ ] Title` for each ticket."
        )
    if len(drafts) > ITEM_LIMIT:
        raise BakerError(f"it has more than {ITEM_LIMIT:,} items", "Split it.")
    for draft in drafts:
        title = draft["title"] = " ".join(draft["title"].split())
        if len(title) > _TITLE_LIMIT:
            draft |= {
                "title": title[: _TITLE_LIMIT - 1] + "…",
                "body": f"{title}\n\n{draft['body']}",
            }
        if not title or len(draft["body"]) > _BODY_LIMIT or "\0" in title + draft["body"]:
            raise BakerError(
                f"the item '{title[:40]}' is empty, too long or not text", "Correct it."
            )
    return drafts


def _from_checklist(text: str) -> list[Draft]:
    """Indented text is an item's body, and an indented item is its child."""
    items = matches_outside_code(_ITEM, text)
    drafts: list[Draft] = []
    above: list[tuple[int, str]] = []
    for item, end in zip(items, [*(item.start() for item in items[1:]), len(text)], strict=False):
        depth, title = len(item[1].expandtabs(4)), " ".join(item[3].split())
        above = [entry for entry in above if entry[0] < depth]
        body = dedent(re.split(r"\n(?=\S)", text[item.end() : end], maxsplit=1)[0]).strip()
        if not item[2].strip():
            drafts.append({"title": title, "body": body, "parent": above[-1][1] if above else None})
        above.append((depth, title))
    return drafts


def _from_issues(text: str) -> list[Draft]:
    try:
        issues = [
            issue for issue in json.loads(text) if str(issue.get("state")).lower() != "closed"
        ]
        return [
            {
                "title": issue["title"].strip(),
                "body": "\n\n".join(
                    filter(None, [to_lf(issue.get("body") or ""), issue.get("url")])
                ),
                "labels": [
                    name for label in issue.get("labels", ()) if (name := _plain(label["name"]))
                ][:50],
            }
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
