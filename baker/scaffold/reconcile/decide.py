"""What becomes of one unit, given what baker wants, what is there, and what it last wrote."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from baker.scaffold.lock import Record
from baker.scaffold.units import ENTRY_KINDS, Address, Kind, Unit, is_digest


class Action(Enum):
    # Already as wanted, or already gone.
    NONE = auto()
    WRITE = auto()
    REMOVE = auto()
    # The user edited or deleted it, and baker has nothing new to bring.
    KEEP_EDIT = auto()
    # The user's own entry has the same name.
    YIELD = auto()
    # baker no longer wants it, but it holds something of the user's.
    RELEASE = auto()
    MERGE = auto()
    CONFLICT = auto()


class Decision(NamedTuple):
    action: Action
    address: Address
    unit: Unit | None
    current: str | None
    base: Record | None
    # What the lock holds afterwards.
    records: tuple[Record, ...]
    # The result of a merge, written in place of the unit's own text.
    merged: str | None = None


def decide(
    address: Address, unit: Unit | None, current: str | None, bases: Sequence[Record], deleted: bool
) -> Decision:
    """`deleted` says that the unit was here once, so that its absence is the user's doing."""
    base = _closest(bases, current)
    if unit is None:
        return Decision(_retire(address, current, base), address, None, current, base, ())
    adopted = base.adopted if base else current is not None and address.kind is not Kind.BLOCK
    record = Record(address, unit.text, unit.from_recipe, adopted)
    action = _update(unit, current, base, deleted)
    records: tuple[Record, ...] = (record,)
    if action is Action.YIELD:
        records = ()
    elif action is Action.KEEP_EDIT and base:
        records = (record._replace(variant=base.variant),)
    elif address.kind is Kind.SEED and base:
        records = (base,)
    return Decision(action, address, unit, current, base, records)


def _retire(address: Address, current: str | None, base: Record | None) -> Action:
    if current is None or base is None or base.adopted or address.kind is Kind.SEED:
        return Action.NONE
    return Action.REMOVE if current == base.text else Action.RELEASE


def _update(unit: Unit, current: str | None, base: Record | None, deleted: bool) -> Action:
    kind = unit.address.kind
    if kind is Kind.SEED:
        return Action.WRITE if current is None and base is None else Action.NONE
    if current is None:
        return Action.KEEP_EDIT if deleted and kind is not Kind.MIRROR else Action.WRITE
    if base is None and kind in ENTRY_KINDS and (current != unit.text or unit.from_recipe):
        return Action.YIELD
    if current == unit.text:
        return Action.NONE
    if base is None:
        return Action.CONFLICT
    if current == base.text:
        return Action.WRITE
    if unit.text == base.text and (kind is not Kind.MIRROR or current == base.variant):
        return Action.KEEP_EDIT
    is_text = not any(map(is_digest, (unit.text, current, base.text)))
    return Action.MERGE if is_text and kind not in ENTRY_KINDS else Action.CONFLICT


def _closest(bases: Sequence[Record], current: str | None) -> Record | None:
    """After a git conflict in the lock, the base that the user's text most likely came from."""
    if current is None or len({base.text for base in bases}) < 2:
        return bases[0] if bases else None
    lines = set(current.split("\n"))
    return min(bases, key=lambda b: (b.text != current, len(lines ^ set(b.text.split("\n")))))
