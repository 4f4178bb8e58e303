from baker.agents.agent import Agent, Launch

AGENT = Agent(
    "cline",
    "Cline",
    signs=(".cline", ".clinerules"),
    skills=None,
    launch=Launch("cline"),
)
