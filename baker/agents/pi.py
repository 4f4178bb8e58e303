from baker.agents.agent import Agent, Launch, McpFile

AGENT = Agent(
    "pi",
    "pi",
    signs=(".pi",),
    mcp_files=(McpFile(".pi/mcp.json", "mcpServers"),),
    start_advice="trust the project; it loads the project's skills and servers only then",
    launch=Launch("pi", ()),
)
