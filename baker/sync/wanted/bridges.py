"""Bridges: the files that point an agent at AGENTS.md, fitted to what the project already has."""

import posixpath
from collections.abc import Collection, Iterable
from contextlib import suppress

from baker.agents import AGENTS, DERIVATIONS, VENDOR_FILES
from baker.agents.agent import Agent
from baker.changes.draft import Draft
from baker.errors import BakerError, in_file
from baker.formats import blocks, markdown
from baker.formats.structured import Structured
from baker.formats.text import Text, decode, newline_of, to_lf, with_newline
from baker.places import CONFIG_FILE, INSTRUCTIONS
from baker.project.folders import THIRD_PARTY
from baker.sync.reconcile.block_file import frame_of
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind, Wanted

BRIDGE = ("bridge",)
_AGENTS_BY_BRIDGE = {agent.bridge: agent for agent in AGENTS.values()}
# An AGENTS.md in one of these belongs to a skill, a recipe or someone else's package.
_FOREIGN_FOLDERS = {".agents", ".baker", *THIRD_PARTY}
_FOREIGN_FOLDERS |= {derivation.target.partition("/")[0] for derivation in DERIVATIONS}


def fit_bridges(setup: Setup, wanted: Wanted) -> Wanted:
    """Put bridges beside each nested AGENTS.md, and drop those the project has no use for."""
    draft, locks, report = setup
    units, starting_texts = dict(wanted.units), dict(wanted.starting_texts)
    rendered = {name: units.pop(Address(name, Kind.BLOCK, BRIDGE), None) for name in VENDOR_FILES}
    bridges = {name: unit for name, unit in rendered.items() if unit and _reads(name, setup)}
    if _is_link_as_text(setup):
        held = {address for address in locks.addresses() if address.key == BRIDGE}
        held |= {address for address in units if address.path == INSTRUCTIONS}
        return wanted._replace(units=units, held=frozenset(held))

    moved_text = _move_vendor_text(setup, bridges, wanted.starting_texts.get(INSTRUCTIONS, b""))
    locked, held, moved = set(locks.addresses()), set(), set()
    for folder in ["", *nested_folders(draft, wanted.starting_texts)]:
        original = moved_text if moved_text and not folder else None
        for name, unit in bridges.items():
            address = Address(posixpath.join(folder, name), Kind.BLOCK, BRIDGE)
            try:
                with in_file(address.path):
                    if not _needs_bridge(folder, name, setup):
                        continue
                    if address not in locked and _replace_copy(
                        address.path, original, unit.text, draft
                    ):
                        moved.add(address.path)
            except BakerError as error:
                report.problem(error)
                held.add(address)
                continue
            units[address] = unit._replace(address=address)
            starting_texts[address.path] = starting_texts[name]
    return wanted._replace(
        units=units, starting_texts=starting_texts, held=frozenset(held), moved=frozenset(moved)
    )


def nested_folders(draft: Draft, rendered: Iterable[str] = ()) -> list[str]:
    """The folders with an AGENTS.md of their own."""
    assert draft.worktree
    present = filter(draft.existed, draft.worktree.files_named(INSTRUCTIONS))
    generated = (path for path in rendered if path.endswith(f"/{INSTRUCTIONS}"))
    folders = sorted(set(map(posixpath.dirname, [*present, *generated])))
    projects = tuple(p.removesuffix(CONFIG_FILE) for p in draft.worktree.files_named(CONFIG_FILE))
    return [
        folder
        for folder in folders
        if _FOREIGN_FOLDERS.isdisjoint(folder.split("/")) and not f"{folder}/".startswith(projects)
    ]


def instruction_names(agent: Agent, draft: Draft) -> list[str]:
    """The names that the agent looks for in each folder, given the project's settings."""
    names: list[str] = []
    if setting := agent.reading.names_setting:
        with suppress(BakerError):
            names = setting.names_in(Structured(setting.file, draft.text(setting.file)).data)
    return list(map(posixpath.normpath, names or agent.reading.names))


def _reads(bridge: str, setup: Setup) -> bool:
    """An agent that is set to read AGENTS.md itself would get it twice through a bridge."""
    agent = _AGENTS_BY_BRIDGE[bridge]
    names = instruction_names(agent, setup.draft)
    if (setting := agent.reading.names_setting) and not {INSTRUCTIONS, bridge} & set(names):
        cause = f"{setting.file}: {'.'.join(setting.keys)} leaves out {bridge}"
        consequence = f"so {agent.title} will not see {INSTRUCTIONS}"
        setup.report.warn(f"{cause}, {consequence}", "Add either name there.")
    return INSTRUCTIONS not in names


