from typing import Any

from baker.agents.agent import Agent, Launch, McpFile, Reading, UserFiles
from baker.formats import values

SETTINGS_FILE = ".gemini/settings.json"


def instruction_files(settings: dict[str, Any]) -> list[str]:
    """The names that Gemini looks for in each folder, given its project settings."""
    names = values.get(settings, ("context", "fileName")) or "GEMINI.md"
    return [str(name) for name in (names if isinstance(names, list) else [names])]


def _escape_file_references(prompt: str) -> str:
    """Gemini inlines the file that `@path` names, and splits an e-mail address at its @."""
    return prompt.replace("@", "\\@")


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    signs=("GEMINI.md", ".gemini"),
    bridge="GEMINI.md",
    mcp_files=(McpFile(SETTINGS_FILE, "mcpServers"),),
    start_advice="start it in the project's top folder, and trust the folder when asked",
    hooks_file=SETTINGS_FILE,
    launch=Launch("gemini", ("-i",), ("-i", "-p", "--prompt"), _escape_file_references),
    user_files=UserFiles("~/.gemini", "GEMINI.md", hooks="settings.json"),
    reading=Reading(("GEMINI.md",), follows_imports=True, other_skills=(".gemini/skills",)),
)
