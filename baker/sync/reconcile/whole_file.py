"""A file that is one unit: a skill, a recipe's file, a derived file or a seed."""

from baker.formats.text import Text, decode, newline_of, with_newline
from baker.sync.lock.lock import FileRecord
from baker.sync.units import Address, Kind, Unit, digest, is_digest, text_or_digest


class WholeFile:
    def __init__(self, record: FileRecord, content: bytes | None, kind: Kind) -> None:
        self.record = record
        self.notes: list[str] = []
        self._kind = kind
        self._content = content

    def read(self, address: Address) -> str | None:
        if self._content is None:
            return None
        return (text_or_digest if self._kind is Kind.FILE else digest)(self._content)

    def line_of(self, address: Address) -> int | None:
        return None

    def put(self, units: list[Unit]) -> None:
        (unit,) = units
        old = self._content
        if old and not is_digest(unit.text) and not is_digest(text_or_digest(old)):
            body, bom = decode(old)
            self._content = Text(with_newline(unit.text, newline_of(body)), bom).encode()
        else:
            self._content = unit.payload

    def remove(self, addresses: list[Address]) -> None:
        self._content = None

    def release(self, address: Address) -> None:
        """A whole file carries no mark to remove."""

    def content(self) -> bytes | None:
        return self._content
