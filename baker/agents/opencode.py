from baker.agents.agent import Agent, Launch, Output, Reading, UserFiles
from baker.agents.server import VARIABLE

AGENT = Agent(
    "opencode",
    "OpenCode",
    position=6,
    is_default=True,
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    outputs=(
        Output(
            "opencode.json",
            "mcp",
            other_paths=("opencode.jsonc", ".opencode/opencode.json"),
            variable="`{env:V}`",
            wrong_variable=(VARIABLE, "{env:NAME}"),
        ),
        Output(".opencode/plugins/baker.js", holds_hooks=True, is_whole=True),
    ),
    launch=Launch("opencode", ("--prompt",), ("--prompt", "run")),
    user_files=UserFiles(
        "~/.config/opencode", rules="AGENTS.md", hooks="plugins/baker.js", borrows_rules_of="claude"
    ),
    reading=Reading(
        ("AGENTS.md", "CLAUDE.md"),
        first_only=True,
        other_skills=(".opencode/skills", ".claude/skills"),
    ),
)
