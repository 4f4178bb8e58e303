"""Answer a recipe's probes from the project's files."""

from collections.abc import Iterable
from typing import Any

from baker.formats.values import canonical
from baker.manifests import packages, workspaces
from baker.manifests.dependency import Dependency, normalise
from baker.manifests.shared_files import SharedFiles, is_lock_file
from baker.manifests.versions import VERSION_FORMATS
from baker.project.worktree import Worktree
from baker.recipes.probe import Fact, Probe
from baker.report import Report

VALUE_LENGTH_LIMIT = 200


class Inspector:
    def __init__(self, worktree: Worktree, report: Report) -> None:
        self._files = SharedFiles(worktree, report)
        self._declared: dict[str, list[Dependency]] = {}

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
        names = probe.files or packages.manifests_for(probe.packages)
        if probe.format == "folders":
            return [folder for name in names for folder in self._folders(probe, name)] or None
        paths = list(filter(self._files.exists, names))
        for path in paths:
            found = self._look(probe, path)
            if found is not None:
                value = _format(found, probe.format) if probe.then is None else probe.then
                if value is not None:
                    return value
        if probe.otherwise is None:
            return None
        readable = [p for p in paths if not is_lock_file(p) or self._files.text(p)]
        return probe.otherwise if probe.asks_existence or readable else None

    def _look(self, probe: Probe, path: str) -> Any:
        if probe.packages:
            found = self._package(probe, path)
        elif probe.path:
            found = _at(self._files.data(path), probe.path)
        elif probe.after:
            _, is_there, rest = f"\n{self._files.text(path) or ''}".partition(probe.after)
            found = rest.partition("\n")[0] if is_there else None
        else:
            found = self._files.text(path) if probe.contains or probe.then is None else True
        if probe.contains and found is not None:
            # The line break in front lets "\nword" match a first line too.
            text = "\n" + found if isinstance(found, str) else canonical(found)
            return found if probe.contains in text else None
        return found

    def _folders(self, probe: Probe, name: str) -> list[str]:
        def declares(folder: str) -> bool:
            found = packages.own_packages(self._files, f"{folder}/{name}")
            return any(dependency.name in map(normalise, probe.packages) for dependency in found)

        folders = filter(str.isprintable, workspaces.folders_with(self._files, name))
        return [folder for folder in folders if not probe.packages or declares(folder)]

    def _package(self, probe: Probe, path: str) -> Any:
        for package in probe.packages:
            if is_lock_file(path):
                if version := packages.locked_version(self._files, path, package):
                    return _format(version, "version")
            elif dependency := self._dependency(path, package, probe.runtime):
                if probe.then is not None:
                    return True
                if probe.format == "location":
                    fields = ("folder", "extra", "group", "declared_group")
                    return {"file": path, **{key: getattr(dependency, key) for key in fields}}
                # A range is worded later, from the constraint as it stands.
                wording = "" if probe.format == "range" else "version"
                return self._version(path, package) or _format(dependency.constraint, wording)
        return None

    def _dependency(self, path: str, package: str, runtime: bool) -> Dependency | None:
        if path not in self._declared:
            self._declared[path] = packages.declared(self._files, path)
        name = normalise(package)
        matches = (d for d in self._declared[path] if d.name == name and d.runtime >= runtime)
        return next(matches, None)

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
