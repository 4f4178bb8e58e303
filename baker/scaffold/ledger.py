"""The bases of this sync, and the locks that it leaves behind.

A file that git ignores does not travel with the committed lock, so that lock cannot say what this
machine last wrote there. A second lock in the machine's state does.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from baker import __version__
from baker.errors import BakerError, MachineError, in_file
from baker.formats.text import decode, newline_of, read_bytes, with_newline
from baker.home import make_state_folder, write_atomically
from baker.project.git import Worktree
from baker.scaffold.apply.journal import project_state
from baker.scaffold.config import Config
from baker.scaffold.draft import Draft
from baker.scaffold.lock import (
    LOCK_FILE,
    LOCK_SIZE_LIMIT,
    Host,
    Lock,
    RecipeSource,
    Record,
    dump_lock,
    is_newer,
    parse_lock,
)
from baker.scaffold.plan import Change
from baker.scaffold.units import ENTRY_KINDS, Address, Kind, Unit


class Ledger:
    def __init__(self, draft: Draft, worktree: Worktree | None, file: str = LOCK_FILE) -> None:
        """The user's home has no worktree, and nothing in it counts as ignored."""
        self._draft = draft
        self._file = file
        self._worktree = worktree
        self._content = draft.read(file, LOCK_SIZE_LIMIT)
        self.exists = self._content is not None
        with in_file(file):
            self.lock = parse_lock(decode(self._content).body) if self._content else Lock()
            if is_newer(self.lock.baker, __version__):
                cause = f"baker {self.lock.baker} wrote this lock, and this is {__version__}"
                raise MachineError(cause, "Upgrade baker; an older one would undo newer text.")
        self._local_file = project_state(draft.root).resolve() / "ignored-files.toml"
        self._local_content = None
        self._local_lock = Lock()
        with suppress(BakerError):
            self._local_content = read_bytes(self._local_file, LOCK_SIZE_LIMIT)
            if self._local_content and self.exists:
                self._local_lock = parse_lock(decode(self._local_content).body)
        self._shared = _by_address(self.lock.records)
        self._local = _by_address(self._local_lock.records)
        self._locally_known = {host.path for host in self._local_lock.hosts}
        self._hosts = {host.path: host for host in self.lock.hosts + self._local_lock.hosts}
        self._new_shared: list[Record] = []
        self._new_local: list[Record] = []
        self.ignored: set[str] = set()
        self._absent: set[str] = set()

    def addresses(self) -> list[Address]:
        return list({**self._shared, **self._local})

    def assume(self, records: Iterable[Record], maybe_unwritten: Iterable[Address] = ()) -> None:
        """Take over from another tool, with these as the bases that it left."""
        self._shared = _by_address(records)
        self.lock = self.lock._replace(one_sided=frozenset(maybe_unwritten))
        self._local = dict(self._shared)
        self._locally_known = {address.path for address in self._shared}

    def is_from_recipe(self, address: Address) -> bool:
        records = self._shared.get(address, []) + self._local.get(address, [])
        return any(record.from_recipe for record in records)

    def find_ignored(self, paths: Iterable[str]) -> None:
        """Learn which of these paths git ignores, in one call."""
        if not self._worktree:
            return
        flagged = {record.address.path for record in self.lock.records if record.ignored}
        real_paths = {}
        for path in paths:
            with suppress(BakerError):
                real_paths[path] = self._draft.real_path(path)
        ignored = self._worktree.ignored(real_paths.values())
        for path, real_path in real_paths.items():
            if real_path in ignored or path in flagged:
                # A teammate's personal ignore rule keeps a file out of this clone just as well.
                if not os.path.exists(self._draft.target(path)):
                    self._absent.add(path)
                    self.ignored.add(path)
                elif real_path in ignored:
                    self.ignored.add(path)

    def bases(self, address: Address, current: str | None = None) -> list[Record]:
        if address.path in self._absent:
            return []
        shared = self._shared.get(address, [])
        if address.path in self.ignored and address.path in self._locally_known:
            return self._local[address] + shared if address in self._local else []
        if address.path in self.ignored and address.kind in ENTRY_KINDS:
            # baker never wrote here, so an entry that differs is the user's own.
            return [record for record in shared if record.text == current]
        return shared

    def was_written_here(self, address: Address) -> bool:
        """If so, the unit's absence means that the user deleted it."""
        if address.path in self.ignored:
            is_absent = address.path in self._absent or address in self.lock.one_sided
            return address in self._local and not is_absent
        return address in self._shared and address not in self.lock.one_sided

    def host(self, path: str) -> Host:
        return Host(path) if path in self._absent else self._hosts.get(path, Host(path))

    def set_host(self, host: Host) -> None:
        self._hosts[host.path] = host
        self._absent.discard(host.path)

    def record(self, address: Address, records: Iterable[Record], unit: Unit | None) -> None:
        """`unit` is what every clone renders at this address, if anything."""
        if address.path not in self.ignored:
            self._new_shared += [record._replace(ignored=False) for record in records]
            return
        self._new_local += records
        if unit:
            self._new_shared.append(Record(address, unit.text, unit.from_recipe, ignored=True))

    def hold(self, address: Address) -> None:
        """Leave what both locks say about a unit as it is."""
        self._new_shared += self._shared.get(address, [])
        self._new_local += self._local.get(address, [])

    def has_records(self) -> bool:
        return any(r.address.kind is not Kind.SEED for r in self._new_shared + self._new_local)

    def write(self, recipes: tuple[RecipeSource, ...], config: Config | None = None) -> None:
        hosted = {record.address.path for record in self._new_shared if not record.ignored}
        hosts = [host for host in self._hosts.values() if host != Host(host.path)]
        lock = Lock(
            recipes=recipes,
            settings=config.digests() if config else self.lock.settings,
            records=tuple(self._new_shared),
            hosts=tuple(host for host in hosts if host.path in hosted),
        )
        # The version rises only with a base, so upgrading baker alone dirties nothing.
        if not (self._content and self.lock.covers(lock)):
            newline = newline_of((self._content or b"").decode())
            self._draft.write(self._file, with_newline(dump_lock(lock), newline).encode())

    def state_changes(self) -> tuple[Change, ...]:
        paths = self.ignored | {record.address.path for record in self._new_local}
        hosts = tuple(self._hosts.get(path, Host(path)) for path in paths)
        lock = Lock(records=tuple(self._new_local), hosts=hosts)
        content = dump_lock(lock).encode() if paths and self.has_records() else None
        if content == self._local_content:
            return ()
        return (Change("", self._local_file, self._local_content, content),)


def save_ignored_bases(changes: Iterable[Change]) -> None:
    """For a sync with nothing to apply, as after the folder was moved. Failing costs little."""
    for change in changes:
        with suppress(OSError):
            if change.after is None:
                change.target.unlink()
            else:
                make_state_folder(change.target.parent)
                write_atomically(change.target, change.after)


def _by_address(records: Iterable[Record]) -> dict[Address, list[Record]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.address].append(record)
    return dict(grouped)
