"""Open the file that holds a unit, as the kind of document that the unit needs."""

from typing import Protocol

from baker.changes.draft import Draft
from baker.sync.lock.lock import FileRecord
from baker.sync.reconcile.block_file import BlockFile
from baker.sync.reconcile.entry_file import EntryFile
from baker.sync.reconcile.whole_file import WholeFile
from baker.sync.units import ENTRY_KINDS, Address, Kind, Unit


class Document(Protocol):
    record: FileRecord
    # Things worth telling the user about how the edits were made.
    notes: list[str]

    def read(self, address: Address) -> str | None:
        """The unit's comparable text as it stands."""

    def line_of(self, address: Address) -> int | None: ...

    def put(self, units: list[Unit]) -> None: ...

    def remove(self, addresses: list[Address]) -> None: ...

    def release(self, address: Address) -> None:
        """Leave the unit's text to the user."""

    def content(self) -> bytes | None:
        """The file after the edits, or None when it should not exist."""


def family_of(kind: Kind) -> Kind:
    """Entries of every kind share a document."""
    return Kind.SETTING if kind in ENTRY_KINDS else kind


def open_document(
    draft: Draft, family: Kind, record: FileRecord, starting_text: bytes | None = None
) -> Document:
    # A seed is the user's from the start. Only whether it exists matters.
    is_there = family is Kind.SEED and draft.target(record.path).exists()
    return document_of(b"" if is_there else draft.read(record.path), family, record, starting_text)


def document_of(
    content: bytes | None, family: Kind, record: FileRecord, starting_text: bytes | None = None
) -> Document:
    """`starting_text` is what a missing file with blocks or entries starts from."""
    if family is Kind.BLOCK:
        return BlockFile(record, content, starting_text)
    if family is Kind.SETTING:
        return EntryFile(record, content, starting_text)
    return WholeFile(record, content, family)
