"""pyproject.toml and requirements files."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from baker.formats.values import get
from baker.manifests.dependency import Dependency, as_dict, as_list, normalise, pairs
from baker.manifests.shared_files import SharedFiles

_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[(<>=!~][^;#\\]*)?)(?:[;#@\\]|$)"


def in_pyproject(data: Any) -> list[Dependency]:
    return [*_standard(data), *_poetry(get(data, ("tool", "poetry")))]


def _standard(data: Any) -> Iterator[Dependency]:
    yield from _requirements(get(data, ("project", "dependencies")))
    yield from _requirements(get(data, ("tool", "uv", "dev-dependencies")), runtime=False)
    groups = as_dict(get(data, ("dependency-groups",)))
    defaults = get(data, ("tool", "uv", "default-groups"))
    installed = list(groups) if defaults == "all" else ["dev"] if defaults is None else defaults
    installed = _with_included(groups, as_list(installed))
    poetry = as_dict(get(data, ("tool", "poetry", "group")))
    uses_poetry = "poetry" in str(get(data, ("build-system",))) or get(data, ("tool", "poetry"))
    for name, lines in groups.items():
        optional = get(poetry, (name, "optional")) if uses_poetry else name not in installed
        group = name if optional else ""
        yield from _requirements(lines, runtime=False, group=group, declared_group=name)
    for name, lines in as_dict(get(data, ("project", "optional-dependencies"))).items():
        yield from _requirements(lines, runtime=False, extra=name)


def _with_included(groups: dict[str, Any], names: list[Any]) -> list[Any]:
    names = list(names)
    for name in names:
        included = [get(item, ("include-group",)) for item in as_list(groups.get(str(name)))]
        names += [other for other in included if other and other not in names]
    return names


def _poetry(poetry: Any) -> Iterator[Dependency]:
    yield from pairs(get(poetry, ("dependencies",)))
    yield from pairs(get(poetry, ("dev-dependencies",)), runtime=False)
    for name, group in as_dict(get(poetry, ("group",))).items():
        optional = name if get(group, ("optional",)) else ""
        yield from pairs(get(group, ("dependencies",)), runtime=False, group=optional)


def in_requirements(files: SharedFiles, path: str, seen: set[str]) -> Iterator[Dependency]:
    seen.add(path)
    lines = (files.text(path) or "").split("\n")
    yield from _requirements(lines)
    for line in lines:
        if include := re.match(r"\s*(?:-r|--requirement)[ =]*(\S+)", line):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), include[1]))
            if other not in seen and files.worktree.shares(other):
                yield from in_requirements(files, other, seen)


def _requirements(lines: Any, **where: Any) -> Iterator[Dependency]:
    for line in as_list(lines):
        if isinstance(line, str) and (requirement := re.match(_REQUIREMENT, line)):
            yield Dependency(normalise(requirement[1]), requirement[2].strip(), **where)
