"""YAML, edited by splicing. Only top-level keys and the items of their lists can change."""

import json
from typing import Any

import yaml

from baker.errors import BakerError
from baker.formats import values
from baker.formats.text import insert_lines, line_at, line_end, line_start, remove_lines
from baker.formats.values import KeyPath

NODE_LIMIT = 1_000_000


def load(text: str) -> Any:
    try:
        if root := yaml.compose(text, yaml.SafeLoader):
            _expanded_size(root, {})
        data = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = f"invalid YAML: {error.problem}"
        raise BakerError(cause, "Fix the syntax there.", line=line) from None
    except yaml.reader.ReaderError as error:
        line = line_at(text, error.position)
        raise BakerError(f"invalid YAML: {error.reason}", "Remove it.", line=line) from None
    except ValueError as error:
        raise BakerError(f"invalid YAML: {error}", "Quote that value.") from None
    return {} if data is None else data


def put(text: str, path: KeyPath, value: Any) -> str:
    """Set a top-level key, or append to its list. A lone value there becomes the first item."""
    name, new = path[0], _inline(value)
    key, node = _pair(text, name)
    if key is None or node is None:
        root = yaml.compose(text, yaml.SafeLoader)
        offset = len(text)
        if isinstance(root, yaml.MappingNode):
            offset = line_end(text, _last_offset(root) - 1)
        lines = f"{name}:\n  - {new}\n" if len(path) > 1 else f"{name}: {new}\n"
        return insert_lines(text, offset, lines)
    start, end = node.start_mark.index, _last_offset(node)
    if len(path) == 1:
        return text[:start] + (" " if start == end else "") + new + text[end:]
    if start == end:
        return insert_lines(text, line_end(text, end), f"  - {new}\n")
    if not isinstance(node, yaml.SequenceNode):
        only = "" if node.tag.endswith(":null") else text[start:end] + ", "
        return f"{text[:start]}[{only}{new}]{text[end:]}"
    if node.flow_style:
        offset = _last_offset(node.value[-1]) if node.value else end - 1
        return text[:offset] + (", " if node.value else "") + new + text[offset:]
    last_line = text[line_start(text, node.value[-1].start_mark.index) : end]
    indent = last_line[: len(last_line) - len(last_line.lstrip(" "))]
    return insert_lines(text, line_end(text, end - 1), f"{indent}- {new}\n")


def remove(text: str, path: KeyPath) -> str:
    key, node = _pair(text, path[0])
    assert key and node
    index = path[-1]
    if not (isinstance(node, yaml.SequenceNode) and isinstance(index, int)):
        return _remove_keeping_comment(text, key.start_mark.index, _last_offset(node))
    items = node.value
    start, end = items[index].start_mark.index, _last_offset(items[index])
    if not node.flow_style:
        return _remove_keeping_comment(text, start, end)
    if index and not text[_last_offset(items[index - 1]) : start].strip(", "):
        return text[: _last_offset(items[index - 1])] + text[end:]
    return text[:start] + text[end:].lstrip(" ").removeprefix(",").lstrip(" ")


def _remove_keeping_comment(text: str, start: int, end: int) -> str:
    first, after = line_start(text, start), line_end(text, end - 1)
    if text[end:after].strip():
        return text[:first] + text[end:].lstrip(" ")
    return remove_lines(text, first, after)


def _pair(text: str, name: str | int) -> tuple[yaml.Node | None, yaml.Node | None]:
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return next(((key, node) for key, node in reversed(pairs) if key.value == name), (None, None))


def _last_offset(node: yaml.Node) -> int:
    """Where a node's own text ends; a block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return max(map(_last_offset, _children(node)))
    return int(node.end_mark.index)


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _expanded_size(node: yaml.Node, sizes: dict[int, int]) -> int:
    if id(node) not in sizes:
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in _children(node))
    if sizes[id(node)] > NODE_LIMIT:
        cause = f"aliases expand past the limit of {NODE_LIMIT:,} values"
        raise BakerError(cause, "Use fewer aliases.", line=node.start_mark.line + 1)
    return sizes[id(node)]


def _inline(value: Any) -> str:
    is_word = isinstance(value, str) and value.replace(".", "").replace("/", "").isalnum()
    if is_word and yaml.safe_load(value) == value:
        return str(value)
    return json.dumps(json.loads(values.canonical(value)), ensure_ascii=False)
