import re

from baker.agents.agent import Agent, Launch, McpFile, Reading, UserFiles
from baker.agents.server import Server, why_not_forwardable

# Codex drops whatever follows this many bytes of instructions.
INSTRUCTIONS_LIMIT = 32 * 1024


def _cannot_express(server: Server) -> str | None:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", server.name):
        return "it allows only letters, digits, - and _ in a server's name"
    return why_not_forwardable(server, any_header=True)


AGENT = Agent(
    "codex",
    "Codex",
    signs=(".codex",),
    mcp_files=(McpFile(".codex/config.toml", "mcp_servers"),),
    settings_files=(".codex/hooks.json",),
    cannot_express=_cannot_express,
    mcp_approval="trust the folder when asked; it reads .codex/config.toml only then",
    hooks_file=".codex/hooks.json",
    hook_approval="start it once and approve baker's hooks, which it skips until then",
    launch=Launch("codex", ("--",)),
    user_files=UserFiles("~/.codex", "AGENTS.md", hooks="hooks.json"),
    reading=Reading(
        ("AGENTS.override.md", "AGENTS.md"),
        first_only=True,
        limit=INSTRUCTIONS_LIMIT,
        other_skills=(".codex/skills",),
    ),
)
