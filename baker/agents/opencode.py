from baker.agents.agent import Agent, Launch, McpFile

_CONFIG = McpFile("opencode.json", "mcp", ("opencode.jsonc", ".opencode/opencode.json"))

AGENT = Agent(
    "opencode",
    "OpenCode",
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    mcp_files=(_CONFIG,),
    hooks_file=".opencode/plugins/baker.js",
    launch=Launch("opencode", ("--prompt",), ("--prompt", "run")),
)
