"""One HTML page that shows a memory and asks the network for nothing."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from baker.memory import index
from baker.memory.graph import Graph
from baker.memory.links import BLOCK_ID, Link, anchor_key
from baker.memory.note import STALE_DAYS, Note, describe
from baker.memory.recall import self_description
from baker.memory.vault import Vault
from baker.redact import redact

MARK = '<meta name="generator" content="baker memory view">'
_PARTS = Path(__file__).with_name("viewer")


def build_page(name: str, vaults: Sequence[Vault]) -> str:
    # With `html` off, a note's tags are shown as text. Images would be fetched.
    renderer = MarkdownIt("js-default").disable("image")
    graphs = [Graph(vault) for vault in vaults]
    notes = [_entry(graph, note, renderer) for graph in graphs for note in graph.notes.values()]
    data = json.dumps({"name": name, "staleDays": STALE_DAYS, "notes": notes})
    script = "".join((_PARTS / file).read_text("utf-8") for file in ("graph.js", "notes.js"))
    parts = {
        "mark": MARK,
        "style": (_PARTS / "page.css").read_text("utf-8"),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": data.replace("<", "\\u003c"),
    }
    frame = (_PARTS / "page.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], frame)


def _entry(graph: Graph, note: Note, renderer: MarkdownIt) -> dict[str, Any]:
    changes, linked = [], []
    for link in note.links:
        other = graph.notes.get(graph.target(note, link) or "")
        shown = re.sub(r"([\\\[\]|])", r"\\\1", _words_for(link, other))
        if other:
            linked.append(graph.vault.label(other.path))
            anchor = f"#{quote(anchor_key(link.anchor))}" if link.anchor else ""
            shown = f"[{shown}](#{index.address_of(linked[-1])}{anchor})"
        # An ^id may follow an embed directly, and must not become part of its text.
        gap = " " if note.text[link.end : link.end + 1] == "^" else ""
        changes.append((max(link.start, note.body_start), link.end, shown + gap))
    text = index.splice(note.text, (change for change in changes if change[0] < change[1]))
    body = Note(note.path, text[note.body_start :], has_fields=False).body
    tokens = renderer.parse(redact(body, note.overruled))
    _mark_anchors(tokens)
    # The secrets are taken out first, since a field's name is what shows its value to be one.
    head = redact(note.text[: note.body_start], note.overruled)
    return describe(graph.vault, note) | {
        "html": renderer.renderer.render(tokens, renderer.options, {}),
        "links": sorted(set(linked)),
        "about": " ".join(self_description(note.path, head)),
    }


def _words_for(link: Link, other: Note | None) -> str:
    if link.text or not other:
        return link.text or link.target
    heading = "" if link.anchor.startswith("^") else link.anchor
    return " \u203a ".join(filter(None, [link.target and other.title, heading])) or other.title


def _mark_anchors(tokens: list[Token]) -> None:
    """Name each heading, and each block that ends in an ^id, as a link's address does."""
    for position, token in enumerate(tokens):
        if not token.children:
            continue
        # A paragraph in a tight list has no element of its own.
        holder = tokens[position - 1 - tokens[position - 1].hidden]
        last = token.children[-1]
        if holder.type == "heading_open":
            holder.attrs["data-anchor"] = anchor_key("".join(c.content for c in token.children))
        elif last.type == "text" and (found := re.search(rf"{BLOCK_ID}$", last.content)):
            last.content = last.content[: found.start()].rstrip()
            if len(token.children) == 1 and not last.content:
                # On a line of its own, it names the table or the list above it.
                above = (t for t in reversed(tokens[: position - 1]) if t.nesting >= 0)
                holder = next((t for t in above if t.level == holder.level), holder)
            holder.attrs["data-anchor"] = anchor_key(found[0])
