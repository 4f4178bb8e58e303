from baker.agents.agent import Agent, Launch, McpFile, UserFiles

AGENT = Agent(
    "amp",
    "Amp",
    signs=(".amp",),
    mcp_files=(McpFile(".amp/settings.json", "amp.mcpServers", (".amp/settings.jsonc",)),),
    mcp_approval="approve each of the workspace's MCP servers when asked",
    launch=Launch("amp", None, ("-x", "--execute")),
    user_files=UserFiles("~/.config/amp", "AGENTS.md", "~/.config/agents/skills"),
)
