"""What becomes of one unit, given what baker wants, what is there, and what it last wrote."""

from enum import Enum, auto
from typing import NamedTuple

from baker.sync.lock.lock import Base
from baker.sync.reconcile.compare import Comparison
from baker.sync.units import ENTRY_KINDS, Kind, Unit, is_digest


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
    found: Comparison
    # What the lock holds afterwards.
    new_base: Base | None = None
    # Set where the file's executable bit is to change.
    executable: bool | None = None
    # The result of a merge, written in place of the unit's own text.
    merged: str | None = None


def decide(found: Comparison) -> Decision:
    unit, base, kind = found.unit, found.base, found.address.kind
    if unit is None:
        return Decision(_retire(found), found)
    action = _update(unit, found)
    if action is Action.YIELD:
        return Decision(action, found)
    if kind is Kind.SEED and base:
        return Decision(action, found, base)
    new_base = base_of(unit)._replace(
        adopted=base.adopted if base else found.current is not None and kind is not Kind.BLOCK,
        variant=base.variant if base and action is Action.KEEP_EDIT else "",
    )
    return Decision(action, found, new_base, _new_mode(unit, found))


def base_of(unit: Unit) -> Base:
    return Base(
        unit.address,
        unit.text,
        unit.source,
        unit.executable,
        made_from=unit.made_from,
        meanings=unit.meanings,
    )


def _retire(found: Comparison) -> Action:
    base = found.base
    if found.current is None or base is None or base.adopted or found.address.kind is Kind.SEED:
        return Action.NONE
    return Action.REMOVE if found.is_unedited else Action.RELEASE


def _update(unit: Unit, found: Comparison) -> Action:
    kind, current, base = unit.address.kind, found.current, found.base
    if kind is Kind.SEED:
        return Action.WRITE if current is None and base is None else Action.NONE
    if current is None:
        return Action.KEEP_EDIT if found.was_written and kind is not Kind.DERIVED else Action.WRITE
    if base is None and kind in ENTRY_KINDS and (unit.source or not found.is_as_wanted):
        return Action.YIELD
    if found.is_as_wanted:
        return Action.NONE
    if base is None:
        return Action.CONFLICT
    if found.is_unedited:
        return Action.WRITE
    if unit.text == base.text and (kind is not Kind.DERIVED or current == base.variant):
        return Action.KEEP_EDIT
    is_text = not any(map(is_digest, (unit.text, current, base.text)))
    return Action.MERGE if is_text and kind not in ENTRY_KINDS else Action.CONFLICT


def _new_mode(unit: Unit, found: Comparison) -> bool | None:
    """The user's own chmod stays until the source's mode changes. A derived script always runs."""
    kind = unit.address.kind
    # A file with a block is the user's too, so baker never takes its bit away.
    is_block_in_script = kind is Kind.BLOCK and found.base and unit.executable
    if found.current is None or not (kind in (Kind.FILE, Kind.DERIVED) or is_block_in_script):
        return None
    has_changed = unit.executable != bool(found.base and found.base.executable)
    follows = has_changed or (kind is Kind.DERIVED and unit.executable)
    return unit.executable if follows and unit.executable != found.is_executable else None
