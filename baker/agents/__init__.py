"""The agents that baker supports. Adding one takes a module, a name here and its templates."""

from pathlib import Path

from baker.agents import (
    aider,
    amp,
    antigravity,
    claude,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    grok,
    kimi,
    opencode,
    pi,
    windsurf,
    zed,
)
from baker.agents.agent import Agent, McpFile
from baker.errors import UsageError, suggest

_DEFAULT = (claude, codex, gemini, cursor, copilot, opencode)
_OTHER = (aider, windsurf, amp, zed, cline, pi, kimi, grok, antigravity)

AGENTS: dict[str, Agent] = {module.AGENT.name: module.AGENT for module in _DEFAULT + _OTHER}
DEFAULT_AGENTS: tuple[str, ...] = tuple(module.AGENT.name for module in _DEFAULT)
MCP_FILES: dict[str, McpFile] = {
    path: file for agent in AGENTS.values() for file in agent.mcp_files for path in file.paths
}
SETTINGS_FILES = {path for agent in AGENTS.values() for path in agent.settings_files}


def agent_named(name: str) -> Agent:
    if name.lower() not in AGENTS:
        raise UsageError(f"unknown agent '{name}'", suggest(name, AGENTS))
    return AGENTS[name.lower()]


def detect_agents(root: Path, defaults: tuple[str, ...] = DEFAULT_AGENTS) -> tuple[str, ...]:
    """The default agents, and any other whose files the project has."""
    return tuple(
        name
        for name, agent in AGENTS.items()
        if name in defaults or any((root / sign).exists() for sign in agent.signs)
    )
