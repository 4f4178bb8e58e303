"""A Jinja extension for Copier templates: `_jinja_extensions: [baker_jinja.BakerExtension]`."""

import os
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, TemplateRuntimeError, pass_context
from jinja2.ext import Extension
from jinja2.runtime import Context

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


@pass_context
def baker_recipe(context: Context) -> str:
    """The recipe that `baker init` would choose for the folder that Copier writes to."""
    return str(context["recipe"]) if _is_under_baker() else _inspect(context, None)[0]


@pass_context
def baker_facts(context: Context, recipe: str | None = None) -> dict[str, Any]:
    """What `recipe`, or else the detected one, finds in the folder that Copier writes to."""
    # baker renders in a temporary folder, and passes the project's facts as an answer.
    return dict(context["facts"]) if _is_under_baker() else _inspect(context, recipe)[1]


def _is_under_baker() -> bool:
    return "BAKER_RENDER" in os.environ


def _inspect(context: Context, name: str | None) -> tuple[str, dict[str, Any]]:
    from baker.api import BakerError
    from baker.api.recipes import inspect_folder

    root = Path(context.get("_copier_conf", {}).get("dst_path", ".")).resolve()
    try:
        return inspect_folder(root, name)
    except BakerError as error:
        raise TemplateRuntimeError(str(error)) from None


class BakerExtension(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        environment.filters["baker_block"] = baker_block
        environment.globals |= {"baker_facts": baker_facts, "baker_recipe": baker_recipe}
