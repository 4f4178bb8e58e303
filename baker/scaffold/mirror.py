"""Claude Code does not read .agents/skills, so it gets a copy of the merged skills."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from baker.agents import claude
from baker.errors import BakerError
from baker.project.git import Worktree
from baker.scaffold.draft import Draft
from baker.scaffold.recipes.recipe import JUNK
from baker.scaffold.render.template import SKILLS
from baker.scaffold.report import Report
from baker.scaffold.units import Address, Kind, Unit, digest


class Mirror(NamedTuple):
    units: dict[Address, Unit]
    # Copies of skills that git ignores: personal, so no part of the committed lock.
    private: set[Address]
    # Copies whose source cannot be read.
    held: set[Address]


def derive_mirror(
    draft: Draft, worktree: Worktree, generated: Collection[str], report: Report
) -> Mirror:
    mirror = Mirror({}, set(), set())
    created = [path for path in draft.created_paths() if path.startswith(f"{SKILLS}/")]
    real_paths = {}
    for source in sorted({*_walk(draft, SKILLS, (), report), *created}):
        address = Address(f"{claude.AGENT.skills}{source.removeprefix(SKILLS)}", Kind.MIRROR)
        try:
            content = draft.read(source)
            if content is not None and draft.target(address.path) != draft.target(source):
                executable = draft.is_executable(source)
                mirror.units[address] = Unit(address, digest(content), content, executable)
                if source not in generated:
                    real_paths[address] = (draft.real_path(source), draft.real_path(address.path))
        except BakerError as error:
            report.problem(error)
            mirror.held.add(address)
    unshared = [pair for pair in real_paths.values() if not worktree.shares(pair[0])]
    ignored = worktree.ignored(path for pair in unshared for path in pair)
    for address, (source, copy) in real_paths.items():
        if source in ignored and copy in ignored:
            mirror.private.add(address)
        elif source in ignored:
            del mirror.units[address]
            report.note(f"{source} is not mirrored: git ignores it, and would commit its copy.")
    return mirror


def is_source(draft: Draft, address: Address) -> bool:
    """With a link between the two folders, removing the copy would remove the skill itself."""
    source = SKILLS + address.path.removeprefix(str(claude.AGENT.skills))
    try:
        return address.kind is Kind.MIRROR and draft.target(address.path) == draft.target(source)
    except BakerError:
        return False


def carry_modes(draft: Draft, mirror: Mirror, report: Report) -> None:
    """A script that became executable after it was copied must run from the copy too."""
    for address, unit in mirror.units.items():
        if unit.executable:
            with report.catching():
                if (content := draft.read(address.path)) and digest(content) == unit.text:
                    draft.write(address.path, content, "make executable", executable=True)


def _walk(draft: Draft, folder: str, above: tuple[str, ...], report: Report) -> Iterator[str]:
    with report.catching():
        target = str(draft.target(folder))
        if target in above or not os.path.isdir(target):
            return
        for entry in os.scandir(target):
            path = f"{folder}/{entry.name}"
            if entry.name in JUNK or entry.name.endswith(".baker-tmp"):
                continue
            yield from _walk(draft, path, (*above, target), report) if entry.is_dir() else [path]
