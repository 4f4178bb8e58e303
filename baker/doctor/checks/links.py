"""Notes among each other: the index, links and duplicates."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator

from baker.cache import cached
from baker.doctor import rules
from baker.doctor.finding import Finding, Rule
from baker.doctor.subject import Subject
from baker.formats.text import line_at
from baker.memory import index
from baker.memory.frontmatter import date_in
from baker.memory.graph import Graph
from baker.memory.links import BLOCK_ID, Link, anchor_key
from baker.memory.names import fold, stem_of
from baker.memory.note import Note

SECTION_LIMIT = 30
_MERGE = "Keep what each says in one note, and `baker memory remove` the other."


def check(subject: Subject) -> Iterator[Finding]:
    if not (memory := subject.memory):
        return
    label = memory.vault.label
    for note in memory.notes.values():
        yield from _check_links(subject, memory, note, rules.LINK_BROKEN)
    if memory.index:
        yield from _check_links(subject, memory, memory.index, rules.INDEX_DEAD_LINE)
        yield from _check_sections(label(memory.index.path), memory.index)
    for path in orphans(memory):
        message = f"{memory.vault.index} does not list this note, so no agent will open it"
        yield rules.NOTE_ORPHAN.at(label(path), None, message, "Run `baker doctor --fix`.")
    for note, first in _repeats(memory, _slug_key):
        message = f"{label(first.path)} has the same name, so a [[link]] could mean either"
        yield rules.NOTE_DUPLICATE_SLUG.at(label(note.path), None, message, "Merge or rename them.")
    for note, first in _repeats(memory, _title_key):
        message = f"{label(first.path)} has the same title"
        line = line_at(note.text, note.titles[0].start)
        yield rules.NOTE_DUPLICATE_TITLE.at(label(note.path), line, message, _MERGE)
    yield from _check_likeness(memory)


def _check_likeness(memory: Graph) -> Iterator[Finding]:
    notes, label = memory.notes, memory.vault.label

    def pairs() -> list[tuple[str, str]]:
        from baker.memory.likeness import near_duplicates

        return [(note.path, first.path) for note, first in near_duplicates(list(notes.values()))]

    texts = (f"{path}\0{note.text}".encode(errors="replace") for path, note in notes.items())
    for path, first in cached("likeness", texts, pairs) if len(notes) > 1 else ():
        note, other = notes[path], notes[first]
        # The same name or title is a finding of its own.
        if _title_key(note) != _title_key(other) and _slug_key(note) != _slug_key(other):
            line = line_at(note.text, note.titles[0].start)
            message = f"{label(first)} seems to say the same"
            yield rules.NOTE_NEAR_DUPLICATE.at(label(path), line, message, f"Read both. {_MERGE}")


def orphans(memory: Graph) -> list[str]:
    """An index that cannot be read is one finding, not one for every note."""
    if not memory.index and memory.vault.index in memory.vault.pages:
        return []
    return [path for path in memory.notes if path not in memory.listed]


def leads_nowhere(subject: Subject, memory: Graph, page: Note, link: Link) -> bool:
    # Obsidian's users write a date as a link to that day's note, which need not exist.
    if memory.target(page, link) or (link.start < page.body_start and date_in(link.target)):
        return False
    # A link may also lead to a file of the repository, or to one that a clone lacks.
    name = link.target.lstrip("/")
    if link.is_wiki:
        file = name if "." in name[-6:] else f"{name}.md"
        return fold(file) != "hot.md" and not subject.worktree.has_path_ending(file)
    folder = posixpath.dirname(memory.vault.label(page.path))
    places = [posixpath.normpath(posixpath.join(base, name)) for base in (folder, "")]
    inside = [place for place in places if not place.startswith("..") and "\0" not in place]
    exists = any(os.path.exists(subject.root / place) for place in inside)
    return not (exists or subject.worktree.ignored(inside[:1]))


def _check_links(subject: Subject, memory: Graph, page: Note, rule: Rule) -> Iterator[Finding]:
    for link in page.links:
        if leads_nowhere(subject, memory, page, link):
            message, fix = f"the link to '{link.target}' leads nowhere", "Correct or remove it."
            if moved := memory.resolver.namesake(link):
                fix = f"That file is now {memory.vault.label(moved)}."
            if rule is rules.INDEX_DEAD_LINE:
                fix = "Run `baker doctor --fix`."
        elif link.anchor and not _has_anchor(
            memory.pages.get(memory.target(page, link) or ""), link
        ):
            message = (
                f"'{link.target or stem_of(page.path)}' has no heading or block '{link.anchor}'"
            )
            fix = "Correct what follows the #."
        else:
            continue
        yield rule.at(memory.vault.label(page.path), line_at(page.text, link.start), message, fix)


def _has_anchor(page: Note | None, link: Link) -> bool:
    if not page:
        return True
    names = re.findall(BLOCK_ID, page.text) if link.anchor.startswith("^") else []
    return anchor_key(link.anchor) in map(anchor_key, [*names, *(h.text for h in page.headings)])


def _check_sections(label: str, page: Note) -> Iterator[Finding]:
    for heading, end in index.sections(page):
        count = len(re.findall(r"\n[^\S\n]*\S", page.prose[heading.end : end]))
        if count > SECTION_LIMIT:
            message = (
                f"the section '{heading.text}' has {count:,} lines, and every session reads it"
            )
            fix = f"Move a topic into a hub note to get under {SECTION_LIMIT}: use `consolidate`."
            yield rules.INDEX_TOO_LONG.at(label, line_at(page.text, heading.start), message, fix)


def _repeats(memory: Graph, key_of: Callable[[Note], str]) -> Iterator[tuple[Note, Note]]:
    firsts: dict[str, Note] = {}
    for note in memory.notes.values():
        if (key := key_of(note)) and (first := firsts.setdefault(key, note)) is not note:
            yield note, first


def _slug_key(note: Note) -> str:
    return fold(stem_of(note.path))


def _title_key(note: Note) -> str:
    """Signs can matter, as in C and C++; case, spacing and a full stop do not."""
    is_claim = note.titles and not note.is_hub
    return (
        " ".join(re.sub(r"[`*_,-]", " ", fold(note.title)).split()).rstrip(".!") if is_claim else ""
    )
