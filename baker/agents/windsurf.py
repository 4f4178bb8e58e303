from baker.agents.agent import Agent, McpFile, without_variables

AGENT = Agent(
    "windsurf",
    "Windsurf",
    signs=(".windsurf", ".windsurfrules", ".devin"),
    skills=None,
    mcp_files=(McpFile(".devin/mcp_config.json", "mcpServers"),),
    cannot_express=without_variables,
)
