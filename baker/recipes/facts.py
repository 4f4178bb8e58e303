"""Answer a recipe's probes from the project's files."""

from collections.abc import Iterable, Iterator
from typing import Any

from baker.formats.values import canonical
from baker.manifests import packages, places, workspaces
from baker.manifests.dependency import Dependency, normalise
from baker.manifests.formats import own_packages
from baker.manifests.scripts import jobs_of
from baker.manifests.shared_files import is_lock_file
from baker.manifests.versions import VERSION_FORMATS
from baker.project.worktree import Worktree
from baker.recipes.probe import Fact, Probe
from baker.report import Report

VALUE_LENGTH_LIMIT = 200
_MATCHES_READ = 100


class Inspector:
    def __init__(
        self, worktree: Worktree, report: Report, folder: str = "", ruled_out: str = ""
    ) -> None:
        self._ruled_out = ruled_out
        self._files = workspaces.files_in(worktree, report, folder)
        self._declared: dict[str, dict[str, list[Dependency]]] = {}

    def facts(self, facts: Iterable[Fact]) -> dict[str, Any]:
        """What is unknown is left out."""
        found = {}
        for fact in facts:
            answers = (self._answer(probe) for probe in fact.probes)
            value = next((answer for answer in answers if answer is not None), fact.default)
            if value is not None:
                found[fact.name] = value
        return found

    def finds(self, probe: Probe) -> bool:
        return bool(self._answer(probe))

    def _answer(self, probe: Probe) -> Any:
        names = tuple(probe.files or packages.manifests_for(probe.packages))
        if probe.format == "folders":
            return [folder for name in names for folder in self._folders(probe, name)] or None
        if probe.asks_existence and probe.then is not None and names and all(map(_is_deep, names)):
            # There may be thousands of them.
            is_there = any(self._files.has_any(name.removeprefix("**/*")) for name in names)
            return probe.then if is_there else probe.otherwise
        paths = [path for name in names for path in self._files.matching(name)[:_MATCHES_READ]]
        if probe.format == "names":
            return list(filter(places.can_be_shown, paths)) or None
        if probe.format == "users":
            return self._users(probe, paths)
        for path in paths:
            found = self._look(probe, path)
            if found is not None:
                value = self._value(found, probe, path) if probe.then is None else probe.then
                if value is not None:
                    return value
        if probe.otherwise is None:
            return None
        readable = [p for p in paths if not is_lock_file(p) or self._files.text(p)]
        return probe.otherwise if probe.asks_existence or readable else None

    def _value(self, found: Any, probe: Probe, path: str) -> Any:
        if probe.format != "jobs":
            return _format(found, probe.format)

        def in_members(script: str) -> set[str]:
            members = workspaces.member_manifests(self._files, path)
            found = (_at(self._files.data(each), f"{probe.path}.{script}") for each in members)
            return {command for command in found if isinstance(command, str)}

        return jobs_of(found, in_members, self._ruled_out) if isinstance(found, dict) else None

    def _look(self, probe: Probe, path: str) -> Any:
        if probe.packages:
            found = self._package(probe, path)
        elif probe.path:
            found = _at(self._files.data(path), probe.path)
        elif probe.after:
            _, is_there, rest = f"\n{self._files.text(path) or ''}".partition(probe.after)
            found = rest.partition("\n")[0] if is_there else None
            found = found.partition(probe.before)[0] if found and probe.before else found
        else:
            found = self._files.text(path) if probe.contains or probe.then is None else True
        if probe.contains and found is not None:
            # The line break in front lets "\nword" match a first line too.
            text = "\n" + found if isinstance(found, str) else canonical(found)
            return found if probe.contains in text else None
        return found

    def _folders(self, probe: Probe, name: str) -> list[str]:
        def declares(folder: str) -> bool:
            found = own_packages(self._files, f"{folder}/{name}")
            return any(dependency.name in map(normalise, probe.packages) for dependency in found)

        folders = filter(places.can_be_shown, workspaces.folders_with(self._files, name))
        return [folder for folder in folders if not probe.packages or declares(folder)]

    def _users(self, probe: Probe, paths: list[str]) -> dict[str, Any] | None:
        """`then` as the name, and the members that declare the package. None if the top does."""
        folders = {
            dependency.folder
            for path in paths
            for package in probe.packages
            for dependency in self._dependencies(path, package, probe.runtime)
        }
        own = sorted(f for f in folders if places.can_be_shown(f) and places.is_product(f))
        name = probe.then or next(iter(probe.packages), "")
        return {"name": name, "folders": [] if "" in own else own} if own else None

    def _package(self, probe: Probe, path: str) -> Any:
        for package in probe.packages:
            if is_lock_file(path):
                if version := packages.locked_version(self._files, path, package):
                    return _format(version, "version")
            elif dependency := next(self._dependencies(path, package, probe.runtime), None):
                if probe.then is not None:
                    return True
                if probe.format == "location":
                    fields = ("folder", "extra", "group", "declared_group")
                    return {"file": path, **{key: getattr(dependency, key) for key in fields}}
                # A range is worded later, from the constraint as it stands.
                wording = "" if probe.format == "range" else "version"
                return self._version(path, package) or _format(dependency.constraint, wording)
        return None

    def _dependencies(self, path: str, package: str, runtime: bool) -> Iterator[Dependency]:
        if path not in self._declared:
            self._declared[path] = {}
            for dependency in packages.declared(self._files, path):
                self._declared[path].setdefault(dependency.name, []).append(dependency)
        return (d for d in self._declared[path].get(normalise(package), ()) if d.runtime >= runtime)

    def _version(self, manifest: str, package: str) -> Any:
        for lock in packages.locks_of(manifest):
            if version := packages.locked_version(self._files, lock, package):
                return _format(version, "version")
        return None


class NoProject(Inspector):
    """Answers as for an empty folder, which is all that plain Copier knows."""

    def __init__(self) -> None:
        pass

    def _answer(self, probe: Probe) -> Any:
        return probe.otherwise if probe.asks_existence else None


def _is_deep(name: str) -> bool:
    return name.startswith("**/*")


def _at(data: Any, dotted: str) -> Any:
    """Follow a dotted path, in which a key may itself hold dots."""
    if isinstance(data, list):
        data = {str(index): item for index, item in enumerate(data)}
    if not isinstance(data, dict):
        return None
    if dotted in data:
        return data[dotted]
    for key in data:
        rest = dotted.removeprefix(f"{key}.")
        if rest != dotted and (found := _at(data[key], rest)) is not None:
            return found
    return None


def _format(value: Any, format_name: str) -> Any:
    if format_name in VERSION_FORMATS:
        return VERSION_FORMATS[format_name](str(value)) or None
    if format_name == "keys":
        return sorted(map(str, value)) if isinstance(value, dict) else None
    if isinstance(value, dict):
        return {k: _format(v, "") or "" for k, v in value.items()} if format_name else None
    if isinstance(value, bool | list):
        return value if isinstance(value, bool) else None
    printable = "".join(c if c.isprintable() else " " for c in str(value)[:VALUE_LENGTH_LIMIT])
    return " ".join(printable.split()) or None
