from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch, Reading, UserFiles

_SETTINGS = ".claude/settings.json"

AGENT = Agent(
    "claude",
    "Claude Code",
    signs=("CLAUDE.md", ".claude"),
    bridge="CLAUDE.md",
    skills=".claude/skills",
    mcp_files=(SHARED_MCP_FILE,),
    start_advice="start it in the project's top folder, or it misses AGENTS.md",
    mcp_approval="approve each MCP server when asked",
    settings_files=(_SETTINGS,),
    hooks_file=_SETTINGS,
    launch=Launch("claude", ("--",)),
    continues_after_limit=True,
    user_files=UserFiles("~/.claude", "CLAUDE.md", "skills", "settings.json"),
    reading=Reading(
        ("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/*.md", "CLAUDE.local.md"),
        follows_imports=True,
        fallback="AGENTS.md",
    ),
)
