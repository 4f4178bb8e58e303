"""Taking over a project from the Go program that is also called baker."""

from hashlib import sha256

import pytest

RECIPE = "## Stack\nLaravel 11.\n"
CORE = "## Memory\n- Old rules.\n"
SKILL = "---\nname: ingest\ndescription: Old.\n---\nOld.\n"
BOOST = {"command": "php", "args": ["artisan", "boost:mcp"]}
CONFIG = """\
standard = "0.1"
name = "shop"  # ours
recipe = "laravel"
recipe_version = 1
agents = ["claude"]

[facts]
php_version = "7.4"
"""


def hashed(text):
    return sha256(text.encode()).hexdigest()[:16]


def block(name, body):
    return f"<!-- baker:begin {name} -->\n{body}<!-- baker:end {name.partition('@')[0]} -->\n"


@pytest.fixture(params=["\n", "\r\n"], ids=["lf", "crlf"])
def inherited(project, request):
    recipe, core = block("recipe:laravel@1", RECIPE), block("core@0.1", CORE)
    skills = [
        f"{top}/skills/{name}/SKILL.md"
        for top in (".agents", ".claude")
        for name in ("ingest", "old")
    ]
    files = dict.fromkeys(skills, SKILL) | {"memory/MEMORY.md": "# Index\n"}
    lock = 'mcp = ["laravel-boost"]\n[files]\n'
    lock += "".join(f'"{path}" = "{hashed(text)}"\n' for path, text in files.items())
    lock += f'[blocks]\n"AGENTS.md#core" = "{hashed(CORE[:-1])}"\n'
    lock += f'"AGENTS.md#recipe:laravel" = "{hashed(recipe[:-1])}"\n'
    files |= {
        "baker.toml": CONFIG,
        ".baker/lock.toml": lock,
        "AGENTS.md": f"Mine.\n\n{recipe}\n{core}",
    }
    project.write({path: text.replace("\n", request.param) for path, text in files.items()})
    commands = ("baker checkpoint --agent claude --quiet", "echo mine")
    hooks = [{"type": "command", "command": command} for command in commands]
    packages = {"php": "^8.4", "laravel/framework": "^13.0", "laravel/boost": "^2"}
    project.write({".claude/settings.json": {"hooks": {"Stop": [{"hooks": hooks}]}}})
    project.write(
        {
            ".mcp.json": {"mcpServers": {"laravel-boost": BOOST}},
            "composer.json": {"require": packages},
        }
    )
    return project


def test_what_is_unedited_is_brought_up_to_date(inherited):
    before = inherited.snapshot()
    assert "has not taken this over yet" in inherited.baker("doctor")
    inherited.baker("sync", "-y")
    text = inherited.read("AGENTS.md")
    assert text.startswith("Mine.")
    assert ("PHP 8.4" in text, "Old rules" in text) == (True, False)
    assert inherited.toml("baker.toml").keys() == {"standard", "name", "recipe", "agents"}
    assert "# ours" in inherited.read("baker.toml")
    assert "Ingest a source" in inherited.read(".claude/skills/ingest/SKILL.md")
    assert not inherited.has(".agents/skills/old")
    assert inherited.read("memory/MEMORY.md").strip() == "# Index"
    settings = inherited.read(".claude/settings.json")
    assert ("echo mine" in settings, "--agent claude --quiet" in settings) == (True, False)
    inherited.assert_settled()
    inherited.baker("doctor", "--strict")
    inherited.baker("undo", "-y")
    assert inherited.snapshot() == before


def test_its_server_is_bakers_from_then_on(inherited):
    inherited.baker("sync", "-y")
    inherited.edit("composer.json", "laravel/boost", "other/package")
    inherited.baker("sync", "-y")
    assert "boost" not in inherited.read(".mcp.json")


def test_what_was_edited_is_kept(inherited):
    inherited.edit("AGENTS.md", "Old rules", "My rules")
    inherited.append(".agents/skills/old/SKILL.md", "Mine.\n")
    inherited.edit(".mcp.json", '"php"', '"sail"')
    assert "the core block differs" in inherited.baker("sync", "-y", status=1)
    assert all(words in inherited.read("AGENTS.md") for words in ("My rules", "Laravel 13"))
    assert inherited.read(".agents/skills/old/SKILL.md").endswith("Mine.\n")
    assert "sail" in inherited.read(".mcp.json")
