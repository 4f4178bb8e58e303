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

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *self.other_paths)


class Launch(NamedTuple):
    """How to start the agent in a terminal."""

    program: str
    # What goes between the user's arguments and an opening prompt. None if it takes no prompt.
    before_prompt: tuple[str, ...] | None = None
    # With one of these among the user's arguments, the prompt follows them directly.
    prompt_takers: tuple[str, ...] = ()
    # Keeps the client from treating part of the prompt as an instruction to itself.
    defuse: Callable[[str], str] = str


class Reading(NamedTuple):
    """How the agent finds instructions, in each folder from the project's top to its own."""

    names: tuple[str, ...] = ("AGENTS.md",)
    # Then the first that exists hides the others.
    first_only: bool = False
    top_only: bool = False
    follows_imports: bool = False
    # Read only where the agent finds none of `names` in any folder.
    fallback: str | None = None
    # Bytes of the project's instructions that the agent keeps.
    limit: int | None = None
    # Where it finds skills besides the folder that baker fills.
    other_skills: tuple[str, ...] = ()


class UserFiles(NamedTuple):
    """What the agent reads from the user's own folder, in every project."""

    # The agent counts as installed when this exists.
    folder: str
    # Each is below that folder, unless it starts with ~.
    rules: str | None = None
    skills: str | None = "~/.agents/skills"
    hooks: str | None = None
    # Characters of rules that the agent reads.
    rules_limit: int | None = None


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
    # Left open at a usage limit, it goes on by itself when the limit resets.
    continues_after_limit: bool = False
    user_files: UserFiles | None = None
    reading: Reading = Reading()


SHARED_MCP_FILE = McpFile(".mcp.json", "mcpServers")


def without_variables(server: Server) -> str | None:
    return "it is not known to expand variables" if server.variables() else None
