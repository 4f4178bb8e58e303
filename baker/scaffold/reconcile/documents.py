"""Open the file that holds a unit, as the kind of document that the unit needs."""

from typing import Protocol

from baker.scaffold.draft import Draft
from baker.scaffold.lock import Host
from baker.scaffold.reconcile.block_file import BlockFile
from baker.scaffold.reconcile.entry_file import EntryFile
from baker.scaffold.reconcile.whole_file import WholeFile
from baker.scaffold.units import ENTRY_KINDS, Address, Kind, Unit


class Document(Protocol):
    host: Host
    # Things worth telling the user about how the edits were made.
    notes: list[str]

    def read(self, address: Address) -> str | None:
        """The unit's comparable text as it stands."""

    def line_of(self, address: Address) -> int | None: ...

    def put(self, units: list[Unit]) -> None: ...

    def remove(self, address: Address) -> None: ...

    def release(self, address: Address) -> None:
        """Leave the unit's text to the user."""

    def content(self) -> bytes | None:
        """The file after the edits, or None when it should not exist."""


def family_of(kind: Kind) -> Kind:
    """Entries of every kind share a document."""
    return Kind.SETTING if kind in ENTRY_KINDS else kind


def open_document(draft: Draft, family: Kind, host: Host, rendered: bytes | None) -> Document:
    if family is Kind.BLOCK:
        return BlockFile(host, draft.read(host.path), rendered)
    if family is Kind.SETTING:
        return EntryFile(host, draft.read(host.path), rendered)
    return WholeFile(host, draft, family)
