from baker.agents.agent import Agent, Launch, UserFiles

AGENT = Agent(
    "cline",
    "Cline",
    signs=(".cline", ".clinerules"),
    skills=None,
    launch=Launch("cline"),
    user_files=UserFiles("~/.cline", "~/.agents/AGENTS.md", None),
)
