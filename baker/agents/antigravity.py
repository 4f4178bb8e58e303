from baker.agents.agent import Agent, Launch, McpFile, UserFiles, without_variables

_MCP_FILE = McpFile(".agents/mcp_config.json", "mcpServers")

AGENT = Agent(
    "antigravity",
    "Antigravity",
    signs=(_MCP_FILE.path,),
    mcp_files=(_MCP_FILE,),
    cannot_express=without_variables,
    launch=Launch("agy"),
    user_files=UserFiles("~/.gemini/antigravity-cli", "~/.gemini/GEMINI.md", None),
)
