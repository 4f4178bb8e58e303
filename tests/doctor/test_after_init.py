"""`init` causes no finding, and shows those that remain with its plan."""

import pytest
from notes import findings

COPILOT = ".github/copilot-instructions.md"


def test_the_plan_shows_what_doctor_will_say(project):
    project.write(
        {
            "CLAUDE.md": "# CLAUDE.md\n\nRun `make docs` in /home/jo/shop/.\n",
            "Makefile": "build:\n",
            ".cursorrules": "Old.",
            ".mcp.json": {"mcpServers": {"mine": {"url": "https://example.com"}}},
            ".agents/skills/ship/SKILL.md": "No frontmatter.\n",
            "memory/hot.md": "Mine.\n",
        }
    )
    before = project.snapshot()
    foreseen = project.baker_json("init", "-n")["findings"]
    shown = project.baker("init", "-n")
    assert project.snapshot() == before
    assert shown.index("[command-missing]") < shown.index("Nothing was written")
    assert project.baker_json("init", "-y")["findings"] == foreseen == findings(project)
    assert {finding["code"] for finding in foreseen} == {
        "command-missing",
        "home-path",
        "instructions-hidden",
        "mcp-invalid",
        "skill-invalid",
    }


def test_an_agent_that_would_miss_the_instructions_is_not_preselected(project):
    project.write({".zed/settings.json": {}, COPILOT: "Ours.\n"})
    assert f"Zed stays off: it reads {COPILOT}" in project.baker("init", "-y")
    assert findings(project) == []
    project.baker("init", "-y", "--agents", "zed,copilot")
    [finding] = findings(project)
    assert finding["fix"] == "Add a line to it that says to read AGENTS.md as well."
    project.append(COPILOT, "Read [AGENTS.md](../AGENTS.md) as well.\n")
    assert findings(project) == []


def test_baker_makes_room_for_its_own_text(project):
    settings = '[mcp_servers.mine]\ncommand = "mine"\n'
    project.write({"AGENTS.md": "x\n" * 13_500, "pkg/AGENTS.md": "y\n" * 2700})
    project.write({".codex/config.toml": settings})
    note = project.baker_json("init", "-y")["notes"][0]
    assert note.startswith("pkg/AGENTS.md: Codex drops its last")
    assert "baker's own text" in note
    assert project.toml(".codex/config.toml")["project_doc_max_bytes"] == 65536
    assert findings(project) == []
    project.assert_settled()
    project.baker("eject", "-y")
    assert project.read(".codex/config.toml") == settings


def test_a_later_sync_says_that_bakers_text_is_the_cause(ready):
    ready.write({"pkg/AGENTS.md": "y\n" * 16_200})
    assert "is what pushes them past it" in ready.baker("sync", "-n")


@pytest.mark.parametrize(
    ("heading", "left"),
    [
        ("# CLAUDE.md\n\n", ""),
        ("\ufeff\r\n# `Claude.md` #\r\n", ""),
        ("GEMINI.md\n=========\n\n", ""),
        ("# CLAUDE.md \u2014 Shop\n\n", "# Shop\n\n"),
        ("# Shop - CLAUDE.md\n\n", "# Shop\n\n"),
        ("# How we edit CLAUDE.md\n\n", "# How we edit CLAUDE.md\n\n"),
    ],
)
def test_moved_text_loses_a_heading_that_names_its_file(project, heading, left):
    project.write({"CLAUDE.md": f"{heading}Use cents.\n"})
    project.write({"GEMINI.md": f"# GEMINI.md\n\n{left}Use cents.\n"})
    before = project.snapshot()
    project.baker("init", "-y")
    assert f"-->\n\n{left}Use cents.\n" in project.read("AGENTS.md").replace("\r", "")
    assert "cents" not in project.read("CLAUDE.md") + project.read("GEMINI.md")
    project.baker("undo", "-y")
    assert project.snapshot() == before


def test_long_text_that_moves_in_still_reaches_codex(project):
    project.write({"CLAUDE.md": "x\n" * 35_000})
    assert project.baker_json("init", "-y")["findings"] == findings(project) == []
    assert project.toml(".codex/config.toml") == {"project_doc_max_bytes": 3 * 32768}
    project.assert_settled()
