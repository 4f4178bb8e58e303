"""A unit is the smallest piece of a project that baker owns, compares and locks."""

import hashlib
from enum import StrEnum
from typing import Any, NamedTuple

from baker.formats.text import BOM, to_lf
from baker.scaffold.plan import Code

_DIGEST_PREFIX = "sha256:"


class Kind(StrEnum):
    BLOCK = "block"
    SERVER = "server"
    HOOK = "hook"
    ITEM = "item"
    SETTING = "setting"
    FILE = "file"
    MIRROR = "mirror"
    SEED = "seed"


ENTRY_KINDS = (Kind.SERVER, Kind.HOOK, Kind.ITEM, Kind.SETTING)


class Address(NamedTuple):
    path: str
    kind: Kind
    # A block's id, or an entry's keys. A hook's end in its command, an item's in its value.
    key: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        if self.kind is Kind.BLOCK:
            return f"{self.key[0]} block"
        if self.kind is Kind.SERVER:
            return f"server {self.key[-1]}"
        if self.kind is Kind.HOOK:
            return f"{self.key[-2]} hook"
        if self.kind is Kind.ITEM:
            return f"{self.key[-1]} in {'.'.join(self.key[:-1])}"
        return ".".join(self.key) or "file"


class Unit(NamedTuple):
    """What the render wants at an address."""

    address: Address
    # The form that is compared: text with LF line ends, canonical JSON, or a digest.
    text: str
    # What is written: an entry's value, or a file's bytes.
    payload: Any = None
    executable: bool = False
    from_recipe: bool = False
    # Set when the unit needs the user's trust before it is written.
    code: Code | None = None
    # The file that a mirror's copy is made from.
    source: str = ""


def text_or_digest(content: bytes) -> str:
    """The comparable form of a whole file. Binary files cannot be merged, so a digest will do."""
    if b"\0" not in content:
        try:
            return to_lf(content.decode().removeprefix(BOM))
        except UnicodeDecodeError:
            pass
    return _DIGEST_PREFIX + hashlib.sha256(content).hexdigest()


def digest(content: bytes) -> str:
    """The same for a file in any checkout, whatever its line ends."""
    return _DIGEST_PREFIX + hashlib.sha256(text_or_digest(content).encode()).hexdigest()


def is_digest(text: str) -> bool:
    return text.startswith(_DIGEST_PREFIX) and len(text) == len(_DIGEST_PREFIX) + 64
