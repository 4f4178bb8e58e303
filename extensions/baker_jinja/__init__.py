"""A Jinja extension for Copier templates: `_jinja_extensions: [baker_jinja.BakerExtension]`."""

import re

from jinja2 import Environment, TemplateRuntimeError
from jinja2.ext import Extension

_COMMENT_STYLES = {"html": "<!-- {} -->", "hash": "# {}"}


def baker_block(body: str, name: str, comment: str = "html") -> str:
    """Put `body` between baker's markers. `name` is an id, optionally with `@version`."""
    if not re.fullmatch(r"[\w:.-]+(@[\w.]+)?", name) or "--" in name:
        raise TemplateRuntimeError(f"{name!r} is no block name: use letters, digits, : . and -")
    if comment not in _COMMENT_STYLES:
        raise TemplateRuntimeError(f"comment is {comment!r}; it must be 'html' or 'hash'")
    marker = _COMMENT_STYLES[comment].format
    block_id = name.partition("@")[0]
    lines = [marker(f"baker:begin {name}"), body.strip("\n"), marker(f"baker:end {block_id}")]
    return "\n".join(filter(None, lines))


class BakerExtension(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        environment.filters["baker_block"] = baker_block
