"""What a sync does to one settings file, without the rest of the sync."""

from saved_files import survives

from baker.formats.structured import Structured
from baker.formats.text import decode
from baker.sync.entries import split_entries
from baker.sync.lock.lock import FileRecord
from baker.sync.reconcile.entry_file import EntryFile


class Settings:
    """Every step opens the file afresh, and knows only what the lock would hold."""

    def __init__(self, path, content):
        self.record, self.content = FileRecord(path), content

    @property
    def data(self):
        return Structured(self.record.path, decode(self.content).body).data

    def put(self, entries):
        file, units = self._open(), list(split_entries(self.record.path, entries))
        file.put([unit for unit in units if file.read(unit.address) != unit.text])
        self.record, self.content = file.record, file.content()
        assert [self._open().read(unit.address) for unit in units] == [unit.text for unit in units]

    def remove(self, entries):
        file, units = self._open(), list(split_entries(self.record.path, entries))
        file.remove([unit.address for unit in units])
        self.content = file.content()
        assert not any(self._open().read(unit.address) for unit in units)

    def _open(self):
        return EntryFile(self.record, self.content, None)


def assert_round_trip(path, original, *versions):
    settings = Settings(path, original)
    for entries in versions:
        settings.put(entries)
        assert survives(original, settings.content)
    settings.remove(versions[-1])
    assert settings.content == original
