"""What `global init` starts ~/.baker with. Each file is the user's from then on."""

from baker.formats.structured import Structured
from baker.formats.text import Text, decode
from baker.scaffold.draft import Draft
from baker.scaffold.personal.settings import FORMAT, parse_settings, personal_file

_CONFIG = f"""\
# Your defaults. Nothing here reaches a teammate.
format = {FORMAT}

# For `baker new` and `baker init`:
# agents = ["claude", "codex"]
# recipe = "python"

# Named as the source of the notes you add, and as the author of your recipes:
# author = ""

# Every account folder of an agent, for `baker handoff` and `baker global sync`:
# [transcripts]
# claude = ["~/.claude", "~/.claude-work"]
"""
_SEEDS = {
    "config.toml": _CONFIG,
    "AGENTS.md": "<!-- Write rules for every project below, then run `baker global sync`. -->\n",
    "memory/MEMORY.md": "# Memory index\n\n## Lessons\n",
    "memory/lessons/.gitkeep": "",
    "skills/.gitkeep": "",
    "recipes/.gitkeep": "",
}


def sow(draft: Draft) -> None:
    for name, text in _SEEDS.items():
        path = personal_file(name)
        place = draft.target(path)
        if not (place.exists() if text else place.parent.exists()):
            draft.write(path, text.encode())


def remember_user_hooks(draft: Draft, wanted: bool) -> None:
    path = personal_file("config.toml")
    content = draft.read(path) or _CONFIG.encode()
    if parse_settings(content).user_hooks != wanted:
        text, bom = decode(content)
        file = Structured(path, text)
        file.put(("user_hooks",), wanted)
        draft.write(path, Text(file.text, bom).encode(), "set user_hooks")
