"""A home folder as a released baker left it, kept as one JSON file.

As JSON it is out of reach of .gitignore and line-end conversion, and no agent that works on this
repository takes its AGENTS.md files for instructions.
"""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from helpers import Folder, Project
from written import slug

NEUTRAL_HOME = "/home/dev"
DATABASE = ".baker/state/oven/oven.sqlite3"
PROJECTS = ("shop", "depot")

# What a person had in `shop` before baker came.
OWN_FILES = {
    "CLAUDE.md": "My rules.\r\nPrices are in €.\r\n",
    "web/AGENTS.md": "Use plain CSS here.\n",
    ".gitignore": ".cursor/\n",
    ".claude/settings.json": (
        '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}}\n'
    ),
    "baker.toml": '# Mine.\n[[mcp]]\nname = "docs"\ncommand = "docs-server"\n',
    ".baker/recipes/team/recipe.toml": (
        'name = "team"\nversion = 1\n\n[[mcp]]\nname = "stock"\ncommand = "stock-server"\n'
    ),
    ".baker/recipes/team/agents.md": (
        "## Rules\n\n- Use tabs.\n- Write tests.\n- Name things well.\n- Keep commits small.\n"
    ),
    ".baker/recipes/team/skills/ship/SKILL.md": (
        "---\nname: ship\ndescription: Use to ship a release.\n---\n\n"
        "1. Run the tests.\n2. Write the notes.\n3. Build it.\n4. Tag it.\n"
    ),
}
# Made before the last sync, as (path, old, new). They are in the team's text, since baker's own
# may change from one release to the next.
EDITS = [
    ("AGENTS.md", "Use tabs.", "Use spaces."),
    (".agents/skills/ship/SKILL.md", "Run the tests.", "Run the tests twice."),
    (".mcp.json", "stock-server", "my-stock-server"),
    (".cursor/mcp.json", "docs-server", "my-docs-server"),
    (".baker/recipes/team/agents.md", "commits small", "commits tiny"),
]
OWN_GLOBAL_FILES = {".claude/CLAUDE.md": "Answer briefly.\n", ".codex/config.toml": "# Mine.\n"}


def relocate(text, old_home, new_home):
    """State names a folder by its path, by a slug of that, or by the start of its digest."""
    for name in (".baker/state", *PROJECTS):
        old, new = (sha256(f"{home}/{name}".encode()).hexdigest() for home in (old_home, new_home))
        text = text.replace(old[:24], new[:24]).replace(old[:12], new[:12])
        text = text.replace(f"{name}-{old[:6]}", f"{name}-{new[:6]}")
    text = text.replace(f"/{slug(old_home)}-", f"/{slug(new_home)}-")
    return text.replace(str(old_home), str(new_home))


def restore(file, home):
    stored = json.loads(relocate(Path(file).read_text(), NEUTRAL_HOME, home))
    Folder(home).write(stored["files"])
    for path, mode in stored["modes"].items():
        (home / path).chmod(int(mode, 8))
    (home / DATABASE).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / DATABASE)) as database:
        database.executescript("\n".join(stored["database"]))
    for name in PROJECTS:
        project = Project(home / name)
        project.git("init", "--quiet", "--initial-branch=main")
        project.commit()
