"""One way to read and edit JSON, TOML and YAML. Every edit is parsed again and checked."""

import re
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from baker.errors import BakerError
from baker.formats import values
from baker.formats.text import line_at, with_newline
from baker.formats.values import KeyPath

_MODULES = {"json": "jsonc", "jsonc": "jsonc", "toml": "toml", "yml": "yaml", "yaml": "yaml"}


class Syntax(Protocol):
    def load(self, text: str) -> Any: ...
    def put(self, text: str, path: KeyPath, value: Any) -> str: ...
    def add_tables(self, text: str, parent: KeyPath, tables: Mapping[str, Any]) -> str: ...

    def remove(self, text: str, parent: KeyPath, keys: Collection[str | int]) -> str: ...


def is_structured(name: str) -> bool:
    return name.rpartition(".")[2] in _MODULES


class Structured:
    """A file's text and the mapping that it holds. `name` chooses the syntax by its ending."""

    def __init__(self, name: str, text: str) -> None:
        module = _MODULES[name.rpartition(".")[2]]
        self._syntax = cast(Syntax, import_module(f"baker.formats.{module}"))
        self.text = text
        self.data = self._load(text)
        # An edit can leave no line end for the next edit to go by.
        self._is_crlf = 0 < text.count("\r\n") == text.count("\n")

    def put(self, path: KeyPath, value: Any) -> None:
        self._accept(self._syntax.put(self.text, path, value), _with(self.data, path, value), path)

    def add_tables(self, parent: KeyPath, tables: Mapping[str, Any]) -> None:
        """Add several new mappings by name. One by one, that would take quadratic time."""
        expected = _with(self.data, parent, {**(values.get(self.data, parent) or {}), **tables})
        text = self._syntax.add_tables(self.text, parent, tables)
        self._accept(text, expected, (*parent, next(iter(tables))))

    def remove(self, path: KeyPath) -> None:
        self.remove_children(path[:-1], path[-1:])

    def remove_children(self, parent: KeyPath, keys: Collection[str | int]) -> None:
        expected = _with(self.data, parent, _without(values.get(self.data, parent), set(keys)))
        text = self._syntax.remove(self.text, parent, keys)
        self._accept(text, expected, (*parent, next(iter(keys))))

    def _accept(self, text: str, expected: Any, path: KeyPath) -> None:
        if self._is_crlf:
            text = with_newline(text, "\r\n")
        try:
            data = self._load(text)
        except BakerError:
            data = None
        if data is None or repr(_comparable(data)) != repr(_comparable(expected)):
            name = ".".join(key for key in path if isinstance(key, str))
            raise BakerError(
                f"'{name}' cannot be changed without disturbing what is around it",
                f"Write '{path[0]}' in the usual layout, one entry below another.",
                line=self.line_of(path),
            )
        self.text, self.data = text, data

    def line_of(self, path: KeyPath) -> int | None:
        """The line that mentions the innermost key, found by looking for each key in turn."""
        line, offset = None, 0
        for key in (key for key in path if isinstance(key, str)):
            mention = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])").search(self.text, offset)
            if not mention:
                break
            line, offset = line_at(self.text, mention.start()), mention.end()
        return line

    def _load(self, text: str) -> dict[str, Any]:
        try:
            data = self._syntax.load(text)
        except RecursionError:
            raise values.too_deep() from None
        if not isinstance(data, dict):
            raise BakerError("the file does not hold keys and values", "Fix or delete it.", line=1)
        values.check_nesting(data)
        return data


def _with(data: Any, path: KeyPath, value: Any) -> Any:
    if not path:
        return value
    key, inner = path[0], _with(values.get(data, path[:1]), path[1:], value)
    if isinstance(key, str):
        return {**(data or {}), key: inner}
    items = data if isinstance(data, list) else [] if data is None else [data]
    return [*items[:key], inner, *items[key + 1 :]]


def _without(container: Any, keys: set[str | int]) -> Any:
    if isinstance(container, dict):
        return {name: value for name, value in container.items() if name not in keys}
    if isinstance(container, list):
        return [item for index, item in enumerate(container) if index not in keys]
    return None


def _comparable(data: Any) -> Any:
    """Key order means nothing, and TOML and YAML cannot tell an emptied container from none."""
    if isinstance(data, dict):
        pairs = sorted((str(key), _comparable(value)) for key, value in data.items())
        return {key: value for key, value in pairs if value is not None} or None
    if isinstance(data, list):
        return [_comparable(item) for item in data] or None
    # Python refuses to print a huge number in decimal.
    return (hex(data),) if type(data) is int else data
