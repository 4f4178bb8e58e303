"""A whole memory in hand: its notes, its index, and where their links lead."""

from contextlib import suppress
from functools import cached_property

from baker.errors import BakerError
from baker.memory.links import Link, Resolver
from baker.memory.note import Note, read_notes, read_page
from baker.memory.vault import Vault


class Graph:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.notes = read_notes(vault)
        # The index, the log and hot.md.
        self.other_pages: dict[str, Note] = {}
        for path in sorted(set(vault.pages) - set(vault.notes)):
            try:
                self.other_pages[path] = read_page(vault, path)
            except BakerError as error:
                vault.problems.append(error)
        self.pages = self.other_pages | self.notes
        self.index = self.other_pages.get(vault.index)
        aliases = {path: note.aliases for path, note in self.notes.items()}
        self.resolver = Resolver(vault.files, aliases)

    def target(self, page: Note, link: Link) -> str | None:
        return self.resolver.resolve(page.path, link)

    @cached_property
    def listed(self) -> set[str]:
        """What the index leads to, directly or through hub notes."""
        reached: set[str] = set()
        pending = [self.index] if self.index else []
        while pending:
            page = pending.pop()
            for path in {self.target(page, link) for link in page.links}:
                if path and path not in reached:
                    reached.add(path)
                    pending += self._hub_at(path)
        return reached

    def _hub_at(self, path: str) -> list[Note]:
        if not path.rpartition("/")[2].startswith("_"):
            return []
        # A fault in a hub's frontmatter must not make orphans of all its notes.
        with suppress(BakerError):
            return [self.notes.get(path) or read_page(self.vault, path)]
        return []
