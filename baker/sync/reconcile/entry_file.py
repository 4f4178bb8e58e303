"""A settings file in which baker owns entries."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from baker.errors import BakerError
from baker.formats import jsonc
from baker.formats.structured import Structured, is_structured
from baker.formats.text import Text, decode
from baker.formats.values import KeyPath, get, has
from baker.sync import entries
from baker.sync.lock.lock import FileRecord
from baker.sync.units import Address, Kind, Unit


class EntryFile:
    def __init__(
        self, record: FileRecord, content: bytes | None, starting_text: bytes | None
    ) -> None:
        if not is_structured(record.path):
            raise BakerError("the lock lists entries here, but this is no settings file")
        self.record = record
        self.notes: list[str] = []
        self._exists = content is not None
        self._starting_text = starting_text
        self._is_json = record.path.endswith((".json", ".jsonc"))
        text, self._bom = decode(content or b"")
        self._file = Structured(record.path, text)

    def read(self, address: Address) -> str | None:
        self._check_containers(address)
        found = entries.locate(self._file.data, address)
        return entries.comparable(address.kind, found.value) if found else None

    def line_of(self, address: Address) -> int | None:
        return self._file.line_of(address.key)

    def put(self, units: list[Unit]) -> None:
        if not self._exists:
            self._exists = True
            self.record = FileRecord(self.record.path, frame="")
            rendered = Structured(self.record.path, decode(self._starting_text or b"").body)
            in_render = entries.split_entries(self.record.path, rendered.data)
            if {u.address: u.text for u in in_render} == {u.address: u.text for u in units}:
                self._file = rendered
                return
        elif self._is_json and jsonc.is_blank(self._file.text):
            self._remember(())
        new_servers = {
            unit.address.key[-1]: unit
            for unit in units
            if unit.address.kind is Kind.SERVER
            and isinstance(unit.payload, dict)
            and not has(self._file.data, unit.address.key)
        }
        for unit in units:
            if unit.address.kind is not Kind.SERVER or unit.address.key[-1] not in new_servers:
                self._put(unit)
            elif unit is next(iter(new_servers.values())):
                self._remember_containers(unit.address)
                tables = {name: server.payload for name, server in new_servers.items()}
                self._file.add_tables(entries.container_path(unit.address), tables)

    def find_variant(self, hook: Address, known: Collection[Address]) -> Address | None:
        """A hook with the same command and another matcher, which baker does not know."""
        others = (address for address, _ in entries.hooks_beside(self._file.data, hook))
        return next(
            (other for other in others if other.key == hook.key and other not in known), None
        )

    def has_namesake(self, unit: Unit, own: Collection[Address]) -> bool:
        """Whether the user has a hook of the same name for the same event. `own` are baker's."""
        name = entries.handler_of(unit.payload).get("name")
        beside = entries.hooks_beside(self._file.data, unit.address)
        return bool(name) and any(other == name and address not in own for address, other in beside)

    def remove(self, addresses: list[Address]) -> None:
        # Each edit parses the file again, so siblings go in one. A hook's group can go with it.
        batches = defaultdict(list)
        for address in addresses:
            siblings = address if address.kind is Kind.HOOK else entries.container_path(address)
            batches[siblings].append(address)
        for batch in batches.values():
            paths = [self._extent(address, self._path_of(address)) for address in batch]
            self._file.remove_children(paths[0][:-1], [path[-1] for path in paths])
            self._restore_containers(batch[0])

    def release(self, address: Address) -> None:
        """An entry carries no mark to remove."""

    def content(self) -> bytes | None:
        if self.record.frame is not None and not self._file.text.strip("{} \t\r\n"):
            return None
        return Text(self._file.text, self._bom).encode()

    def _path_of(self, address: Address) -> KeyPath:
        found = entries.locate(self._file.data, address)
        assert found
        return found.path

    def _remember_containers(self, address: Address) -> None:
        data = self._file.data
        for length in range(1, len(address.key)):
            container = address.key[:length]
            value = get(data, container)
            if isinstance(value, str):
                self._remember((*container, value))
            elif has(data, container) and not value:
                self._remember(container)

    def _put(self, unit: Unit) -> None:
        address = unit.address
        self._remember_containers(address)
        found = entries.locate(self._file.data, address)
        if address.kind in (Kind.SERVER, Kind.SETTING):
            self._file.put(address.key, unit.payload)
        elif not found:
            self._append(address, unit.payload)
        elif self._extent(address, found.path) != found.path or found.path[-2] != "hooks":
            self._file.put(found.path[: len(address.key)], unit.payload)
        elif _group_settings(found.value) == _group_settings(unit.payload):
            self._file.put(found.path, entries.handler_of(unit.payload))
        else:
            # The user's own handlers share this group, and must keep its matcher.
            self._file.remove(found.path)
            self._append(address, unit.payload)

    def _remember(self, keys: tuple[str, ...]) -> None:
        """Note what an entry is about to fill, so that its removal can bring that back.

        No keys stand for a JSON file without braces. A list's keys and then a value stand for
        that value alone, in place of the list.
        """
        if keys not in self.record.empty:
            self.record = self.record._replace(empty=(*self.record.empty, keys))

    def _restore_containers(self, address: Address) -> None:
        for length in range(len(address.key) - 1, 0, -1):
            container = address.key[:length]
            rest = get(self._file.data, container)
            if (
                isinstance(rest, list)
                and len(rest) == 1
                and (*container, *rest) in self.record.empty
            ):
                self._file.put(container, rest[0])
            if rest or container in self.record.empty:
                return
            if has(self._file.data, container):
                self._file.remove(container)
        if () in self.record.empty and self._is_json and not self._file.data:
            self._file.text = jsonc.without_empty_braces(self._file.text)

    def _append(self, address: Address, value: Any) -> None:
        container = entries.container_path(address)
        items = get(self._file.data, container)
        length = len(items) if isinstance(items, list) else int(items is not None)
        self._file.put((*container, length), value)

    def _extent(self, address: Address, path: KeyPath) -> KeyPath:
        """A hook that is alone in its group takes the group with it."""
        is_in_group = address.kind is Kind.HOOK and len(path) > len(address.key)
        return path[:-2] if is_in_group and len(get(self._file.data, path[:-1])) == 1 else path

    def _check_containers(self, address: Address) -> None:
        for length in range(1, len(address.key)):
            container = address.key[:length]
            value = get(self._file.data, container)
            needs_list = length == len(address.key) - 1 and address.kind in (Kind.HOOK, Kind.ITEM)
            # Aider takes one file name in place of a list.
            is_lone_item = (
                needs_list and isinstance(value, str) and self.record.path.endswith(".yml")
            )
            if not (
                value is None or is_lone_item or isinstance(value, list if needs_list else dict)
            ):
                shape = "a list" if needs_list else "names and values"
                cause = f"'{'.'.join(container)}' should hold {shape}"
                raise BakerError(cause, "Correct or remove it.", line=self._file.line_of(container))


def _group_settings(hook: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in hook.items() if key != "hooks"}
