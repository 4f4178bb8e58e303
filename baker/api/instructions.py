"""The files that tell agents about a project."""

from contextlib import suppress
from pathlib import Path

from baker.changes.draft import Draft
from baker.continuity.hot_note import HOT_NOTE
from baker.errors import BakerError
from baker.sync.lock.locks import read_locks


def generated_instructions(root: Path) -> set[str]:
    """The instructions, rules and skills that baker wrote. Settings are not among them."""
    with suppress(BakerError):
        paths = {address.path for address in read_locks(Draft(root)).addresses()} - {HOT_NOTE}
        return {path for path in paths if path.endswith((".md", ".mdc")) or "/skills/" in path}
    return set()
