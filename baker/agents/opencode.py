from baker.agents.agent import Agent, Launch, McpFile, Reading, UserFiles

_CONFIG = McpFile("opencode.json", "mcp", ("opencode.jsonc", ".opencode/opencode.json"))

AGENT = Agent(
    "opencode",
    "OpenCode",
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    mcp_files=(_CONFIG,),
    hooks_file=".opencode/plugins/baker.js",
    launch=Launch("opencode", ("--prompt",), ("--prompt", "run")),
    user_files=UserFiles("~/.config/opencode", "AGENTS.md", hooks="plugins/baker.js"),
    reading=Reading(
        ("AGENTS.md", "CLAUDE.md"),
        first_only=True,
        other_skills=(".opencode/skills", ".claude/skills"),
    ),
)
