"""The lock: each unit's last pristine text, which is the base of the next merge."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from baker import __version__
from baker.errors import BakerError, MachineError
from baker.formats import toml
from baker.formats.text import MEGABYTE, split_lines
from baker.scaffold.recipes.recipe import Origin
from baker.scaffold.units import ENTRY_KINDS, Address, Kind

LOCK_FILE = ".baker/lock.toml"
LOCK_SIZE_LIMIT = 50 * MEGABYTE
FORMAT = 1
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_HEADER = """\
# baker merges your edits against the texts below. Commit this file; do not edit it.
# After a git conflict here, run `baker sync`.
"""


class Record(NamedTuple):
    address: Address
    text: str
    from_recipe: bool = False
    # The user had the same thing before baker came, so baker may update it but never removes it.
    adopted: bool = False
    # The digest of a mirror's differing copy that the user chose to keep.
    variant: str = ""
    # Git ignored the file where the lock was written, so a clone may lack it.
    ignored: bool = False


class Host(NamedTuple):
    """What to know about a file with blocks or entries in order to leave it as it was found."""

    path: str
    # Set when baker made the file: what it holds without baker's units.
    frame: str | None = None
    # Containers that were already there and empty. No keys at all stand for a JSON file without
    # braces; a YAML key followed by a value, for that value standing alone in place of a list.
    empty: tuple[tuple[str, ...], ...] = ()
    unterminated: bool = False
    # The file's own text now lives in AGENTS.md.
    moved: bool = False


class RecipeSource(NamedTuple):
    # As baker.toml has it.
    name: str
    origin: Origin
    # For a remote recipe: its URL with any pin, and what that led to.
    source: str = ""
    tag: str = ""
    commit: str = ""
    # Its own template stands in for baker's core.
    owns_core: bool = False

    def is_named(self, name: str) -> bool:
        return self.name.lower() == name.lower()


class Lock(NamedTuple):
    baker: str = __version__
    # Several only after a git conflict.
    recipes: tuple[RecipeSource, ...] = ()
    records: tuple[Record, ...] = ()
    hosts: tuple[Host, ...] = ()
    # Addresses that just one side of a git conflict has.
    one_sided: frozenset[Address] = frozenset()
    needs_repair: bool = False
    # Digests of what baker.toml said, by which doctor tells a forgotten sync from an update.
    settings: tuple[tuple[str, str], ...] = ()
    # The lock of the Go program of the same name, which has hashes in place of texts.
    inherited: dict[str, Any] | None = None

    def covers(self, other: "Lock") -> bool:
        """Whether writing `other` would add nothing that a clone needs."""

        def essence(lock: Lock) -> object:
            records = {(r.address, r.text, r.variant) for r in lock.records}
            return lock.recipes, lock.settings, lock.needs_repair, records

        # Teammates' personal ignore rules differ, and must not take turns changing the lock.
        own, others = ({r.address for r in lock.records if r.ignored} for lock in (self, other))
        return essence(self) == essence(other) and own >= others


def parse_lock(text: str) -> Lock:
    if not any(f"\n{marker}" in "\n" + text for marker in _CONFLICT_MARKERS):
        return _parse_side(text)
    ours, theirs = map(_parse_side, _conflict_sides(text))
    addresses = [{record.address for record in side.records} for side in (ours, theirs)]
    return Lock(
        baker=theirs.baker if is_newer(theirs.baker, ours.baker) else ours.baker,
        recipes=tuple(dict.fromkeys(ours.recipes + theirs.recipes)),
        records=tuple(dict.fromkeys(ours.records + theirs.records)),
        hosts=theirs.hosts + ours.hosts,
        one_sided=frozenset(addresses[0] ^ addresses[1]),
        needs_repair=True,
        settings=ours.settings,
    )


def is_newer(version: str, other: str) -> bool:
    if version == other:
        return False
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version) > Version(other)
    except InvalidVersion as error:
        raise _damaged(str(error)) from None


def dump_lock(lock: Lock) -> str:
    sections = [_HEADER + _pairs(format=FORMAT, baker=lock.baker)]
    owns_core = any(source.owns_core for source in lock.recipes[:1])
    sections.append("[core]\n" + _pairs(origin="recipe" if owns_core else Origin.BUILT_IN))
    for source in lock.recipes[:1]:
        fields = source._replace(owns_core=False)._asdict()
        sections.append("[recipe]\n" + _pairs(**{k: v or None for k, v in fields.items()}))
    if lock.settings:
        # A blank line between two settings lets git merge changes to each.
        pairs = (f"{key} = {_value(value)}\n" for key, value in lock.settings)
        sections.append("[settings]\n" + "\n".join(pairs))
    for host in sorted(lock.hosts, key=lambda host: host.path):
        sections.append("[[file]]\n" + _pairs(**host._asdict()))
    for record in sorted(lock.records):
        address, text, from_recipe, adopted, variant, ignored = record
        flags = _pairs(
            recipe=from_recipe, adopted=adopted, ignored=ignored, variant=variant or None
        )
        sections.append("[[unit]]\n" + _pairs(**address._asdict()) + flags + _pairs(text=text))
    return "\n".join(sections)


def _pairs(**fields: Any) -> str:
    absent: tuple[Any, ...] = (None, False, ())
    return "".join(
        f"{key} = {_value(value)}\n" for key, value in fields.items() if value not in absent
    )


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, str):
        return str(value).lower()
    # Literal strings keep the lock's diffs readable, and are much quicker to parse.
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f]|'''|^(?:<{7}|\|{7}|={7}|>{7})", value, re.MULTILINE):
        return toml.quote(value)
    if value.endswith("\n"):
        return f"'''\n{value}'''"
    is_literal = '"' in value and "'" not in value and "\n" not in value
    return f"'{value}'" if is_literal else toml.quote(value)


def _conflict_sides(text: str) -> Iterator[str]:
    ours, _, theirs, end = _CONFLICT_MARKERS
    for own_marker in (ours, theirs):
        section = end
        lines = []
        for line in split_lines(text):
            is_marker = line.startswith(_CONFLICT_MARKERS)
            section = line[:7] if is_marker else section
            if not is_marker and section in (own_marker, end):
                lines.append(line)
        yield "".join(lines)


def _parse_side(text: str) -> Lock:
    try:
        data = toml.load(text)
    except BakerError as error:
        raise _damaged(error.cause, error.line) from None
    except RecursionError:
        raise _damaged("it is nested too deeply") from None
    number = data.get("format")
    if isinstance(number, int) and number > FORMAT:
        cause = f"the lock has format {number}, and this baker reads only {FORMAT}"
        raise MachineError(cause, "Upgrade baker.")
    if number is None and data.keys() & {"files", "blocks", "mcp"}:
        return Lock(inherited=data)
    try:
        if number != FORMAT:
            raise KeyError("format")
        recipe = data.get("recipe")
        return Lock(
            baker=_string(data["baker"]),
            recipes=(_read_source(recipe, data.get("core", {})),) if recipe else (),
            records=tuple(map(_read_record, data.get("unit", []))),
            hosts=tuple(map(_read_host, data.get("file", []))),
            settings=tuple((k, _string(v)) for k, v in data.get("settings", {}).items()),
        )
    except KeyError as error:
        raise _damaged(f"{error} is missing") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise _damaged(str(error)) from None


def _read_source(recipe: dict[str, Any], core: dict[str, Any]) -> RecipeSource:
    source, tag, commit = (_string(recipe.get(key, "")) for key in ("source", "tag", "commit"))
    name, origin = _string(recipe["name"]), Origin(recipe["origin"])
    return RecipeSource(name, origin, source, tag, commit, core.get("origin") == "recipe")


def _read_record(unit: dict[str, Any]) -> Record:
    kind, key = Kind(unit["kind"]), tuple(map(_string, unit.get("key", ())))
    shortest = 1 if kind in (Kind.BLOCK, Kind.SETTING) else 2 if kind in ENTRY_KINDS else 0
    path = _string(unit["path"])
    if len(key) < shortest:
        raise ValueError(f"a {kind} of {path} has no key")
    return Record(
        Address(path, kind, key),
        _string(unit["text"]),
        from_recipe=bool(unit.get("recipe")),
        adopted=bool(unit.get("adopted")),
        variant=_string(unit.get("variant", "")),
        ignored=bool(unit.get("ignored")),
    )


def _read_host(file: dict[str, Any]) -> Host:
    return Host(
        _string(file["path"]),
        frame=_string(file["frame"]) if "frame" in file else None,
        empty=tuple(tuple(map(_string, keys)) for keys in file.get("empty", ())),
        unterminated=bool(file.get("unterminated")),
        moved=bool(file.get("moved")),
    )


def _string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value


def _damaged(cause: str, line: int | None = None) -> BakerError:
    return BakerError(
        f"the lock is damaged ({cause})",
        "Restore it from git, or delete it: `baker sync` then asks about each text that differs.",
        line=line,
    )
