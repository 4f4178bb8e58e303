"""Write a note, and re-date one."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from baker.errors import BakerError, UsageError, in_file
from baker.formats.text import MEGABYTE, SIZE_LIMIT, Text, to_lf
from baker.memory import frontmatter, index
from baker.memory.names import fold, slug_of, stem_of
from baker.memory.note import Note, read_note
from baker.memory.vault import Vault
from baker.redact import labels_by_fingerprint


class Edit(NamedTuple):
    vault: Vault
    path: str
    # None deletes the file.
    content: bytes | None
    detail: str = ""


class NewNote(NamedTuple):
    title: str
    body: str
    kind: str
    tags: Sequence[str]
    source: str
    confidence: str
    summary: str


def add_note(vault: Vault, new: NewNote, *, overrule: bool) -> tuple[Note, list[Edit]]:
    _check(new)
    title, today = " ".join(new.title.split()).removeprefix("# "), date.today().isoformat()
    if not (slug := slug_of(title)):
        raise UsageError("the title has no letters or digits", "State the claim as a sentence.")
    refuse_namesake(vault, slug)
    fields = {
        "type": new.kind,
        "scope": vault.scope,
        "tags": f"[{', '.join(map(frontmatter.scalar, new.tags))}]",
        "as_of": today,
        "last_verified": today,
        "source": frontmatter.scalar(" ".join(new.source.split())),
        "confidence": new.confidence,
    }
    body = to_lf(new.body).strip("\n").removeprefix(f"# {title}\n").strip("\n").rstrip()
    text = frontmatter.with_fields(f"\n# {title}\n\n{body}".rstrip() + "\n", fields)
    note = Note(f"{vault.folder_for(new.kind)}/{slug}.md", text)
    note = screen_for_secrets(note, new.summary, new.source, *new.tags, overrule=overrule)
    return note, [
        Edit(vault, note.path, note.text.encode()),
        list_in_index(vault, note, new.summary),
    ]


def verify_note(vault: Vault, path: str) -> tuple[Note, Edit]:
    note, bom = read_note(vault, path), vault.read(path).bom
    with in_file(vault.label(path)):
        text = frontmatter.with_fields(note.text, {"last_verified": date.today().isoformat()})
    return Note(path, text), Edit(vault, path, Text(text, bom).encode(), "verified today")


def list_in_index(vault: Vault, note: Note, summary: str = "") -> Edit:
    text, bom = vault.read(vault.index)
    text = index.with_lines(text, note.kind, index.line_for(note, summary))
    return Edit(vault, vault.index, Text(text, bom).encode(), "add its line")


def refuse_namesake(vault: Vault, slug: str) -> None:
    for path in vault.notes:
        if fold(stem_of(path)) == fold(slug):
            remedy = "Edit that note, or `baker memory verify` it if it still holds."
            raise BakerError("a note of this name exists", remedy, path=vault.label(path))


def screen_for_secrets(note: Note, summary: str, *as_typed: str, overrule: bool) -> Note:
    """Refuse what looks like a secret, or record in the note that a person overruled it."""
    texts = [note.text, index.line_for(note, summary), *as_typed]
    labels = labels_by_fingerprint(texts, note.overruled)
    if not labels:
        return note
    if not overrule:
        cause = f"the note holds a secret ({', '.join(dict.fromkeys(labels.values()))})"
        remedy = (
            "Name the variable or the file that holds it instead. "
            "If it is no secret, add --not-secret. Nothing was written."
        )
        raise BakerError(cause, remedy)
    fingerprints = frontmatter.scalar(" ".join([*note.overruled, *labels]))
    return Note(note.path, frontmatter.with_fields(note.text, {"not_secret": fingerprints}))


def _check(new: NewNote) -> None:
    whole = "".join([new.title, new.body, new.source, new.summary, *new.tags])
    if len(whole.encode(errors="replace")) > SIZE_LIMIT - 1000:
        cause = f"the note is over the limit of {SIZE_LIMIT // MEGABYTE} MB"
        raise BakerError(cause, "Keep a note under 200 words.")
    if any((c < " " and c not in "\t\r\n") or "\ud800" <= c <= "\udfff" for c in set(whole)):
        raise BakerError("the note holds control characters, or is not UTF-8", "Give plain text.")
