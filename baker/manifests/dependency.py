"""A package that a manifest declares, and what the manifest as a whole is for."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from baker.formats.values import get


class Dependency(NamedTuple):
    name: str
    constraint: str
    runtime: bool = True
    # The extra or group to ask for, where a plain install leaves the package out.
    extra: str = ""
    group: str = ""
    # The standard dependency group that lists it; pip installs none unasked.
    declared_group: str = ""
    # The workspace member that declares it.
    folder: str = ""


class Purpose(IntEnum):
    """How surely a manifest describes a product, and not just the tools around one."""

    TOOLS = 0
    UNCLEAR = 1
    PACKAGE = 2
    # It uses an application framework, or its language is not one for odd scripts.
    PRODUCT = 3


def normalise(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def pairs(packages: Any, **where: Any) -> Iterator[Dependency]:
    for name, spec in as_dict(packages).items():
        constraint = spec if isinstance(spec, str) else get(spec, ("version",))
        yield Dependency(normalise(name), str(constraint or ""), **where)


def members_in(workspace: Any) -> list[str]:
    """The patterns of a table with `members` and `exclude`. An excluded one starts with `!`."""
    excluded = [f"!{pattern}" for pattern in as_list(get(workspace, ("exclude",)))]
    return [*map(str, as_list(get(workspace, ("members",)))), *excluded]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
