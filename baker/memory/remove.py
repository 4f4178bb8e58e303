"""Take notes out of a memory, leaving no link to them broken."""

from collections.abc import Mapping
from contextlib import suppress

from baker.errors import BakerError
from baker.formats.text import Text
from baker.memory import index
from baker.memory.edits import Edit
from baker.memory.graph import Graph
from baker.memory.links import Link
from baker.memory.note import Note


def remove_notes(graph: Graph, paths: list[str]) -> tuple[list[Note], list[Edit]]:
    """A note that cannot be read can still be removed."""
    vault = graph.vault
    for path in paths:
        if (vault.folder / path).is_symlink():
            remedy = "Delete the link yourself, then run `baker doctor --fix`."
            raise BakerError("this note is a link to another file", remedy, path=vault.label(path))
        with suppress(BakerError):
            vault.read(path)
    gone = {path: graph.notes.get(path) or Note(path, "") for path in paths}
    staying = (page for path, page in graph.pages.items() if path not in gone)
    unlinked = filter(None, (_without_links(page, gone, graph) for page in staying))
    return list(gone.values()), [*unlinked, *(Edit(vault, path, None) for path in gone)]


def as_text(link: Link, note: Note | None) -> str:
    return link.text or (f"\u201c{note.title}\u201d" if note else link.target)


def _without_links(page: Note, gone: Mapping[str, Note], graph: Graph) -> Edit | None:
    """A line that lists the note goes. Any other link to it becomes plain text."""
    targets = {link: graph.target(page, link) or "" for link in page.links}
    links = [link for link in page.links if targets[link] in gone]
    if not links:
        return None
    entries = set(index.entries(page)) if page is graph.index or page.is_hub else set()
    lines = [index.whole_line(page.text, link) for link in links if link in entries]
    # A line that also lists another note has to stay.
    others = [link.start for link in page.links if targets[link] not in gone]
    changes = [(a, b, "") for a, b in lines if not any(a <= start < b for start in others)]
    changes += [(link.start, link.end, as_text(link, gone[targets[link]])) for link in links]
    text = Text(index.splice(page.text, changes), graph.vault.read(page.path).bom)
    return Edit(graph.vault, page.path, text.encode(), "drop the link")
