from baker.agents.agent import Agent, Launch, Output, Reading, UserFiles

AGENT = Agent(
    "pi",
    "pi",
    position=12,
    signs=(".pi",),
    outputs=(Output(".pi/mcp.json", "mcpServers"),),
    start_advice="trust the project; it loads the project's skills and servers only then",
    launch=Launch("pi", ()),
    user_files=UserFiles("~/.pi/agent", rules="AGENTS.md"),
    reading=Reading(("AGENTS.md", "CLAUDE.md"), first_only=True),
)
