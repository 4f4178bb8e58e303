"""`baker agents NAME`."""

from helpers import Folder


def loads(project, agent, cwd="."):
    files = project.baker_json("agents", agent, cwd=cwd)["files"]
    return [(file["path"], file["state"]) for file in files]


def test_claude_gets_the_users_rules_the_bridge_and_its_import(ready, home):
    Folder(home).write({".claude/CLAUDE.md": "Be brief.\n", ".claude/skills/own/SKILL.md": "x"})
    ready.add_server()
    ready.baker("sync", "-y")
    view = ready.baker_json("agents", "Claude")
    assert [file["path"] for file in view["files"]] == [
        "~/.claude/CLAUDE.md",
        "CLAUDE.md",
        "AGENTS.md",
    ]
    size = len(ready.read("AGENTS.md").encode())
    assert (view["files"][2]["bytes"], view["files"][2]["tokens"]) == (size, -(-size // 4))
    bakers = ["consolidate", "ingest", "memory-note", "session-close"]
    assert [s["name"] for s in view["skills"]] == [*bakers, "own"]
    assert view["servers"] == [{"name": "docs", "path": ".mcp.json", "detail": "docs-server"}]
    assert "StopFailure" in [hook["name"] for hook in view["hooks"]]


def test_from_a_subfolder_claude_misses_the_top_instructions(ready):
    ready.write({"pkg/AGENTS.md": "Nested.\n"})
    ready.baker("sync", "-y")
    assert loads(ready, "claude", "pkg") == [
        ("CLAUDE.md", "loaded"),
        ("AGENTS.md", "hidden"),
        ("pkg/CLAUDE.md", "loaded"),
        ("pkg/AGENTS.md", "loaded"),
    ]


def test_codex_cuts_the_end_of_the_chain(ready):
    ready.write({"pkg/AGENTS.md": "x" * 32_000})
    assert loads(ready, "codex", "pkg") == [("AGENTS.md", "loaded"), ("pkg/AGENTS.md", "cut")]
    assert ready.baker_json("agents", "codex", cwd="pkg")["tokens"] in (8192, 8193)
    assert "CUT: the last" in ready.baker("agents", "codex", cwd="pkg")


def test_copilot_gets_the_instructions_twice_and_zed_not_at_all(ready):
    assert ("AGENTS.md", "twice") in loads(ready, "copilot")
    ready.write({".rules": "Old.\n"})
    assert loads(ready, "zed")[:2] == [(".rules", "loaded"), ("AGENTS.md", "hidden")]


def test_imports_in_a_circle_end(ready):
    ready.write({"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md @AGENTS.md @../outside.md"})
    assert [path for path, _ in loads(ready, "claude")].count("AGENTS.md") == 1


def test_an_unknown_agent_gets_a_suggestion(ready):
    assert "Did you mean 'codex'?" in ready.baker("agents", "codx", status=2)
