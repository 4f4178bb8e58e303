import re

from baker.agents.agent import Agent, McpFile
from baker.agents.server import VARIABLE, Server

# Codex drops whatever follows this many bytes of instructions.
INSTRUCTIONS_LIMIT = 32 * 1024


def _cannot_express(server: Server) -> str | None:
    """Codex expands nothing; it can only be told to forward a variable by name."""
    if not re.fullmatch(r"[A-Za-z0-9_-]+", server.name):
        return "it allows only letters, digits, - and _ in a server's name"
    if any(re.search(VARIABLE, text) for text in (server.command, *server.args, server.url)):
        return "it cannot put a variable into a command, an argument or a URL"
    for name, value in server.env.items():
        if re.search(VARIABLE, value) and value != f"${{{name}}}":
            return f"it can pass a variable only whole and under its own name, unlike {name}"
    for name, value in server.headers.items():
        whole = value.removeprefix("Bearer ") if name.lower() == "authorization" else value
        if re.search(VARIABLE, value) and not re.fullmatch(VARIABLE, whole):
            return f"it cannot mix text with a variable in the header {name}"
    return None


AGENT = Agent(
    "codex",
    "Codex",
    signs=(".codex",),
    mcp_files=(McpFile(".codex/config.toml", "mcp_servers"),),
    settings_files=(".codex/hooks.json",),
    cannot_express=_cannot_express,
    mcp_approval="trust the folder when asked; it reads .codex/config.toml only then",
)
