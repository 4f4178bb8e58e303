from baker.agents.agent import EDITOR_VARIABLE, Agent, Launch, Output, Reading, Setting, UserFiles

_SETTINGS = ".gemini/settings.json"


def _escape_file_references(prompt: str) -> str:
    """Gemini inlines the file that `@path` names, and splits an e-mail address at its @."""
    return prompt.replace("@", "\\@")


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    position=3,
    is_default=True,
    signs=("GEMINI.md", ".gemini"),
    also_owns=(".geminiignore",),
    outputs=(
        Output("GEMINI.md", is_bridge=True),
        Output(_SETTINGS, "mcpServers", holds_hooks=True, wrong_variable=EDITOR_VARIABLE),
    ),
    start_advice="start it in the project's top folder, and trust the folder when asked",
    misses_in_subfolder="the skills",
    launch=Launch("gemini", ("-i",), ("-i", "-p", "--prompt"), _escape_file_references),
    user_files=UserFiles("~/.gemini", rules="GEMINI.md", hooks="settings.json"),
    reading=Reading(
        ("GEMINI.md",),
        names_setting=Setting(_SETTINGS, ("context", "fileName")),
        follows_imports=True,
        other_skills=(".gemini/skills",),
    ),
)
