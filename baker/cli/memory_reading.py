"""`memory list`, `recall` and `view`."""

from argparse import Namespace
from pathlib import Path

from baker.cli.output import print_json, say, table, warning
from baker.errors import BakerError, UsageError, suggest
from baker.formats.text import to_lf
from baker.memory.note import Note, describe, kind_named, note_as_it_is, read_notes, split_tags
from baker.memory.vault import FOLDERS, Vault
from baker.project.root import find_root, require_root


def chosen_vault(arguments: Namespace) -> Vault:
    return Vault(None if arguments.is_global else require_root(Path.cwd().resolve()))


def from_here(name: str) -> str:
    return Path(name).resolve().as_posix() if name.startswith("..") else name


def known_kind(word: str) -> str:
    if kind := kind_named(word):
        return kind
    raise UsageError(f"unknown type '{word}'", suggest(word, FOLDERS))


def run_list(arguments: Namespace) -> int:
    kind, tags = arguments.type and known_kind(arguments.type), split_tags(arguments.tag)
    vault = chosen_vault(arguments)
    notes = [
        note
        for note in read_notes(vault).values()
        if kind in (None, note.kind)
        and all(_has_tag(note, tag) for tag in tags)
        and (note.is_stale or not arguments.stale)
    ]
    entries = [describe(vault, note) for note in notes]
    if arguments.json:
        print_json({"notes": entries, "skipped": list(map(str, vault.problems))})
        return 0
    rows = [
        (e["type"], _freshness(n), e["title"], e["path"])
        for e, n in zip(entries, notes, strict=True)
    ]
    if rows:
        table(("type", "verified", "title", "path"), rows)
    else:
        say("No note fits." if vault.notes else "No notes yet. Try `baker memory add`.")
    _warn_of_skipped([vault])
    return 0


def run_recall(arguments: Namespace) -> int:
    from baker.memory.recall import excerpt, recall

    query = " ".join(arguments.query)
    if not query.strip() or arguments.limit < 1:
        raise UsageError("there is nothing to look for", "Give some words, and a limit from 1 up.")
    vaults = _searched_vaults(arguments)
    matches = recall(query, vaults, arguments.limit)
    entries = [
        describe(vault, note) | {"score": score, "excerpt": excerpt(note, query)}
        for vault, note, score in matches
    ]
    if arguments.json:
        print_json({"notes": entries, "skipped": [str(p) for v in vaults for p in v.problems]})
        return 0
    for entry, match in zip(entries, matches, strict=True):
        say((str(entry["title"]), "bold"))
        say((f"  {entry['path']}, verified {_freshness(match.note)}", "dim"))
        if entry["excerpt"]:
            say(f"  {entry['excerpt']}")
    if not matches:
        say("No note holds any of those words.")
    _warn_of_skipped(vaults)
    return 0


def run_show(arguments: Namespace) -> int:
    from baker.memory.lookup import find_note
    from baker.redact import redact

    vault, path = find_note(_searched_vaults(arguments), from_here(arguments.note))
    note = note_as_it_is(path, to_lf(vault.read(path).body))
    text = redact(note.text, note.overruled)
    if arguments.json:
        print_json({"notes": [describe(vault, note) | {"text": text}]})
    else:
        say((f"{vault.label(path)}, verified {_freshness(note)}", "dim"), to_stderr=True)
        say(text.removesuffix("\n"))
    return 0


def run_view(arguments: Namespace) -> int:
    import webbrowser

    from baker.home import make_state_folder, state_folder, write_atomically
    from baker.memory.names import slug_of
    from baker.memory.page import MARK, build_page

    # A page written to a file may be passed on, so it leaves the personal notes out.
    vaults = [chosen_vault(arguments)] if arguments.output else _searched_vaults(arguments)
    name = vaults[0].root.name if vaults[0].root else "Global"
    page = build_page(name, vaults).encode(errors="replace")
    if arguments.output:
        path = Path(arguments.output).absolute()
        if path.is_file() and path.stat().st_size and MARK.encode() not in path.read_bytes()[:200]:
            remedy = "Choose another name, or delete it first."
            raise BakerError("this file exists and is not such a page", remedy, path=str(path))
        path.write_bytes(page)
    else:
        path = state_folder() / "pages" / f"{slug_of(name)}-memory.html"
        make_state_folder(path.parent)
        write_atomically(path, page)
    if arguments.json:
        print_json({"path": str(path), "skipped": [str(p) for v in vaults for p in v.problems]})
        return 0
    is_open = not arguments.output and webbrowser.open(path.as_uri())
    say(f"{'Opened' if is_open else 'Wrote'} {path}")
    _warn_of_skipped(vaults)
    return 0


def _searched_vaults(arguments: Namespace) -> list[Vault]:
    root = None if arguments.is_global else find_root(Path.cwd().resolve())
    return [Vault(root), Vault(None)] if root else [Vault(None)]


def _has_tag(note: Note, tag: str) -> bool:
    """As in Obsidian, `billing` also finds `billing/tax`."""
    return any(f"{own}/".startswith(f"{tag}/") for own in note.tags)


def _freshness(note: Note) -> str:
    day = note.date("last_verified") or note.date("as_of")
    return f"{day or 'never'} (stale)" if note.is_stale else str(day or "never")


def _warn_of_skipped(vaults: list[Vault]) -> None:
    for problem in (problem for vault in vaults for problem in vault.problems):
        warning(f"skipped {problem}")
