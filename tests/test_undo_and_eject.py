MINE = {
    "CLAUDE.md": "\ufeffMy rules.\r\nNo final newline",
    ".codex/config.toml": 'model = "mine"\n',
    ".gitignore": "dist",
}


def test_each_undo_goes_back_one_apply_to_the_state_before_adoption(project):
    project.write({**MINE, "baker.toml": '[[mcp]]\nname = "docs"\ncommand = "x"\n'})
    (project / ".claude").mkdir()
    (project / ".codex/config.toml").chmod(0o600)
    states = []
    for command in (["init"], ["sync", "-r", "python"], ["init", "--agents", "zed"], ["eject"]):
        states.append(project.snapshot())
        project.baker(*command, "-y")
    for state in reversed(states):
        project.baker("undo", "-y")
        after = project.snapshot()
        assert {**after, ".claude": None} == {**state, ".claude": None}
    assert "Nothing to undo" in project.baker("undo", "-y")


def test_undo_keeps_a_folder_that_was_there_and_empty(project):
    (project / ".claude").mkdir()
    before = project.snapshot()
    project.baker("init", "-y")
    project.baker("undo", "-y")
    assert project.snapshot() == before


def test_undo_asks_first(ready):
    before = ready.snapshot()
    assert "delete  AGENTS.md" in ready.baker("undo", status=1)
    assert ready.snapshot() == before


def test_undo_refuses_when_a_file_was_edited_since(project):
    project.write(MINE)
    original = project.snapshot()
    project.baker("init", "-y")
    project.append("AGENTS.md", "Later.\n")
    edited = project.snapshot()
    assert "AGENTS.md: this file changed after `baker init`" in project.baker(
        "undo", "-y", status=1
    )
    assert project.snapshot() == edited
    project.edit("AGENTS.md", "Later.\n", "")
    project.baker("undo", "-y")
    assert project.snapshot() == original


def test_undo_leaves_files_that_came_later(ready):
    ready.write({"memory/lessons/mine.md": "Mine.\n"})
    ready.baker("undo", "-y", cwd="memory/lessons")
    assert set(ready.snapshot()) == {"memory", "memory/lessons", "memory/lessons/mine.md"}


def test_ejecting_an_untouched_project_leaves_only_memory(ready):
    before = ready.snapshot()
    ready.baker("eject", "-n")
    assert ready.snapshot() == before
    ready.baker("eject", "-y")
    assert ready.snapshot() == {p: v for p, v in before.items() if p.startswith("memory")}
    assert ready.baker_json("list") == {"projects": []}
    ready.baker("undo", "-y")
    assert ready.snapshot() == before
    assert len(ready.baker_json("list")["projects"]) == 1


def test_eject_keeps_every_edit(ready):
    ready.add_server()
    ready.baker("sync", "-y")
    ready.edit("AGENTS.md", "## Project notes\n", "## Project notes\nMy note.\n")
    ready.edit("AGENTS.md", "Do not guess them", "Ask me")
    ready.append(".agents/skills/ingest/SKILL.md", "My step.\n")
    ready.edit(".mcp.json", "docs-server", "my-server")
    ready.baker("eject", "-y")
    text = ready.read("AGENTS.md")
    assert "My note." in text
    assert "Ask me" in text
    assert "baker:" not in text
    assert "## Memory" not in text
    assert ready.read(".agents/skills/ingest/SKILL.md").endswith("My step.\n")
    assert "my-server" in ready.read(".mcp.json")
    assert "docs-server" in ready.read("baker.toml")
    assert not any(map(ready.has, [".baker", ".cursor", ".claude", "opencode.json"]))


def test_an_eject_that_meets_a_broken_file_can_be_finished_later(ready):
    ready.edit("CLAUDE.md", "<!-- baker:end bridge -->\n", "")
    ready.baker("eject", "-y", status=1)
    assert not ready.has("GEMINI.md")
    ready.append("CLAUDE.md", "<!-- baker:end bridge -->\n")
    ready.baker("eject", "-y")
    assert all(path.startswith("memory") for path in ready.snapshot())
