"""What baker knows about one coding agent."""

from collections.abc import Callable
from typing import NamedTuple

from baker.agents.server import Server


class McpFile(NamedTuple):
    """A project file that lists MCP servers under `key`. The template owns their syntax."""

    path: str
    key: str
    # Other names that the agent accepts; baker edits the one that the project already has.
    other_paths: tuple[str, ...] = ()


class Launch(NamedTuple):
    """How to start the agent in a terminal."""

    program: str
    # What goes between the user's arguments and an opening prompt. None if it takes no prompt.
    before_prompt: tuple[str, ...] | None = None
    # With one of these among the user's arguments, the prompt follows them directly.
    prompt_takers: tuple[str, ...] = ()
    # Keeps the client from treating part of the prompt as an instruction to itself.
    defuse: Callable[[str], str] = str


class Agent(NamedTuple):
    name: str
    title: str
    # Files or folders which show that a project is used with this agent.
    signs: tuple[str, ...] = ()
    # The file that points the agent at AGENTS.md, where it does not read that by itself.
    bridge: str | None = None
    skills: str | None = ".agents/skills"
    mcp_files: tuple[McpFile, ...] = ()
    # Settings that baker shares with the user entry by entry, besides the MCP files.
    settings_files: tuple[str, ...] = ()
    # Why the agent's MCP files cannot hold a server, or None when they can.
    cannot_express: Callable[[Server], str | None] = lambda server: None
    # How to start the agent so that it gets the instructions and skills.
    start_advice: str | None = None
    # What the user must do once before the agent starts the project's servers.
    mcp_approval: str | None = None
    hooks_file: str | None = None
    hook_approval: str | None = None
    launch: Launch | None = None


SHARED_MCP_FILE = McpFile(".mcp.json", "mcpServers")


def without_variables(server: Server) -> str | None:
    return "it is not known to expand variables" if server.variables() else None
