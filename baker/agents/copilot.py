from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch, McpFile

AGENT = Agent(
    "copilot",
    "GitHub Copilot",
    signs=(".github/copilot-instructions.md", ".vscode/mcp.json"),
    # The command line reads the first, VS Code the second.
    mcp_files=(SHARED_MCP_FILE, McpFile(".vscode/mcp.json", "servers")),
    mcp_approval="trust the folder, and in VS Code each server, when asked",
    hooks_file=".github/hooks/baker.json",
    launch=Launch("copilot", ("-i",), ("-i", "-p", "--prompt")),
)
