from baker.agents.agent import EDITOR_VARIABLE, Agent, Launch, Output, Reading, Setting, UserFiles

_SETTINGS = ".qwen/settings.json"


def _escape_file_references(prompt: str) -> str:
    """Qwen inlines the file that `@path` names, and splits an e-mail address at its @."""
    return prompt.replace("@", "\\@")


AGENT = Agent(
    "qwen",
    "Qwen Code",
    position=16,
    signs=("QWEN.md", ".qwen"),
    also_owns=(".qwenignore",),
    # It reads .mcp.json too, but expands no variable there. A server in this file wins.
    outputs=(Output(_SETTINGS, "mcpServers", wrong_variable=EDITOR_VARIABLE),),
    start_advice="start it in the project's top folder, or it misses the skills and servers",
    mcp_approval="approve each MCP server when asked",
    launch=Launch("qwen", ("-i",), ("-i", "-p", "--prompt"), _escape_file_references),
    user_files=UserFiles("~/.qwen", rules="QWEN.md"),
    reading=Reading(
        ("QWEN.md", "AGENTS.md"),
        names_setting=Setting(_SETTINGS, ("context", "fileName")),
        follows_imports=True,
        other_skills=(".qwen/skills",),
    ),
)
