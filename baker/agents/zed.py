from baker.agents.agent import Agent, McpFile, Reading, UserFiles, without_variables

# Zed reads only the first instruction file it finds, and looks for these before AGENTS.md.
HIDING_FILES = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
)

AGENT = Agent(
    "zed",
    "Zed",
    signs=(".zed",),
    mcp_files=(McpFile(".zed/settings.json", "context_servers"),),
    cannot_express=without_variables,
    user_files=UserFiles("~/.config/zed", "AGENTS.md"),
    reading=Reading(
        (*HIDING_FILES, "AGENTS.md", "CLAUDE.md", "GEMINI.md"), first_only=True, top_only=True
    ),
)
