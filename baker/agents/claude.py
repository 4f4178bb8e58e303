from baker.agents.agent import (
    SHARED_MCP_FILE,
    Agent,
    Derivation,
    Launch,
    Output,
    Reading,
    UserFiles,
)
from baker.places import SKILLS

AGENT = Agent(
    "claude",
    "Claude Code",
    position=1,
    is_default=True,
    signs=("CLAUDE.md", ".claude"),
    also_owns=("CLAUDE.local.md",),
    outputs=(
        Output("CLAUDE.md", is_bridge=True),
        SHARED_MCP_FILE,
        Output(".claude/settings.json", holds_hooks=True),
    ),
    skills=".claude/skills",
    derived=(Derivation(SKILLS, ".claude/skills"),),
    start_advice="start it in the project's top folder, or it misses AGENTS.md",
    misses_in_subfolder="AGENTS.md",
    mcp_approval="approve each MCP server when asked",
    hooks_need=((2, 1, 78), "does not know the StopFailure hook, and so runs no hook in this file"),
    launch=Launch("claude", ("--",), session_note="sessions/{pid}.json"),
    continues_after_limit=True,
    user_files=UserFiles(
        "~/.claude",
        rules="CLAUDE.md",
        skills="skills",
        hooks="settings.json",
        status_line="statusLine",
    ),
    reading=Reading(
        ("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/*.md", "CLAUDE.local.md"),
        follows_imports=True,
        refuses_imports_from_above=True,
        fallback="AGENTS.md",
    ),
)
