from baker.agents.agent import Agent, Launch, Output, Reading, UserFiles

AGENT = Agent(
    "cursor",
    "Cursor",
    position=4,
    is_default=True,
    signs=(".cursor", ".cursorrules"),
    also_owns=(".cursorignore", ".cursorindexingignore"),
    outputs=(
        Output(".cursor/mcp.json", "mcpServers", variable="`${env:V}`"),
        Output(".cursor/hooks.json", holds_hooks=True),
    ),
    also_runs_hooks_of=("claude",),
    mcp_approval="switch the project's servers on in its MCP settings",
    launch=Launch("cursor-agent", ()),
    user_files=UserFiles(
        "~/.cursor", hooks="hooks.json", paste_rules_into="Settings, Rules, User Rules"
    ),
    reading=Reading(
        ("AGENTS.md", ".cursorrules"), other_skills=(".cursor/skills", ".claude/skills")
    ),
)
