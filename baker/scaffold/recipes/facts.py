"""Answer a recipe's probes from the project's files."""

from collections.abc import Iterable
from typing import Any

from baker.formats.values import canonical
from baker.project.git import Worktree
from baker.scaffold.recipes import manifests
from baker.scaffold.recipes.probe import Fact, Probe
from baker.scaffold.recipes.shared_files import SharedFiles, is_lock_file
from baker.scaffold.recipes.versions import VERSION_FORMATS
from baker.scaffold.report import Report

VALUE_LENGTH_LIMIT = 200


class Inspector:
    def __init__(self, worktree: Worktree, report: Report) -> None:
        self._files = SharedFiles(worktree, report)
        self._declared: dict[str, list[manifests.Dependency]] = {}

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
        paths = list(filter(self._files.exists, probe.files or _manifests_for(probe.packages)))
        for path in paths:
            found = self._look(probe, path)
            if found is not None:
                value = _format(found, probe.format) if probe.then is None else probe.then
                if value is not None:
                    return value
        if probe.otherwise is None:
            return None
        asks_existence = not (probe.path or probe.packages or probe.contains)
        readable = [p for p in paths if not is_lock_file(p) or self._files.text(p)]
        return probe.otherwise if asks_existence or readable else None

    def _look(self, probe: Probe, path: str) -> Any:
        if probe.packages:
            found = self._package(probe, path)
        elif probe.path:
            found = _at(self._files.data(path), probe.path)
        else:
            found = self._files.text(path) if probe.contains or probe.then is None else True
        if probe.contains and found is not None:
            # The line break in front lets "\nword" match a first line too.
            text = "\n" + found if isinstance(found, str) else canonical(found)
            return found if probe.contains in text else None
        return found

    def _package(self, probe: Probe, path: str) -> Any:
        for package in probe.packages:
            if is_lock_file(path):
                if version := manifests.locked_version(self._files, path, package):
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

    def _dependency(self, path: str, package: str, runtime: bool) -> manifests.Dependency | None:
        if path not in self._declared:
            self._declared[path] = manifests.declared(self._files, path)
        name = manifests.normalise(package)
        matches = (d for d in self._declared[path] if d.name == name and d.runtime >= runtime)
        return next(matches, None)

    def _version(self, manifest: str, package: str) -> Any:
        for lock in manifests.locks_of(manifest):
            if version := manifests.locked_version(self._files, lock, package):
                return _format(version, "version")
        return None


def _manifests_for(packages: tuple[str, ...]) -> Iterable[str]:
    """Only Composer's names have a vendor in front, and only npm's an @."""
    if all(name.startswith("@") for name in packages):
        return ["package.json"]
    if all("/" in name for name in packages):
        return ["composer.json"]
    return [name for name in manifests.DEFAULT_MANIFESTS if name != "composer.json"]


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
    if isinstance(value, dict):
        return {k: _format(v, "") or "" for k, v in value.items()} if format_name else None
    if isinstance(value, bool | list):
        return value if isinstance(value, bool) else None
    printable = "".join(c if c.isprintable() else " " for c in str(value)[:VALUE_LENGTH_LIMIT])
    return " ".join(printable.split()) or None
