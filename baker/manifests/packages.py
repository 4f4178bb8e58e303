"""The packages that a manifest declares, and the versions that its lock file pins."""

import posixpath
import re
from collections.abc import Iterable

from baker.formats.values import get
from baker.manifests.dependency import Dependency, as_list, normalise
from baker.manifests.formats import format_of, own_packages
from baker.manifests.shared_files import SharedFiles
from baker.manifests.workspaces import member_manifests

# These lock files only show which package manager a project uses.
_UNREAD_LOCKS = ("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "mix.lock")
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
    for member in member_manifests(files, path):
        folder = posixpath.dirname(member)
        found += [dependency._replace(folder=folder) for dependency in own_packages(files, member)]
    return sorted(found, key=lambda dependency: bool(dependency.extra or dependency.group))


def locks_of(manifest: str) -> list[str]:
    format_, folder = format_of(manifest), posixpath.dirname(manifest)
    locks = format_.locks if format_ else ()
    return [posixpath.join(folder, lock) for lock in locks if lock not in _UNREAD_LOCKS]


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