def _is_link_as_text(setup: Setup) -> bool:
    """Where git cannot make links, it checks one out as a file that holds the target's name."""
    if setup.draft.text(INSTRUCTIONS) not in VENDOR_FILES:
        return False
    cause = "git checked this link out as a plain file"
    remedy = "Set core.symlinks to true and check it out again, or make it a real file."
    setup.report.problem(BakerError(cause, remedy, path=INSTRUCTIONS))
    return True


def _move_vendor_text(setup: Setup, bridged: Collection[str], rendered: bytes) -> str:
    """With no AGENTS.md yet, a vendor's file is the project's notes. Returns that file's text."""
    draft = setup.draft
    # Whatever stops the move is reported when the file's own turn comes.
    with suppress(BakerError):
        is_locked = any(address.path == INSTRUCTIONS for address in setup.locks.addresses())
        if is_locked or draft.read(INSTRUCTIONS) is not None:
            return ""
        for name in VENDOR_FILES:
            text = decode(draft.read(name) or b"").body
            if not text.strip() or _imports(name, INSTRUCTIONS, draft):
                continue
            if draft.ignored([name]) and not draft.ignored([INSTRUCTIONS]):
                setup.report.note(f"{name} is ignored by git, so its text stays private.")
                continue
            blocks.find_blocks(text, fenced=True)
            blocks.refuse_open_fence(text)
            moves = name in bridged and _may_give_up_text(name, INSTRUCTIONS, draft)
            if moves:
                draft.require_writable(name)
            notes = with_newline(frame_of(INSTRUCTIONS, rendered) + "\n", newline_of(text)) + text
            detail = f"{'move in' if moves else 'copy'} the text of {name}"
            draft.write(INSTRUCTIONS, notes.encode(), detail)
            return text
    return ""


def _needs_bridge(folder: str, name: str, setup: Setup) -> bool:
    draft = setup.draft
    path, instructions = posixpath.join(folder, name), posixpath.join(folder, INSTRUCTIONS)
    if draft.target(path) == draft.target(instructions):
        return False
    if draft.is_link(path):
        siblings = [posixpath.join(folder, other) for other in VENDOR_FILES]
        if draft.real_path(path) not in siblings and not _imports(path, instructions, draft):
            cause = f"{path} is a link, and baker writes no bridge through one"
            setup.report.warn(cause, f"Add the line @{INSTRUCTIONS} to the file it leads to.")
        return False
    text = decode(draft.read(path) or b"").body
    if BRIDGE[0] in blocks.find_blocks(text, fenced=True):
        return True
    # At the top, an agent may also read its file from a folder of its own.
    elsewhere = [n for n in _AGENTS_BY_BRIDGE[name].reading.names if n.endswith(f"/{name}")]
    places = [path] if folder else [path, *elsewhere]
    is_link_as_text = text in (INSTRUCTIONS, *VENDOR_FILES)
    return not (is_link_as_text or any(_imports(place, instructions, draft) for place in places))


def _replace_copy(path: str, moved_text: str | None, bridge: str, draft: Draft) -> bool:
    """Make a vendor file that only repeats AGENTS.md a bridge. Returns whether it was one."""
    instructions = posixpath.join(posixpath.dirname(path), INSTRUCTIONS)
    text, bom = decode(draft.read(path) or b"")
    if not text.strip() or BRIDGE[0] in blocks.find_blocks(text, fenced=True):
        return False
    is_copy = to_lf(text).strip("\n") == to_lf(moved_text or draft.text(instructions)).strip("\n")
    if not (is_copy and _may_give_up_text(path, instructions, draft)):
        return False
    content = Text(with_newline(bridge, newline_of(text)), bom).encode()
    draft.write(path, content, f"becomes a bridge, since its text is in {INSTRUCTIONS}")
    return True


def _may_give_up_text(path: str, instructions: str, draft: Draft) -> bool:
    """Text that teammates have must not end up only in a file that they lack."""
    ignored = draft.ignored([path, instructions])
    return (path in ignored or instructions not in ignored) and not draft.is_link(path)


def _imports(path: str, instructions: str, draft: Draft) -> bool:
    folder = posixpath.dirname(path)
    imports = (posixpath.join(folder, name) for name in markdown.find_imports(draft.text(path)))
    return instructions in map(posixpath.normpath, imports)
