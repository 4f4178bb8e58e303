from typing import Any

from baker.agents.agent import Agent, McpFile
from baker.formats import values

SETTINGS_FILE = ".gemini/settings.json"


def instruction_files(settings: dict[str, Any]) -> list[str]:
    """The names that Gemini looks for in each folder, given its project settings."""
    names = values.get(settings, ("context", "fileName")) or "GEMINI.md"
    return [str(name) for name in (names if isinstance(names, list) else [names])]


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    signs=("GEMINI.md", ".gemini"),
    bridge="GEMINI.md",
    mcp_files=(McpFile(SETTINGS_FILE, "mcpServers"),),
    start_advice="start it in the project's top folder, and trust the folder when asked",
)
