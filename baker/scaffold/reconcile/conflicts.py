"""Merge what both sides changed, and settle or report what still conflicts."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from baker.formats import blocks
from baker.scaffold.plan import Clash, Conflict, Side
from baker.scaffold.reconcile.decide import Action, Decision
from baker.scaffold.render.merge import Merged, Versions, merge_texts
from baker.scaffold.units import ENTRY_KINDS, Address, Kind, is_digest

_LINE_LISTS = (".gitignore", ".gitattributes")


class Resolutions(NamedTuple):
    """The user's answers. A conflict that has changed since then is asked again."""

    chosen: Mapping[Conflict, Side | None]
    force: bool

    def side_for(self, conflict: Conflict) -> Side | None:
        return Side.BAKER if self.force else self.chosen.get(conflict)


def merge_all(decisions: list[Decision]) -> dict[Address, Merged]:
    split = {d.address: _split(d) for d in decisions if d.action is Action.MERGE}
    bodies = merge_texts([body for _, body, _ in split.values()])
    return {
        address: [head, *_second_pass(address.path, body), tail]
        for (address, (head, _, tail)), body in zip(split.items(), bodies, strict=True)
    }


def clashes_in(merged: Merged) -> tuple[Clash, ...]:
    return tuple(Clash(part.mine, part.baker) for part in merged if isinstance(part, Versions))


def take(merged: Merged, side: Side) -> str:
    """The merged text, with one side's version of each passage that conflicts."""
    return "".join(
        part if isinstance(part, str) else part.mine if side is Side.MINE else part.baker
        for part in merged
    )


def describe(decision: Decision, line: int | None, clashes: tuple[Clash, ...]) -> Conflict:
    address = decision.address
    if decision.unit and decision.unit.source:
        cause = f"this copy differs from {decision.unit.source}, which is the one to edit"
    elif decision.base:
        cause = f"you and baker both changed the {address.label}"
    else:
        cause = f"the {address.label} differs from baker's, and the lock has no base for it"
    return Conflict(address.path, line, cause, clashes)


def whole_clash(kind: Kind, mine: str, baker: str) -> Clash:
    def readable(text: str) -> str:
        if kind in ENTRY_KINDS:
            return json.dumps(json.loads(text), indent=2, ensure_ascii=False) + "\n"
        return f"(binary file, {text[:19]})\n" if is_digest(text) else text

    return Clash(readable(mine), readable(baker))


def _split(decision: Decision) -> tuple[str, Versions, str]:
    """Keep markers out of the merge: a new version number must not touch the user's first line."""
    assert decision.base and decision.unit and decision.current is not None
    texts = Versions(decision.base.text, decision.current, decision.unit.text)
    if decision.address.kind is not Kind.BLOCK:
        return "", texts, ""
    heads, bodies, tails = (
        Versions(*parts) for parts in zip(*map(blocks.split_markers, texts), strict=True)
    )
    return heads.mine if heads.baker == heads.base else heads.baker, bodies, tails.mine


def _second_pass(path: str, merged: Merged) -> Merged:
    markdown = blocks.is_markdown(path)
    result: Merged = []
    for part in merged:
        if isinstance(part, str):
            result.append(part)
        elif part.mine == part.baker:
            result.append(part.mine)
        elif markdown or path.endswith(_LINE_LISTS):
            from baker.scaffold.reconcile.list_merge import merge_items

            result += merge_items(part, markdown=markdown)
        else:
            result.append(part)
    return result
