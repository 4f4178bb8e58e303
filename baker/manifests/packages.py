"""The packages that a manifest declares, and the versions that its lock file pins."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from baker.formats.values import get
from baker.manifests import python
from baker.manifests.dependency import Dependency, as_list, normalise, pairs
from baker.manifests.shared_files import SharedFiles
from baker.manifests.workspaces import members

_UNSCOPED_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "requirements/base.txt",
    "requirements/dev.txt",
    "requirements/local.txt",
    "requirements/test.txt",
    "Pipfile",
    "Gemfile",
    "Cargo.toml",
)
_LOCKS = {
    "composer.json": ("composer.lock",),
    "package.json": ("package-lock.json",),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "Gemfile": ("Gemfile.lock",),
    "Cargo.toml": ("Cargo.lock",),
}
# The tables of run-time and of development dependencies.
_TABLES = {
    "composer.json": ("require", "require-dev"),
    "Pipfile": ("packages", "dev-packages"),
    "Cargo.toml": ("dependencies", "dev-dependencies"),
}
_GEM = r"""(?m)^[ \t]*gem[ (]+["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*)"""
_MODULE = r"(?m)^(?:require |tool |[ \t]+)([\w.-]+\.\w+/\S+)(?: (v\S+))?[ \t]*(// indirect)?"


def manifests_for(packages: tuple[str, ...]) -> Iterable[str]:
    """A name's shape tells its registry: @scope/name, host.com/name or vendor/name."""
    if all(name.startswith("@") for name in packages):
        return ["package.json"]
    if all("/" in name for name in packages):
        return ["go.mod" if "." in packages[0].partition("/")[0] else "composer.json"]
    return _UNSCOPED_MANIFESTS


def declared(files: SharedFiles, path: str) -> list[Dependency]:
    """The manifest's packages and its workspace members', the easiest to install first."""
    found = list(own_packages(files, path))
    for folder in members(files, path):
        member = own_packages(files, posixpath.join(folder, path))
        found += [dependency._replace(folder=folder) for dependency in member]
    return sorted(found, key=lambda dependency: bool(dependency.extra or dependency.group))


def own_packages(files: SharedFiles, path: str) -> Iterable[Dependency]:
    name = posixpath.basename(path)
    if name.endswith((".txt", ".in")):
        return python.in_requirements(files, path, set())
    if name == "Gemfile":
        gems = re.findall(_GEM, files.text(path) or "")
        return [Dependency(normalise(gem), re.sub("[\"']", " ", limits)) for gem, limits in gems]
    if name == "go.mod":
        return _modules(files.text(path) or "")
    data: Any = files.data(path)
    if name == "pyproject.toml":
        return python.in_pyproject(data)
    runtime, development = _TABLES.get(name, ("dependencies", "devDependencies"))
    return [
        *pairs(get(data, ("workspace", runtime))),
        *pairs(get(data, (runtime,))),
        *pairs(get(data, (development,)), runtime=False),
    ]


def locks_of(manifest: str) -> list[str]:
    folder, name = posixpath.split(manifest)
    return [posixpath.join(folder, lock) for lock in _LOCKS.get(name, ())]


def locked_version(files: SharedFiles, lock: str, package: str) -> str | None:
    name = posixpath.basename(lock)
    if name == "composer.lock":
        data = files.data(lock)
        entries = as_list(get(data, ("packages",))) + as_list(get(data, ("packages-dev",)))
        version = next((e.get("version") for e in entries if get(e, ("name",)) == package), None)
    elif name == "package-lock.json":
        version = get(files.data(lock), ("packages", f"node_modules/{package}", "version"))
    else:
        # Parsing the whole of a large lock would take longer than all the rest of a sync.
        spelling = re.escape(normalise(package)).replace(r"\-", "[-_]")
        table, line = (
            rf'\nname = "{spelling}"\nversion = "([^"\n]+)"',
            rf"\n    {spelling} \((.+)\)",
        )
        found = re.search(line if name == "Gemfile.lock" else table, files.text(lock) or "")
        version = found and found[1]
    return version if isinstance(version, str) else None


def _modules(text: str) -> Iterator[Dependency]:
    """Each under its path without the major version."""
    for path, version, indirect in re.findall(_MODULE, text):
        if not indirect:
            yield Dependency(normalise(re.sub(r"/v\d+(?=/|$)", "", path)), version)
