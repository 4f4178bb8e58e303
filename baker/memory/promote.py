"""Move a note from a project to the global memory, leaving no link broken on either side."""

from baker.errors import in_file
from baker.formats.text import Text, read_bytes
from baker.memory import frontmatter, index
from baker.memory.edits import Edit, list_in_index, refuse_namesake, screen_for_secrets
from baker.memory.graph import Graph
from baker.memory.names import stem_of
from baker.memory.note import Note, read_note
from baker.memory.remove import as_text, remove_notes
from baker.memory.vault import GLOBAL, Vault


def promote_note(
    project: Vault, personal: Vault, path: str, *, overrule: bool
) -> tuple[Note, list[Edit]]:
    note, graph = read_note(project, path), Graph(project)
    summary = _summary(graph, path)
    with in_file(project.label(path)):
        refuse_namesake(personal, stem_of(path))
        text, attachments = _for_the_global_memory(note, graph, Graph(personal))
        text = frontmatter.with_fields(text, {"scope": GLOBAL})
        moved = Note(f"{personal.folder_for(note.kind)}/{path.rpartition('/')[2]}", text)
        moved = screen_for_secrets(moved, summary, overrule=overrule)
    return moved, [
        Edit(personal, moved.path, Text(moved.text, project.read(path).bom).encode()),
        *attachments,
        list_in_index(personal, moved, summary),
        *remove_notes(graph, [path])[1],
    ]


def _for_the_global_memory(note: Note, graph: Graph, personal: Graph) -> tuple[str, list[Edit]]:
    """Attachments go along. A link to a note that stays behind becomes that note's title."""
    changes, attachments = [], []
    for link in note.links:
        target = graph.target(note, link)
        if target == note.path or (link.is_wiki and personal.target(note, link)):
            continue
        if target and target not in graph.pages:
            copy = f"attachments/{stem_of(note.path)}/{target.rpartition('/')[2]}"
            with in_file(graph.vault.label(target)):
                content = read_bytes(graph.vault.folder / target)
            attachments.append(Edit(personal.vault, copy, content))
            embed = "!" if note.text[link.start] == "!" else ""
            new = f"{embed}[{link.text}](../{index.address_of(copy)})"
        else:
            new = as_text(link, graph.pages.get(target or ""))
        changes.append((link.start, link.end, new))
    return index.splice(note.text, changes), attachments


def _summary(graph: Graph, path: str) -> str:
    if page := graph.index:
        for link in index.entries(page):
            if graph.target(page, link) == path:
                rest = page.text[link.end : index.whole_line(page.text, link)[1]]
                return "" if "[" in rest else rest.strip("\r\n\t :-\u2013\u2014")
    return ""
