"""Send each unit to the file that the project really uses."""

import os

from baker.agents import MCP_FILES
from baker.errors import BakerError
from baker.report import Report
from baker.scaffold.cut import Wanted
from baker.scaffold.draft import Draft
from baker.scaffold.lock import Host
from baker.scaffold.reconcile.entry_file import EntryFile
from baker.scaffold.units import Address, Kind


def use_existing_names(draft: Draft, wanted: Wanted, locked: list[Address], report: Report) -> None:
    """Where an agent accepts several names for its MCP file, edit the one that is there."""
    for path in [path for path in wanted.files if path in MCP_FILES]:
        file = MCP_FILES[path]
        if not file.other_paths or path != file.path:
            continue
        present = [name for name in (path, *file.other_paths) if os.path.exists(draft.root / name)]
        in_use = [name for name in present if any(address.path == name for address in locked)]
        chosen = (in_use or present or [path])[0]
        wanted.files[chosen] = wanted.files[path]
        for address in [address for address in wanted.units if address.path == path]:
            unit, moved = wanted.units.pop(address), address._replace(path=chosen)
            others = (name for name in present if name != chosen and address.kind is Kind.SERVER)
            if rival := next((name for name in others if _has(draft, name, address)), None):
                report.note(f"{rival}: your own {address.label} stays; baker leaves out its own.")
            else:
                wanted.units[moved] = unit._replace(address=moved)


def drop_aliases(draft: Draft, wanted: Wanted, report: Report) -> set[str]:
    """Of two generated paths that a link makes one file, keep the real one. Returns the others."""
    owners: dict[str, str] = {}
    aliases = set()
    real_paths = {}
    for address in wanted.units:
        try:
            real_paths[address.path] = draft.real_path(address.path)
        except BakerError:
            continue
    for path, real_path in sorted(real_paths.items(), key=lambda pair: pair[0] != pair[1]):
        if (owner := owners.setdefault(real_path, path)) != path:
            report.note(f"{path} is the same file as {owner}, so it is written as that one.")
            aliases.add(path)
    for address in [address for address in wanted.units if address.path in aliases]:
        del wanted.units[address]
    return aliases


def is_alias(draft: Draft, retired: Address, wanted: Wanted) -> bool:
    """Through a new link, removing a unit would remove its wanted twin in another file."""
    twins = (a for a in wanted.units if a[1:] == retired[1:])
    try:
        target = draft.target(retired.path)
        is_linked = target != draft.root / retired.path
        return is_linked and any(draft.target(twin.path) == target for twin in twins)
    except BakerError:
        return False


def _has(draft: Draft, path: str, address: Address) -> bool:
    try:
        return EntryFile(Host(path), draft.read(path), None).read(address) is not None
    except BakerError:
        return False
