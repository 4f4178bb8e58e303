from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch, McpFile, Reading, UserFiles

AGENT = Agent(
    "copilot",
    "GitHub Copilot",
    signs=(".github/copilot-instructions.md", ".vscode/mcp.json"),
    # The command line reads the first, VS Code the second.
    mcp_files=(SHARED_MCP_FILE, McpFile(".vscode/mcp.json", "servers")),
    mcp_approval="trust the folder, and in VS Code each server, when asked",
    hooks_file=".github/hooks/baker.json",
    launch=Launch("copilot", ("-i",), ("-i", "-p", "--prompt")),
    user_files=UserFiles("~/.copilot", "copilot-instructions.md", hooks="hooks/baker.json"),
    reading=Reading(
        (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        follows_imports=True,
        other_skills=(".github/skills", ".claude/skills"),
    ),
)
