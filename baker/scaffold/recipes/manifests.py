"""The packages that a manifest declares, and the versions that its lock file pins."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from baker.formats.values import get
from baker.scaffold.recipes.shared_files import SharedFiles

DEFAULT_MANIFESTS = (
    "composer.json",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "requirements/dev.txt",
    "requirements/test.txt",
    "Pipfile",
)
_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[(<>=!~][^;#\\]*)?)(?:[;#@\\]|$)"
_LOCKS = {
    "composer.json": ("composer.lock",),
    "package.json": ("package-lock.json",),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
}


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


def declared(files: SharedFiles, path: str) -> list[Dependency]:
    """The manifest's packages and its workspace members', the easiest to install first."""
    found = list(_own(files, path))
    for folder in _members(files, path):
        member = posixpath.join(folder, path)
        found += [dependency._replace(folder=folder) for dependency in _own(files, member)]
    return sorted(found, key=lambda dependency: bool(dependency.extra or dependency.group))


def locks_of(manifest: str) -> list[str]:
    folder, name = posixpath.split(manifest)
    return [posixpath.join(folder, lock) for lock in _LOCKS.get(name, ())]


def locked_version(files: SharedFiles, lock: str, package: str) -> str | None:
    name = posixpath.basename(lock)
    if name == "composer.lock":
        data = files.data(lock)
        entries = _list(get(data, ("packages",))) + _list(get(data, ("packages-dev",)))
        version = next((e.get("version") for e in entries if get(e, ("name",)) == package), None)
    elif name == "package-lock.json":
        version = get(files.data(lock), ("packages", f"node_modules/{package}", "version"))
    else:
        # Parsing the whole of a large TOML lock would take longer than all the rest of a sync.
        entry = rf'\nname = "{re.escape(normalise(package))}"\nversion = "([^"\n]+)"'
        found = re.search(entry, files.text(lock) or "")
        version = found and found[1]
    return version if isinstance(version, str) else None


def _own(files: SharedFiles, path: str) -> Iterable[Dependency]:
    name = posixpath.basename(path)
    if name.endswith((".txt", ".in")):
        return _requirements_file(files, path, set())
    data = files.data(path)
    if name == "pyproject.toml":
        return [*_standard_python(data), *_poetry(get(data, ("tool", "poetry")))]
    runtime, development = {
        "composer.json": ("require", "require-dev"),
        "Pipfile": ("packages", "dev-packages"),
    }.get(name, ("dependencies", "devDependencies"))
    return [*_pairs(get(data, (runtime,))), *_pairs(get(data, (development,)), runtime=False)]


def _standard_python(data: Any) -> Iterator[Dependency]:
    yield from _requirements(get(data, ("project", "dependencies")))
    yield from _requirements(get(data, ("tool", "uv", "dev-dependencies")), runtime=False)
    groups = _dict(get(data, ("dependency-groups",)))
    defaults = get(data, ("tool", "uv", "default-groups"))
    installed = list(groups) if defaults == "all" else ["dev"] if defaults is None else defaults
    installed = _with_included(groups, _list(installed))
    poetry = _dict(get(data, ("tool", "poetry", "group")))
    uses_poetry = "poetry" in str(get(data, ("build-system",))) or get(data, ("tool", "poetry"))
    for name, lines in groups.items():
        optional = get(poetry, (name, "optional")) if uses_poetry else name not in installed
        group = name if optional else ""
        yield from _requirements(lines, runtime=False, group=group, declared_group=name)
    for name, lines in _dict(get(data, ("project", "optional-dependencies"))).items():
        yield from _requirements(lines, runtime=False, extra=name)


def _with_included(groups: dict[str, Any], names: list[Any]) -> list[Any]:
    names = list(names)
    for name in names:
        included = [get(item, ("include-group",)) for item in _list(groups.get(str(name)))]
        names += [other for other in included if other and other not in names]
    return names


def _poetry(poetry: Any) -> Iterator[Dependency]:
    yield from _pairs(get(poetry, ("dependencies",)))
    yield from _pairs(get(poetry, ("dev-dependencies",)), runtime=False)
    for name, group in _dict(get(poetry, ("group",))).items():
        optional = name if get(group, ("optional",)) else ""
        yield from _pairs(get(group, ("dependencies",)), runtime=False, group=optional)


def _requirements_file(files: SharedFiles, path: str, seen: set[str]) -> Iterator[Dependency]:
    seen.add(path)
    lines = (files.text(path) or "").split("\n")
    yield from _requirements(lines)
    for line in lines:
        if include := re.match(r"\s*(?:-r|--requirement)[ =]*(\S+)", line):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), include[1]))
            if other not in seen and files.worktree.shares(other):
                yield from _requirements_file(files, other, seen)


def _requirements(lines: Any, **where: Any) -> Iterator[Dependency]:
    for line in _list(lines):
        if isinstance(line, str) and (requirement := re.match(_REQUIREMENT, line)):
            yield Dependency(normalise(requirement[1]), requirement[2].strip(), **where)


def _pairs(packages: Any, **where: Any) -> Iterator[Dependency]:
    for name, spec in _dict(packages).items():
        constraint = spec if isinstance(spec, str) else get(spec, ("version",))
        yield Dependency(normalise(name), str(constraint or ""), **where)


def _members(files: SharedFiles, path: str) -> list[str]:
    if path == "pyproject.toml":
        workspace = get(files.data(path), ("tool", "uv", "workspace"))
        patterns, excluded = get(workspace, ("members",)), get(workspace, ("exclude",))
    elif path == "package.json":
        workspace = get(files.data(path), ("workspaces",))
        patterns, excluded = get(workspace, ("packages",)) or workspace, None
    else:
        return []
    if not patterns:
        return []
    folders = map(posixpath.dirname, files.worktree.files_named(path))
    return [f for f in folders if _matches(f, patterns) and not _matches(f, excluded)]


def _matches(folder: str, patterns: Any) -> bool:
    from fnmatch import fnmatchcase

    globs = [posixpath.normpath(str(pattern)) for pattern in _list(patterns)]
    return any(
        fnmatchcase(folder, glob) and ("**" in glob or glob.count("/") == folder.count("/"))
        for glob in globs
    )


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
