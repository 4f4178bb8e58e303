"""Parsed values, whatever format they came from."""

import json
from typing import Any

from baker.errors import BakerError

KeyPath = tuple[str | int, ...]
NESTING_LIMIT = 100


def get(data: Any, path: KeyPath) -> Any:
    """The value at `path`, or None."""
    for key in path:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


def has(data: Any, path: KeyPath) -> bool:
    parent, key = get(data, path[:-1]), path[-1]
    if isinstance(parent, list):
        return isinstance(key, int) and key < len(parent)
    return isinstance(parent, dict) and key in parent


def nest(path: KeyPath, value: Any) -> Any:
    """`value` inside the containers that `path` names."""
    for key in reversed(path):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def canonical(value: Any) -> str:
    """Equal for equal values, whatever their layout and key order."""
    return json.dumps(_with_text_keys(value), sort_keys=True, ensure_ascii=False, default=str)


def too_deep() -> BakerError:
    return BakerError(f"nesting goes past the limit of {NESTING_LIMIT} levels", "Flatten the file.")


def check_nesting(data: Any) -> None:
    level = [data]
    for _ in range(NESTING_LIMIT + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise too_deep()


def _with_text_keys(value: Any) -> Any:
    """YAML's keys can be numbers and dates, which neither sort together nor fit in JSON."""
    if isinstance(value, dict):
        return {str(key): _with_text_keys(inner) for key, inner in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list) else value
