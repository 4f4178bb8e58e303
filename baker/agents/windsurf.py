from baker.agents.agent import Agent, McpFile, UserFiles, without_variables

AGENT = Agent(
    "windsurf",
    "Windsurf",
    signs=(".windsurf", ".windsurfrules", ".devin"),
    skills=None,
    mcp_files=(McpFile(".devin/mcp_config.json", "mcpServers"),),
    cannot_express=without_variables,
    user_files=UserFiles("~/.codeium/windsurf", "memories/global_rules.md", None, rules_limit=6000),
)
