from baker.agents.agent import SHARED_MCP_FILE, Agent, Launch

AGENT = Agent(
    "grok",
    "Grok Build",
    signs=(".grok",),
    mcp_files=(SHARED_MCP_FILE,),
    mcp_approval="trust the folder when asked",
    launch=Launch("grok", ()),
)
