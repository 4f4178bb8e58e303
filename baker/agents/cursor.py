from baker.agents.agent import Agent, Launch, McpFile, Reading, UserFiles

AGENT = Agent(
    "cursor",
    "Cursor",
    signs=(".cursor", ".cursorrules"),
    mcp_files=(McpFile(".cursor/mcp.json", "mcpServers"),),
    settings_files=(".cursor/hooks.json",),
    mcp_approval="switch the project's servers on in its MCP settings",
    hooks_file=".cursor/hooks.json",
    launch=Launch("cursor-agent", ()),
    user_files=UserFiles("~/.cursor", hooks="hooks.json"),
    reading=Reading(
        ("AGENTS.md", ".cursorrules"), other_skills=(".cursor/skills", ".claude/skills")
    ),
)
