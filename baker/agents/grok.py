from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch, Reading, UserFiles

AGENT = Agent(
    "grok",
    "Grok Build",
    position=14,
    signs=(".grok",),
    outputs=(SHARED_MCP_FILE,),
    also_runs_hooks_of=("claude",),
    mcp_approval="trust the folder when asked",
    launch=Launch("grok", ()),
    user_files=UserFiles("~/.grok", rules="rules/baker.md"),
    reading=Reading(("AGENTS.md", "CLAUDE.md"), other_skills=(".grok/skills", ".claude/skills")),
)
