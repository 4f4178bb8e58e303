"""pyproject.toml and requirements files."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from baker.formats.values import get
from baker.manifests.dependency import (
    Dependency,
    Purpose,
    as_dict,
    as_list,
    members_in,
    normalise,
    pairs,
)
from baker.manifests.shared_files import SharedFiles

_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[(<>=!~][^;#\\]*)?)(?:[;#@\\]|$)"
_FRAMEWORKS = {"django", "fastapi", "flask", "litestar", "starlette", "aiohttp", "streamlit"}
_TOOLS = r"(mkdocs|sphinx|myst|furo|pre-commit|ruff|black|flake8|pylint|codespell|yamllint)\b"


def in_pyproject(files: SharedFiles, path: str) -> list[Dependency]:
    data = files.data(path)
    return [*_standard(data), *_poetry(get(data, ("tool", "poetry")))]


def workspace(files: SharedFiles, path: str) -> list[str]:
    return members_in(get(files.data(path), ("tool", "uv", "workspace")))


def purpose(files: SharedFiles, path: str, needed: set[str]) -> Purpose:
    data = files.data(path) if path.endswith(".toml") else None
    if needed & _FRAMEWORKS:
        return Purpose.PRODUCT
    if path.endswith(".py") or get(data, ("build-system",)):
        return Purpose.PACKAGE
    if any(re.match(_TOOLS, name) for name in needed):
        return Purpose.TOOLS
    return Purpose.UNCLEAR if needed or get(data, ("project",)) else Purpose.TOOLS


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
    extras = as_dict(get(poetry, ("extras",))).items()
    extra_of = {name: extra for extra, names in extras for name in map(str, as_list(names))}
    for name, spec in as_dict(get(poetry, ("dependencies",))).items():
        is_optional = bool(get(spec, ("optional",)))
        extra = extra_of.get(name, "") if is_optional else ""
        yield from pairs({name: spec}, runtime=not is_optional, extra=extra)
    yield from pairs(get(poetry, ("dev-dependencies",)), runtime=False)
    for name, group in as_dict(get(poetry, ("group",))).items():
        optional = name if get(group, ("optional",)) else ""
        yield from pairs(get(group, ("dependencies",)), runtime=False, group=optional)


def in_requirements(
    files: SharedFiles, path: str, seen: set[str] | None = None
) -> Iterator[Dependency]:
    seen = set() if seen is None else seen
    seen.add(path)
    lines = (files.text(path) or "").split("\n")
    yield from _requirements(lines)
    for line in lines:
        if include := re.match(r"\s*(?:-r|--requirement)[ =]*(\S+)", line):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), include[1]))
            if other not in seen and files.worktree.shares(posixpath.normpath(files.label(other))):
                yield from in_requirements(files, other, seen)


def _requirements(lines: Any, **where: Any) -> Iterator[Dependency]:
    for line in as_list(lines):
        if isinstance(line, str) and (requirement := re.match(_REQUIREMENT, line)):
            yield Dependency(normalise(requirement[1]), requirement[2].strip(), **where)
