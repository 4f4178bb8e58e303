from baker.agents.agent import Agent, Launch, McpFile, UserFiles
from baker.agents.server import Server, why_not_forwardable


def _cannot_express(server: Server) -> str | None:
    return why_not_forwardable(server, any_header=False)


AGENT = Agent(
    "kimi",
    "Kimi Code",
    signs=(".kimi-code",),
    mcp_files=(McpFile(".kimi-code/mcp.json", "mcpServers"),),
    cannot_express=_cannot_express,
    mcp_approval="trust the folder when asked",
    launch=Launch("kimi", None, ("-p", "--prompt")),
    user_files=UserFiles("~/.kimi-code", "AGENTS.md"),
)
