from baker.agents.agent import Agent, Launch, McpFile, Reading, UserFiles

AGENT = Agent(
    "pi",
    "pi",
    signs=(".pi",),
    mcp_files=(McpFile(".pi/mcp.json", "mcpServers"),),
    start_advice="trust the project; it loads the project's skills and servers only then",
    launch=Launch("pi", ()),
    user_files=UserFiles("~/.pi/agent", "AGENTS.md"),
    reading=Reading(("AGENTS.md", "CLAUDE.md"), first_only=True),
)
