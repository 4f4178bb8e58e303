"""Read a hand-written TOML file key by key, so that every complaint has a line."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from baker.errors import BakerError, in_file, suggest
from baker.formats import toml, values
from baker.formats.text import decode, read_bytes
from baker.formats.values import KeyPath


class Table:
    def __init__(self, file: str, text: str, data: dict[str, Any], path: KeyPath = ()) -> None:
        self.file = file
        self.text = text
        self.data = data
        self._path = path

    @classmethod
    def parse(cls, file: str, content: bytes) -> "Table":
        with in_file(file):
            text = decode(content).body
            try:
                # An unquoted 8.10 is a version, not the number 8.1.
                data = toml.load(text, parse_float=str)
            except RecursionError:
                raise values.too_deep() from None
            values.check_nesting(data)
        return cls(file, text, data)

    @classmethod
    def read(cls, path: Path, label: str) -> "Table":
        """A missing file reads as an empty one. Errors call the file `label`."""
        with in_file(label):
            return cls.parse(label, read_bytes(path) or b"")

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def error(self, key: str | None, cause: str, remedy: str) -> BakerError:
        line = toml.line_of(self.text, (*self._path, key) if key else self._path)
        return BakerError(cause, remedy, path=self.file, line=line)

    def refuse_newer_than(self, newest_format: int) -> None:
        if self.integer("format", newest_format) > newest_format:
            raise self.error("format", "this file is for a newer baker", "Upgrade baker.")

    def allow_only(self, *keys: str) -> None:
        for key in self.data:
            if key not in keys:
                raise self.error(key, f"unknown key '{key}'", suggest(key, keys))

    def refuse_misplaced(self, *own_keys: str, except_in: Collection[str] = ()) -> None:
        """A key typed at the end of a file lands in whichever section comes last.

        Sections in `except_in` may have keys of the same names.
        """
        for name, value in self.data.items():
            if name in except_in:
                continue
            is_list = isinstance(value, list)
            for index, section in enumerate(value if is_list else [value]):
                for key in own_keys:
                    if isinstance(section, dict) and key in section:
                        path = (name, index, key) if is_list else (name, key)
                        header = f"[[{name}]]" if is_list else f"[{name}]"
                        raise BakerError(
                            f"'{key}' is inside {header} here",
                            "Move it above the first [section].",
                            path=self.file,
                            line=toml.line_of(self.text, path),
                        )

    def string(self, key: str, default: str | None = None) -> str:
        if key in self.data:
            return self._text(key, self.data[key])
        if default is None:
            raise self.error(None, f"'{key}' is missing", f'Add a line {key} = "...".')
        return default

    def strings(self, key: str) -> tuple[str, ...]:
        """A list, or one string in its place."""
        value = self.data.get(key, [])
        items = value if isinstance(value, list) else [value]
        return tuple(self._text(key, item) for item in items)

    def string_map(self, key: str) -> dict[str, str]:
        table = self.table(key)
        return {name: table.string(name) for name in table.data}

    def plain_value(self, key: str) -> Any:
        """True or false, text, a list of texts or a table of texts. None if it is not there."""
        value = self.data.get(key)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return self.string_map(key)
        return list(self.strings(key)) if isinstance(value, list) else self.string(key)

    def integer(self, key: str, default: int) -> int:
        text = self.string(key, str(default))
        if not text.removeprefix("-").isdecimal():
            raise self.error(key, f"'{key}' must be a whole number", f"Write {key} = {default}.")
        return int(text)

    def flag(self, key: str) -> bool:
        value = self.data.get(key, False)
        if not isinstance(value, bool):
            raise self.error(key, f"'{key}' must be true or false", "Write it without quotes.")
        return value

    def choice(self, key: str, choices: tuple[str, ...], default: str) -> str:
        value = self.string(key, default)
        if value != default and value not in choices:
            raise self.error(key, f"'{key}' cannot be '{value}'", suggest(value, choices))
        return value

    def table(self, key: str) -> "Table":
        value = self.data.get(key, {})
        if not isinstance(value, dict):
            remedy = f'Write {key} = {{ NAME = "value" }}, or start a [{key}] section.'
            raise self.error(key, f"'{key}' must be a table", remedy)
        return Table(self.file, self.text, value, (*self._path, key))

    def tables(self, key: str) -> list["Table"]:
        items = self.data.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            remedy = f"Start each one with a line [[{key}]], with double brackets."
            raise self.error(key, f"'{key}' must be a list of tables", remedy)
        return [
            Table(self.file, self.text, item, (*self._path, key, index))
            for index, item in enumerate(items)
        ]

    def _text(self, key: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, int):
            return values.canonical(value)
        raise self.error(key, f"'{key}' must be text", "Put the value in quotes.")
