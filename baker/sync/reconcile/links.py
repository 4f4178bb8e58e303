"""Where a link makes two paths one file, only one of them may be reconciled."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from baker.changes.draft import Draft
from baker.errors import BakerError
from baker.report import Report
from baker.sync.units import Address, Unit


def without_aliases(
    units: Mapping[Address, Unit], retired: list[Address], draft: Draft, report: Report
) -> tuple[dict[Address, Unit], list[Address]]:
    """Removing a unit through a link would remove its twin, which may still be wanted."""
    real_paths = _real_paths((address.path for address in (*units, *retired)), draft)

    def is_behind_link(address: Address) -> bool:
        return real_paths.get(address.path) != address.path

    owners: dict[str, str] = {}
    aliases = set()
    for path in dict.fromkeys(address.path for address in sorted(units, key=is_behind_link)):
        owner = owners.setdefault(real_paths.get(path, path), path)
        if owner != path:
            report.note(f"{path} is the same file as {owner}, so it is written as that one.")
            aliases.add(path)

    def place_of(address: Address) -> Address:
        return address._replace(path=real_paths.get(address.path, address.path))

    kept = {address: unit for address, unit in units.items() if address.path not in aliases}
    places = {place_of(address): address for address in kept}
    for address in sorted(retired, key=is_behind_link):
        if address.path not in aliases:
            places.setdefault(place_of(address), address)
    return kept, [address for address in retired if places.get(place_of(address)) == address]


def _real_paths(paths: Iterable[str], draft: Draft) -> dict[str, str]:
    """A path that cannot be resolved is left out. It is reported when its file is opened."""
    real_paths = {}
    for path in set(paths):
        with suppress(BakerError):
            real_paths[path] = draft.real_path(path)
    return real_paths
