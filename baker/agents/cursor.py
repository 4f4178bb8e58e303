from baker.agents.agent import Agent, Launch, McpFile

AGENT = Agent(
    "cursor",
    "Cursor",
    signs=(".cursor", ".cursorrules"),
    mcp_files=(McpFile(".cursor/mcp.json", "mcpServers"),),
    settings_files=(".cursor/hooks.json",),
    mcp_approval="switch the project's servers on in its MCP settings",
    hooks_file=".cursor/hooks.json",
    launch=Launch("cursor-agent", ()),
)
