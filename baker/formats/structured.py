"""One way to read and edit JSON, TOML and YAML. Every edit is parsed again and checked."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, cast

from baker.errors import BakerError
from baker.formats import values
from baker.formats.values import KeyPath

_MODULES = {"json": "jsonc", "jsonc": "jsonc", "toml": "toml", "yml": "yaml", "yaml": "yaml"}


class Syntax(Protocol):
    def load(self, text: str) -> Any: ...
    def put(self, text: str, path: KeyPath, value: Any) -> str: ...
    def remove(self, text: str, path: KeyPath) -> str: ...


def is_structured(name: str) -> bool:
    return name.rpartition(".")[2] in _MODULES


class Structured:
    """A file's text and the mapping that it holds. `name` chooses the syntax by its ending."""

    def __init__(self, name: str, text: str) -> None:
        module = _MODULES[name.rpartition(".")[2]]
        self._syntax = cast(Syntax, import_module(f"baker.formats.{module}"))
        self.text = text
        self.data = self._load(text)

    def put(self, path: KeyPath, value: Any) -> None:
        self._edit(
            path,
            self._syntax.put(self.text, path, value),
            lambda data: _with(data, path, value),
        )

    def remove(self, path: KeyPath) -> None:
        self._edit(path, self._syntax.remove(self.text, path), lambda data: _without(data, path))

    def _edit(self, path: KeyPath, text: str, change: Callable[[Any], Any]) -> None:
        try:
            data = self._load(text)
        except BakerError:
            data = None
        if data is None or repr(_comparable(data)) != repr(_comparable(change(self.data))):
            name = ".".join(key for key in path if isinstance(key, str))
            raise BakerError(
                f"'{name}' cannot be changed without disturbing what is around it",
                f"Write '{path[0]}' in the usual layout, one entry below another.",
                line=self.line_of(path),
            )
        self.text, self.data = text, data

    def line_of(self, path: KeyPath) -> int | None:
        """The first line that mentions the outermost key."""
        lines = enumerate(self.text.split("\n"), start=1)
        return next((number for number, line in lines if str(path[0]) in line), None)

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


def _without(data: Any, path: KeyPath) -> Any:
    if not path:
        return {}
    parent, key = values.get(data, path[:-1]), path[-1]
    if isinstance(key, str):
        rest: Any = {name: value for name, value in parent.items() if name != key}
    else:
        rest = parent[:key] + parent[key + 1 :] if isinstance(parent, list) else None
    return _with(data, path[:-1], rest)


def _comparable(data: Any) -> Any:
    """Key order means nothing, and TOML and YAML cannot tell an emptied container from none."""
    if isinstance(data, dict):
        pairs = sorted((str(key), _comparable(value)) for key, value in data.items())
        return {key: value for key, value in pairs if value is not None} or None
    if isinstance(data, list):
        return [_comparable(item) for item in data] or None
    # Python refuses to print a huge number in decimal.
    return (hex(data),) if type(data) is int else data
