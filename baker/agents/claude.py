from baker.agents.agent import SHARED_MCP_FILE, Agent

AGENT = Agent(
    "claude",
    "Claude Code",
    signs=("CLAUDE.md", ".claude"),
    bridge="CLAUDE.md",
    skills=".claude/skills",
    mcp_files=(SHARED_MCP_FILE,),
    settings_files=(".claude/settings.json",),
    mcp_approval="start it in the project's top folder and approve each MCP server when asked",
)
