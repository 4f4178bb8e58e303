from baker.agents.agent import Agent, Launch, Reading

CONFIG_FILE = ".aider.conf.yml"

AGENT = Agent(
    "aider",
    "Aider",
    signs=(CONFIG_FILE,),
    bridge=CONFIG_FILE,
    skills=None,
    settings_files=(CONFIG_FILE,),
    launch=Launch("aider", None, ("-m", "--message")),
    reading=Reading((), top_only=True),
)
