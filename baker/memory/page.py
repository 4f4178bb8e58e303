"""One HTML page that shows a memory and asks the network for nothing."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from baker.memory import index
from baker.memory.graph import Graph
from baker.memory.note import STALE_DAYS, Note, describe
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
        shown = link.text or (other.title if other else link.target)
        shown = re.sub(r"([\\\[\]])", r"\\\1", shown)
        if other:
            linked.append(graph.vault.label(other.path))
            shown = f"[{shown}](#{index.address_of(linked[-1])})"
        changes.append((max(link.start, note.body_start), link.end, shown))
    text = index.splice(note.text, (change for change in changes if change[0] < change[1]))
    body = Note(note.path, text[note.body_start :], has_fields=False).body
    html = renderer.render(redact(body, note.overruled))
    return describe(graph.vault, note) | {"html": html, "links": sorted(set(linked))}
