"""A package that a manifest declares."""

from collections.abc import Iterator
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


def normalise(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def pairs(packages: Any, **where: Any) -> Iterator[Dependency]:
    for name, spec in as_dict(packages).items():
        constraint = spec if isinstance(spec, str) else get(spec, ("version",))
        yield Dependency(normalise(name), str(constraint or ""), **where)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
