"""A project's parts and layers, and how they fit together."""

import re
from collections import Counter

from baker.config.project import Config, Part
from baker.places import INSTRUCTIONS
from baker.recipes.resolved import ResolvedRecipe, Role
from baker.sync.lock.lock import Lock
from baker.sync.units import LAYER, PART, RECIPE, Address, Kind


def roles_in(config: Config) -> list[Role]:
    main, *others = config.parts
    return [
        Role(RECIPE, main),
        *(Role(PART + part.recipe, part, is_main=False) for part in others),
        *(Role(LAYER + name, Part(name), is_main=False, is_layer=True) for name in config.layers),
    ]


def combine(main: ResolvedRecipe, others: list[ResolvedRecipe], lock: Lock) -> ResolvedRecipe:
    """The main part, carrying those of the others that could be resolved."""
    everything = _with_own_ids([main, *others], lock)
    # Of two servers with one name, a layer's wins, and then the earlier part's.
    by_rank = sorted(everything, key=lambda each: not each.role.is_layer)
    owners = {server.name: each.role for each in reversed(by_rank) for server in each.servers}
    main, *others = (
        each._replace(
            servers=tuple(server for server in each.servers if owners[server.name] is each.role),
            facts={**main.facts, **each.facts} if each.role.is_layer else each.facts,
        )
        for each in everything
    )
    missing = frozenset(each.role.source for each in everything if not each.recipe)
    return main._replace(others=tuple(each for each in others if each.recipe), missing=missing)


def _with_own_ids(everything: list[ResolvedRecipe], lock: Lock) -> list[ResolvedRecipe]:
    """Where a recipe serves several folders, each block's id also names its folder.

    A block keeps the id that it has, and so its edits, when such a neighbour comes or goes.
    """
    names = [each.recipe.name if each.recipe else each.role.part.recipe for each in everything]
    at_root = {n for n, each in zip(names, everything, strict=True) if not each.role.part.folder}
    taken: Counter[tuple[str, str]] = Counter()
    result = []
    for name, each in zip(names, everything, strict=True):
        folder = each.role.part.folder
        suffix = ":" + re.sub(r"[^\w.]+", "-", folder) if folder else ""
        is_alone = names.count(name) == 1 and not _last_text(lock, name + suffix)
        has_plain_id = f"part in `{folder}/`" in _last_text(lock, name) and name not in at_root
        suffix = "" if is_alone or has_plain_id else suffix
        taken[name, suffix] += 1
        suffix += f":{taken[name, suffix]}" if taken[name, suffix] > 1 else ""
        result.append(each._replace(role=each.role._replace(id_suffix=suffix)))
    return result


def _last_text(lock: Lock, name: str) -> str:
    bases = lock.bases.get(Address(INSTRUCTIONS, Kind.BLOCK, (f"recipe:{name}",)), ())
    return "".join(base.text for base in bases)
