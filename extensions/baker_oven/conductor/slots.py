"""Load addons from entry points. The built-in ones have no other way in."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from baker.api import BakerError, suggest


@cache
def addon(slot: str, name: str) -> Any:
    offered = entry_points(group=f"baker.oven.{slot}")
    if name not in offered.names:
        raise BakerError(f"no {slot} addon is named '{name}'", suggest(name, sorted(offered.names)))
    try:
        return offered[name].load()
    except Exception as error:
        raise BakerError(
            f"the {slot} addon '{name}' does not load: {error}", "Install it again."
        ) from None
