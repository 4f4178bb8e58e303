"""What a plan's list of files does not show: its consequences, and what is left to do."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from baker.agents import AGENTS
from baker.agents.server import Server
from baker.changes.draft import Draft
from baker.errors import BakerError
from baker.places import INSTRUCTIONS, LOCK_FILE
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind
from baker.sync.wanted.bridges import nested_folders


def advise_on_adoption(setup: Setup) -> None:
    draft, _, report = setup
    assert draft.worktree
    for agent in (agent for agent in AGENTS.values() if agent.reading.leftovers):
        for path in filter(draft.existed, agent.hiding_files):
            report.note(f"{path} hides {INSTRUCTIONS} from {agent.title}. baker leaves it alone.")
    if draft.ignored([LOCK_FILE]):
        report.warn(f"git ignores {LOCK_FILE}", "Teammates need it: commit it with `git add -f`.")
    if draft.worktree.shares_below("memory") and not draft.existed("memory/MEMORY.md"):
        report.warn("memory/ already holds other files", "Agents' notes will go beside them.")


def advise_on_removals(setup: Setup) -> None:
    draft, locks, report = setup
    made_from = {base.address.path: base.made_from for base in locks.all_bases()}
    for change in draft.changes():
        shared = made_from.get(change.path, "")
        if change.path == ".gitignore" and change.before:
            if lost := _lost_rules(change.before, change.after or b""):
                report.note(f".gitignore loses baker's rules for {', '.join(lost)}.")
        elif change.after is None and shared.endswith("/SKILL.md") and not draft.existed(shared):
            report.note(f"{change.path} is the last copy, and goes because {shared} is gone.")


def advise_on_sparse_checkout(setup: Setup, ignored: Collection[str]) -> None:
    """Committed without them, the lock would make teammates take these files for deleted."""
    assert setup.draft.worktree
    created = [path for path in setup.draft.created_paths() if path not in ignored]
    if outside := setup.draft.worktree.outside_cone(created):
        folders = ", ".join(sorted({posixpath.dirname(path).split("/")[0] for path in outside}))
        cause = f"new files in {folders} lie outside your sparse checkout, so `git add` skips them"
        setup.report.warn(cause, "Commit them with the lock: `git add --sparse --all`.")


def advise_on_limits(setup: Setup, agents: Iterable[str], rendered_paths: Iterable[str]) -> None:
    """An agent with a limit joins each AGENTS.md from the top down, then cuts the end off."""
    limited = [AGENTS[name] for name in agents if AGENTS[name].reading.limit]
    sizes = _instruction_sizes(setup.draft, rendered_paths) if limited else {}
    for folder, size in sizes.items():
        chain = [other for other in sizes if not other or f"{folder}/".startswith(f"{other}/")]
        total = sum(sizes[other] for other in chain)
        for agent in limited:
            if size and total > (limit := agent.reading.limit or total):
                setup.report.note(
                    f"{posixpath.join(folder, INSTRUCTIONS)}: {agent.title} drops its last "
                    f"{min(total - limit, size):,} bytes, which lie past its limit of "
                    f"{limit // 1024} KiB for all instructions together."
                )


def next_steps(
    agents: Iterable[str], servers: Iterable[Server], added: Collection[Address], *, is_first: bool
) -> Iterator[str]:
    if is_first:
        yield "Write what every agent should know in AGENTS.md, outside baker's markers."
    new_servers = [address for address in added if address.kind is Kind.SERVER]
    server_paths = {address.path for address in new_servers}
    hook_paths = {address.path for address in added if address.kind is Kind.HOOK}
    for agent in (AGENTS[name] for name in agents):
        own_paths = {path for file in agent.mcp_files for path in file.paths}
        advice = [
            agent.start_advice if is_first else None,
            agent.mcp_approval if own_paths & server_paths else None,
            agent.hook_approval if agent.hooks_file in hook_paths else None,
        ]
        if todo := "; ".join(filter(None, advice)):
            yield f"{agent.title}: {todo}."
    names = {address.key[-1] for address in new_servers}
    variables = {name for server in servers if server.name in names for name in server.variables()}
    if variables:
        yield f"Set {', '.join(sorted(variables))} in the environment that starts your agents."
    if hook_paths and not _is_on_path("baker"):
        yield "Put `baker` on your PATH. Until then the hooks save no checkpoints."
    if is_first:
        yield "Commit the new files, with .baker/lock.toml. Later, run `baker sync`."


def _lost_rules(before: bytes, after: bytes) -> list[str]:
    old, new = (content.decode("utf-8-sig").splitlines() for content in (before, after))
    kept = set(map(str.strip, new))
    return [
        rule for rule in map(str.strip, old) if rule and rule[0] not in "#!" and rule not in kept
    ]


def _instruction_sizes(draft: Draft, rendered_paths: Iterable[str]) -> dict[str, int]:
    sizes = {}
    for folder in ("", *nested_folders(draft, rendered_paths)):
        with suppress(BakerError):
            sizes[folder] = len(draft.read(posixpath.join(folder, INSTRUCTIONS)) or b"")
    return sizes


def _is_on_path(program: str) -> bool:
    from shutil import which

    return which(program) is not None
