from baker.agents.agent import Agent, Launch, Output, Reading, Setting

_SETTINGS = ".aider.conf.yml"

AGENT = Agent(
    "aider",
    "Aider",
    position=7,
    signs=(_SETTINGS,),
    also_owns=(".aiderignore", ".aider.model.settings.yml", ".aider.model.metadata.json"),
    outputs=(Output(_SETTINGS, is_bridge=True),),
    skills=None,
    launch=Launch("aider", None, ("-m", "--message")),
    reading=Reading((), names_setting=Setting(_SETTINGS, ("read",)), top_only=True),
)
