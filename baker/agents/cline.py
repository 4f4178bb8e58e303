from baker.agents.agent import Agent, Launch, UserFiles

AGENT = Agent(
    "cline",
    "Cline",
    position=11,
    signs=(".cline", ".clinerules"),
    also_owns=(".clineignore",),
    skills=None,
    launch=Launch("cline", ("-i",), ("-i", "--tui")),
    user_files=UserFiles("~/.cline", rules="~/.agents/AGENTS.md", skills=None),
)
