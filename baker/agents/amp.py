from baker.agents.agent import Agent, Launch, Output, UserFiles

AGENT = Agent(
    "amp",
    "Amp",
    position=9,
    signs=(".amp",),
    outputs=(Output(".amp/settings.json", "amp.mcpServers", other_paths=(".amp/settings.jsonc",)),),
    mcp_approval="approve each of the workspace's MCP servers when asked",
    launch=Launch("amp", None, ("-x", "--execute")),
    user_files=UserFiles("~/.config/amp", rules="AGENTS.md", skills="~/.config/agents/skills"),
)
