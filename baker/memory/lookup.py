"""Find the note that a person names."""

from collections.abc import Callable, Sequence

from baker.errors import UsageError, suggest
from baker.memory.names import fold, slug_of, stem_of, words_of
from baker.memory.vault import Vault

_NAMES_SHOWN = 8


def find_note(vaults: Sequence[Vault], name: str) -> tuple[Vault, str]:
    """By a slug, a [[link]], a path or a title, or else by a part that only one slug has."""
    name = name.strip().removeprefix("!").strip("[]").replace("\\", "/")
    wanted = fold(name).removesuffix(".md").removeprefix("./")
    part = "-".join(words_of(wanted))

    def has_path(vault: Vault, path: str) -> bool:
        places = (vault.label(path), f"{vault.folder.as_posix()}/{path}")
        return any(f"//{fold(place[:-3])}".endswith(f"/{wanted}") for place in places)

    def has_slug(_: Vault, path: str) -> bool:
        return bool(part) and _slug_at(path) in (part, slug_of(wanted))

    def has_part(_: Vault, path: str) -> bool:
        # A path that is wrong must not lead to some other note.
        return bool(part) and "/" not in wanted and part in _slug_at(path)

    tests: list[Callable[[Vault, str], bool]] = [has_path, has_slug, has_part]
    for fits in tests:
        for vault in vaults:
            found = [path for path in vault.notes if fits(vault, path)]
            if len(found) == 1:
                return vault, found[0]
            if found:
                raise _ambiguous(name, found, is_part=fits is has_part)
    slugs = [stem_of(path) for vault in vaults for path in vault.notes]
    nearest = suggest(wanted.rpartition("/")[2], slugs)
    remedy = nearest if nearest.endswith("?") else "`baker memory list` shows the notes."
    raise UsageError(f"the {vaults[0].scope} memory has no note '{name}'", remedy)


def _slug_at(path: str) -> str:
    return "-".join(words_of(stem_of(path)))


def _ambiguous(name: str, found: list[str], *, is_part: bool) -> UsageError:
    more = [f"{len(found) - _NAMES_SHOWN} more"] if len(found) > _NAMES_SHOWN else []
    remedy = "Give more of its name." if is_part else "Give its folder too."
    return UsageError(f"'{name}' names {' and '.join(found[:_NAMES_SHOWN] + more)}", remedy)
