"""An account is the folder in which an agent keeps its sign-in and its sessions."""

import os

from baker.places import home_folder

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


def configured_accounts() -> dict[str, list[str]]:
    """`[transcripts]` of config.toml."""
    path = os.path.join(home_folder(), "config.toml")
    if not os.path.exists(path):
        return {}
    from pathlib import Path

    from baker.errors import in_file
    from baker.formats.table import Table
    from baker.formats.text import read_bytes

    with in_file(path):
        table = Table.parse(path, read_bytes(Path(path)) or b"").table("transcripts")
    table.allow_only(*FOLDERS)
    accounts = {}
    for agent in table.data:
        folders = [os.path.expanduser(os.path.expandvars(f.strip())) for f in table.strings(agent)]
        if not all(map(os.path.isabs, folders)):
            raise table.error(agent, "a folder here must be a full path", "Start it with ~/ or /.")
        accounts[agent] = [named_account(agent, folder) for folder in folders]
    return accounts


def real_folder(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
