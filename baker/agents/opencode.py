from baker.agents.agent import Agent, McpFile

_CONFIG = McpFile("opencode.json", "mcp", ("opencode.jsonc", ".opencode/opencode.json"))

AGENT = Agent(
    "opencode",
    "OpenCode",
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    mcp_files=(_CONFIG,),
)
