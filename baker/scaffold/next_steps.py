"""What the user still has to do once a plan is applied."""

from baker.agents import AGENTS
from baker.agents.server import Server
from baker.scaffold.units import Address, Kind


def next_steps(
    agents: tuple[str, ...], servers: list[Server], added: list[Address], is_first: bool
) -> tuple[str, ...]:
    steps = []
    if is_first:
        steps.append("Write what every agent should know in AGENTS.md, outside baker's markers.")
    new_servers = [address for address in added if address.kind is Kind.SERVER]
    paths = {address.path for address in new_servers}
    hook_paths = {address.path for address in added if address.kind is Kind.HOOK}
    for agent in (AGENTS[name] for name in agents):
        own_paths = {path for file in agent.mcp_files for path in file.paths}
        advice = [
            is_first and agent.start_advice,
            bool(own_paths & paths) and agent.mcp_approval,
            agent.hooks_file in hook_paths and agent.hook_approval,
        ]
        if todo := "; ".join(item for item in advice if item):
            steps.append(f"{agent.title}: {todo}.")
    names = {address.key[-1] for address in new_servers}
    if variables := sorted({v for s in servers if s.name in names for v in s.variables()}):
        steps.append(f"Set {', '.join(variables)} in the environment that starts your agents.")
    if hook_paths and not _is_on_path("baker"):
        steps.append("Put `baker` on your PATH. Until then the hooks save no checkpoints.")
    if is_first:
        steps.append("Commit the new files, with .baker/lock.toml. Later, run `baker sync`.")
    return tuple(steps)


def _is_on_path(program: str) -> bool:
    from shutil import which

    return which(program) is not None
