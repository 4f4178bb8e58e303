"""One Markdown page of a memory."""

import re
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from baker.errors import BakerError
from baker.formats import markdown
from baker.formats.text import line_end
from baker.memory import frontmatter
from baker.memory.links import Link, find_links
from baker.memory.names import fold, stem_of
from baker.memory.vault import FOLDERS, Vault

STALE_DAYS = 90
CONFIDENCES = ("high", "medium", "low")
# Starting with a plain character lets `re` skip ahead, which is several times quicker.
_HEADING = re.compile(r"\n {0,3}(#{1,6})[ \t\xa0].*")
_UNDERLINED_TITLE = r"\n()\S.*(?=\n=+[ \t\r]*(?:\n|\Z))"
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class Note:
    def __init__(self, path: str, text: str, *, has_fields: bool = True) -> None:
        self.path = path
        self.text = text
        self.fields, self.body_start = frontmatter.parse(text) if has_fields else (None, 0)

    @cached_property
    def prose(self) -> str:
        """The text with code and comments blanked out, so that every offset still holds."""
        return markdown.blank_code(self.text)

    @cached_property
    def headings(self) -> list[Heading]:
        prose, found = f"\n{self.prose}", []
        patterns = [_HEADING, re.compile(_UNDERLINED_TITLE)] if "\n=" in prose else [_HEADING]
        for match in (m for pattern in patterns for m in pattern.finditer(prose, self.body_start)):
            words = self.text[match.end(1) - 1 : match.end() - 1].strip()
            words = words.rstrip("#").strip() if words.rstrip("#")[-1:] == " " else words
            end = match.end() - 1 if match[1] else line_end(self.text, match.end())
            found.append(Heading(len(match[1] or "#"), words, match.start(), end))
        return sorted(found, key=lambda heading: heading.start)

    @cached_property
    def titles(self) -> list[Heading]:
        return [heading for heading in self.headings if heading.level == 1]

    @cached_property
    def links(self) -> list[Link]:
        return find_links(self.text, self.prose)

    @property
    def title(self) -> str:
        return self.titles[0].text if self.titles else self.value("title") or stem_of(self.path)

    @property
    def body(self) -> str:
        """What follows the frontmatter, without the title."""
        start, end = self.titles[0][2:] if self.titles else (self.body_start,) * 2
        return (self.text[self.body_start : start] + self.text[end:]).strip()

    @property
    def is_hub(self) -> bool:
        return stem_of(self.path).startswith("_")

    @property
    def folder_kind(self) -> str:
        return _KINDS.get(self.path.partition("/")[0].lower(), "")

    @property
    def kind(self) -> str:
        return kind_named(self.value("type")) or self.folder_kind or "knowledge"

    @property
    def tags(self) -> list[str]:
        return split_tags(self.values("tags") + self.values("tag"))

    @property
    def aliases(self) -> list[str]:
        return self.values("aliases") + self.values("alias")

    @property
    def overruled(self) -> tuple[str, ...]:
        """Fingerprints of values that only look like secrets."""
        return tuple(self.value("not_secret").replace(",", " ").split())

    def values(self, key: str) -> list[str]:
        return frontmatter.texts_in((self.fields or {}).get(key))

    def value(self, key: str) -> str:
        return ", ".join(self.values(key))

    def date(self, key: str) -> date | None:
        return frontmatter.date_in(self.value(key))

    @property
    def age(self) -> int | None:
        """Days since it was last known to be true."""
        known = self.date("last_verified") or self.date("as_of")
        return (date.today() - known).days if known else None

    @property
    def is_stale(self) -> bool:
        return self.age is None or self.age > STALE_DAYS


def kind_named(word: str) -> str | None:
    word = word.strip().lower()
    return word if word in FOLDERS else _KINDS.get(word)


def split_tags(texts: list[str]) -> list[str]:
    words = fold(" ".join(texts)).replace(",", " ").split()
    return list(dict.fromkeys(filter(None, (word.lstrip("#") for word in words))))


def read_note(vault: Vault, path: str) -> Note:
    text = vault.read(path).body
    try:
        return Note(path, text)
    except BakerError as error:
        error.path = vault.label(path)
        raise


def note_as_it_is(path: str, text: str) -> Note:
    """A fault in its frontmatter is no reason to hide a note."""
    try:
        return Note(path, text)
    except BakerError:
        return Note(path, text, has_fields=False)


def read_notes(vault: Vault) -> dict[str, Note]:
    """A note that cannot be read joins the vault's problems."""
    notes = {}
    for path in vault.notes:
        try:
            notes[path] = read_note(vault, path)
        except BakerError as error:
            vault.problems.append(error)
    return notes


def read_page(vault: Vault, path: str) -> Note:
    """For the index and the log, whose frontmatter means nothing to baker."""
    return Note(path, vault.read(path).body, has_fields=False)


def describe(vault: Vault, note: Note) -> dict[str, Any]:
    from baker.redact import redact

    dates = {key: note.date(key) for key in ("as_of", "last_verified")}
    return {
        "slug": stem_of(note.path),
        "path": vault.label(note.path),
        "scope": vault.scope,
        "title": redact(note.title, note.overruled),
        "type": note.kind,
        "tags": note.tags,
        **{key: day and day.isoformat() for key, day in dates.items()},
        "source": redact(note.value("source"), note.overruled) or None,
        "confidence": note.value("confidence").lower() or None,
        "stale": note.is_stale,
    }
