from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch, Reading, UserFiles

AGENT = Agent(
    "grok",
    "Grok Build",
    signs=(".grok",),
    mcp_files=(SHARED_MCP_FILE,),
    mcp_approval="trust the folder when asked",
    launch=Launch("grok", ()),
    user_files=UserFiles("~/.grok", "rules/baker.md"),
    reading=Reading(("AGENTS.md", "CLAUDE.md"), other_skills=(".grok/skills", ".claude/skills")),
)
