from baker.agents.agent import Agent, McpFile

AGENT = Agent(
    "pi",
    "pi",
    signs=(".pi",),
    mcp_files=(McpFile(".pi/mcp.json", "mcpServers"),),
    mcp_approval="trust the project; it loads the project's skills and servers only then",
)
