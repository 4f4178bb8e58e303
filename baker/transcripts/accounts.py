"""An account is the folder in which an agent keeps its sign-in and its sessions."""

import os

# The variable that moves the folder, what the agent adds to its value, and the usual place.
FOLDERS = {
    "claude": ("CLAUDE_CONFIG_DIR", "", "~/.claude"),
    "codex": ("CODEX_HOME", "", "~/.codex"),
    "gemini": ("GEMINI_CLI_HOME", ".gemini", "~/.gemini"),
    "opencode": ("XDG_DATA_HOME", "opencode", "~/.local/share/opencode"),
    "copilot": ("COPILOT_HOME", "", "~/.copilot"),
    "pi": ("PI_CODING_AGENT_DIR", "", "~/.pi/agent"),
    "kimi": ("KIMI_CODE_HOME", "", "~/.kimi-code"),
    "cursor": ("", "", "~/.cursor"),
    "grok": ("GROK_HOME", "", "~/.grok"),
}


def default_account(agent: str) -> str:
    return real_folder(FOLDERS[agent][2])


def current_account(agent: str) -> str:
    """The one that the agent would use if it were started from this environment."""
    variable, suffix, _ = FOLDERS[agent]
    moved = os.environ.get(variable)
    return real_folder(os.path.join(moved, suffix)) if moved else default_account(agent)


def named_account(agent: str, folder: str) -> str:
    """People name either the folder itself or the value that they give the variable."""
    suffix, folder = FOLDERS[agent][1], real_folder(folder)
    return os.path.join(folder, suffix) if suffix not in ("", os.path.basename(folder)) else folder


def real_folder(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
