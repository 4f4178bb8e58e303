"""Read each unit as the project has it now, beside its history."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial

from baker.changes.draft import Draft
from baker.errors import BakerError, in_file
from baker.project.worktree import Worktree
from baker.sync.entries import covers
from baker.sync.lock.lock import FileRecord
from baker.sync.lock.locks import Sharing
from baker.sync.reconcile.compare import Comparison, compare
from baker.sync.reconcile.documents import Document, document_of, family_of, open_document
from baker.sync.reconcile.entry_file import EntryFile
from baker.sync.setup import Setup
from baker.sync.units import CORE, Address, Kind, Unit


def compare_all(
    setup: Setup,
    units: Mapping[Address, Unit],
    retired: Collection[Address],
    sharing: Mapping[str, Sharing],
) -> list[Comparison]:
    """A file that cannot be read is reported, and its units are left out."""
    files: dict[tuple[str, Kind], dict[Address, Unit | None]] = defaultdict(dict)
    for address in (*retired, *units):
        files[address.path, family_of(address.kind)][address] = units.get(address)
    comparisons: list[Comparison] = []
    for (path, family), own in files.items():
        with setup.report.catching(), in_file(path):
            document = open_document(setup.draft, family, FileRecord(path))
            way = sharing.get(path, Sharing.COMMITTED)
            comparisons += list(_compare_file(document, own, way, setup))
    differing = [
        found
        for found in comparisons
        if sharing.get(found.address.path) is Sharing.COMMITTED and _looks_like_users_doing(found)
    ]
    if differing and setup.locks.exists and setup.draft.worktree:
        explained = _explained_by_merge(differing, setup.draft, setup.draft.worktree)
        return [explained.get(found.address, found) for found in comparisons]
    return comparisons


def _compare_file(
    document: Document, own: Mapping[Address, Unit | None], sharing: Sharing, setup: Setup
) -> Iterator[Comparison]:
    for address, unit in own.items():
        current, variant = document.read(address), None
        if current is None and address.kind is Kind.HOOK and isinstance(document, EntryFile):
            variant = document.find_variant(address, own)
            # A recipe's new hook gives way to the user's own only if that runs whenever it would.
            is_known = setup.locks.history(address, sharing, None).bases
            is_new_in_recipe = unit and unit.source != CORE and not is_known
            if variant and is_new_in_recipe and not covers(variant.condition, address.condition):
                variant = None
            current = document.read(variant) if variant else None
        history = setup.locks.history(address, sharing, current)
        yield compare(address, unit, current, history, setup.draft)._replace(variant=variant)


def _looks_like_users_doing(found: Comparison) -> bool:
    if found.current is None:
        return bool(found.base and found.unit)
    return not (found.base and (found.is_unedited or found.is_as_wanted))


def _explained_by_merge(
    differing: list[Comparison], draft: Draft, worktree: Worktree
) -> dict[Address, Comparison]:
    from baker.sync.lock.git_merge import find_merge

    if not (merge := find_merge(worktree, {found.address.path for found in differing})):
        return {}

    @cache
    def document_at(commit: str, path: str, family: Kind) -> Document:
        content = worktree.content_at(commit, path)
        return document_of(content, family, FileRecord(path))

    def text_at(address: Address, commit: str) -> str | None:
        return document_at(commit, address.path, family_of(address.kind)).read(address)

    explained = {}
    for address, unit, current, *_ in (found for found in differing if not found.variant):
        # A side whose file is broken explains nothing.
        with suppress(BakerError):
            if history := merge.history(address, current, partial(text_at, address)):
                explained[address] = compare(address, unit, current, history, draft)
    return explained
