"""A probe looks for one thing in a project's files. Facts, detection and conditions are probes."""

from typing import Any, NamedTuple

from baker.formats.table import Table

FORMATS = ("version", "major", "range", "location", "keys", "folders", "names", "jobs", "users")
_SPELLINGS = {
    "files": ("file", "from"),
    "path": ("json_path", "toml_path", "path"),
    "packages": ("package", "if_package"),
    "contains": ("if_contains", "contains"),
}
_KEYS = (*sum(_SPELLINGS.values(), ()), "after", "before", "runtime", "then", "else", "format")


class Probe(NamedTuple):
    files: tuple[str, ...] = ()
    path: str = ""
    packages: tuple[str, ...] = ()
    contains: str = ""
    # Count only the packages that the project needs at run time.
    runtime: bool = False
    format: str = ""
    # With `then`, the probe asks whether a thing is there; without, what its value is.
    then: Any = None
    otherwise: Any = None
    # The value is the rest of the line that holds this text.
    after: str = ""
    # And it ends at this text.
    before: str = ""

    @property
    def asks_existence(self) -> bool:
        return not (self.path or self.packages or self.contains or self.after)


class Fact(NamedTuple):
    name: str
    probes: tuple[Probe, ...]
    default: Any


def read_probe(table: Table, *other_keys: str, inherited: Probe | None = None) -> Probe:
    table.allow_only(*_KEYS, *other_keys)
    outer = inherited or Probe()
    key = {
        field: next((name for name in names if name in table), names[0])
        for field, names in _SPELLINGS.items()
    }
    probe = Probe(
        files=table.strings(key["files"]) or outer.files,
        path=table.string(key["path"], ""),
        packages=table.strings(key["packages"]),
        contains=table.string(key["contains"], ""),
        runtime=table.flag("runtime") or outer.runtime,
        format=table.choice("format", FORMATS, outer.format),
        then=table.plain_value("then"),
        otherwise=table.plain_value("else"),
        after=table.string("after", ""),
        before=table.string("before", outer.before),
    )
    if not (probe.files or probe.packages or "first" in table):
        raise table.error(None, "this names no file to read", 'Add file = "...".')
    wants_value = (
        any((probe.path, probe.after, probe.format, "package" in table)) and not probe.contains
    )
    return probe._replace(then=True) if probe.then is None and not wants_value else probe


def read_facts(recipe: Table) -> tuple[Fact, ...]:
    """Both `[[facts]]` with a name in each, and `[facts]` with names as keys."""
    if isinstance(recipe.data.get("facts"), dict):
        by_name = recipe.table("facts")
        return tuple(_read_fact(name, by_name.table(name)) for name in by_name.data)
    return tuple(_read_fact(table.string("name"), table) for table in recipe.tables("facts"))


def _read_fact(name: str, table: Table) -> Fact:
    probe = read_probe(table, "name", "default", "first")
    alternatives = tuple(read_probe(each, inherited=probe) for each in table.tables("first"))
    return Fact(name, alternatives or (probe,), table.plain_value("default"))
