"""A change of layout alone is no edit, and generated files need none."""

import subprocess

import mdformat
import pytest
from helpers import REPOSITORY

from baker.agents import AGENTS

RECIPES = sorted(path.parent.name for path in REPOSITORY.glob("recipes/*/recipe.toml"))
SKILL = """\
---
name: mine
description: 'My own skill.'
---
Steps
=====
* Read __all__ of it.
* Then *act*.
"""
SERVERS = """
[[mcp]]
name = "short"
command = "x"
args = ["a", "${B}"]

[[mcp]]
name = "long"
command = "x"
args = ["--a-long-option-that-takes-room", "--another-long-option-that-takes-more-room"]
"""


def run_mdformat(project):
    for path in project.root.rglob("*.md"):
        mdformat.file(path, options={"wrap": 60})


def run_prettier(project, *options):
    result = subprocess.run(
        ["prettier", *options, "."], cwd=project.root, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def rewrap_with_prettier(project):
    project.write({".prettierignore": "*.js\n"})
    style = ["--prose-wrap=always", "--print-width=50", "--tab-width=4"]
    run_prettier(project, "--write", "--embedded-language-formatting=off", *style)
    (project / ".prettierignore").unlink()


@pytest.fixture(
    params=[
        run_mdformat,
        pytest.param(rewrap_with_prettier, marks=[pytest.mark.needs("prettier"), pytest.mark.slow]),
    ]
)
def formatted(request, project):
    project.write({"package.json": {}, ".agents/skills/mine/SKILL.md": SKILL})
    project.baker("init", "-y")
    before = project.read("AGENTS.md")
    request.param(project)
    assert project.read("AGENTS.md") != before
    return project


def test_a_formatted_project_has_no_drift_and_no_edits(formatted):
    formatted.assert_settled()
    assert formatted.baker_json("sync", "-n")["edited"] == []


def test_a_formatted_recipe_is_replaced_whole(formatted):
    formatted.baker("sync", "-y", "-r", "python")
    assert "Node.js" not in formatted.read("AGENTS.md")
    assert not formatted.has(".agents/skills/node-dependency")
    assert not formatted.has(".claude/skills/node-dependency")


def test_a_formatted_project_is_ejected_whole(formatted):
    formatted.baker("eject", "-y")
    files = {path for path, (content, _) in formatted.snapshot().items() if content is not None}
    left = {path for path in files if not path.startswith("memory/")}
    assert left == {"package.json", ".agents/skills/mine/SKILL.md"}


def test_a_skill_that_is_edited_after_formatting_reaches_its_copy(formatted):
    formatted.append(".agents/skills/mine/SKILL.md", "\nOne more step.\n")
    formatted.baker("sync", "-y")
    assert formatted.read(".claude/skills/mine/SKILL.md").endswith("One more step.\n")


def test_formatting_only_the_shared_skills_is_no_drift(ready):
    ready.edit(
        ".agents/skills/ingest/SKILL.md", "\n# Ingest a source\n", "\nIngest a source\n===\n"
    )
    ready.assert_settled()


def test_an_edit_survives_beside_formatting_and_an_update(project, team):
    project.baker("init", "-y", "-r", "team")
    for old in ("- Use tabs.", "- Write tests.", "- Keep commits small."):
        project.edit("AGENTS.md", old, old.replace("- ", "*   ").replace("small", "tiny"))
    team.edit("agents.md", "Use tabs.", "Use spaces.")
    project.baker("sync", "-y")
    assert "Use spaces." in project.read("AGENTS.md")
    assert "Keep commits tiny." in project.read("AGENTS.md")


SMALL_EDITS = [
    ("a.md", "| a | b |\n|-|-|\n| `x | y` | -9 |\n", "| a | b |\n|-|-|\n| `x | y` | -1 |\n"),
    ("a.md", "- a\n- b\n", "- a\n  - b\n"),
    ("a.md", "```\nif a:\n    b\n```\n", "```\nif a:\n  b\n```\n"),
    ("a.md", "Run `a  b`.\n", "Run `a b`.\n"),
    ("a.md", "Keep a > b.\n", "Keep a >= b.\n"),
    ("a.md", "Wait 5 s.\n", "Wait 50 s.\n"),
    ("a.md", "Never.\n", "**Never.**\n"),
    ("a.md", "## Rules\n", "### Rules\n"),
    ("a.md", "---\na:\n  b: c\n---\n", "---\na:\nb: c\n---\n"),
    ("a.json", '{"a": 1}\n', '{"a": 1} // !\n'),
    ("a.json", '{"a": 1, "b": 1}\n', '{"b": 1, "a": 1}\n'),
    ("a.yml", "python: 3.10\n", "python: 3.1\n"),
    ("a.yml", "a: 1\n", 'a: "1"\n'),
    ("a.toml", "a = 1\n", "a = 1  # 2\n"),
    ("a.py", "a = 1\n", "a  =  1\n"),
]


def test_a_small_edit_is_not_taken_for_layout(project, team):
    cases = {f"{number}{name}": texts for number, (name, *texts) in enumerate(SMALL_EDITS)}
    team.write({f"files/{path}": text for path, (text, _) in cases.items()})
    project.baker("init", "-y", "-r", "team")
    project.write({path: edited for path, (_, edited) in cases.items()})
    project.baker("eject", "-y")
    assert [cases[path] for path in cases if not project.has(path)] == []


def test_reformatted_settings_files_take_an_update(project, team):
    team.write({"files/a.json": '{"a": [1, 2]}\n', "files/a.yml": "a: ['x']  # Why.\n"})
    project.baker("init", "-y", "-r", "team")
    project.write({"a.json": '{\n\t"a": [1,2]\n}\n', "a.yml": 'a:\n  - "x" # Why.\n'})
    team.write({"files/a.json": '{"a": [3]}\n', "files/a.yml": "a: [y]\n"})
    project.baker("sync", "-y")
    assert (project.json("a.json"), project.read("a.yml")) == ({"a": [3]}, "a: [y]\n")


@pytest.mark.slow
@pytest.mark.needs("prettier")
def test_all_that_baker_generates_passes_prettier(outside):
    for recipe in RECIPES:
        outside.baker(
            "new", recipe, "--bare", "--no-git", "-r", recipe, "--agents", ",".join(AGENTS)
        )
    outside.append("node/baker.toml", SERVERS + '\n[oven]\nproject = "APP"\n')
    outside.write({"node/package.json": {"scripts": {"test": "x"}}, "node/yarn.lock": ""})
    outside.baker("sync", "-y", cwd="node")
    outside.baker("memory", "add", "Deploys need a tag", "Push one.", "--tag", "a,b", cwd="node")
    outside.baker("memory", "add", "We chose queues", "-t", "decision", cwd="node")
    outside.baker("memory", "add", "Tests need a database", cwd="node")
    run_prettier(outside, "--check")


def test_a_cell_that_a_parser_would_drop_still_reaches_the_copy(ready):
    shared, copy = (f"{folder}/skills/mine/SKILL.md" for folder in (".agents", ".claude"))
    ready.write({shared: SKILL + "\n| Job | Run |\n|---|---|\n| Stop | `pgrep a | kill -9` |\n"})
    ready.baker("sync", "-y")
    ready.edit(shared, "-9", "-15")
    ready.baker("sync", "-y")
    ready.edit(copy, "-15` |", "-15` | 2 |")
    ready.baker("sync", "--check", status=1)


def test_padding_a_tables_cells_does_not_clash_with_an_update_to_a_row(project, team):
    table = "- Use cents.\n\n|Env|Host|\n|-|-|\n|dev|a|\n|prod|db-one|\n"
    padded = "| Env  | Host   |\n| ---- | ------ |\n| dev  | a      |\n| prod | db-one |\n"
    team.write({"agents.md": table})
    project.baker("init", "-y", "-r", "team")
    project.edit("AGENTS.md", table, f"- Use euros.\n\n{padded}")
    team.edit("agents.md", "db-one", "db-two")
    project.baker("sync", "-y")
    block = project.block("recipe:team")
    assert "euros" in block and "db-two" in block and "db-one" not in block

    project.edit("AGENTS.md", "| a      |", "| b      |")
    team.edit("agents.md", "|a|", "|c|")
    assert "conflict" in project.baker("sync", "-y", status=1)


def test_a_skills_copy_takes_an_update_of_layout_alone(project, team):
    team.write({"skills/mine/SKILL.md": SKILL})
    project.baker("init", "-y", "-r", "team")
    team.edit("skills/mine/SKILL.md", "* Read __all__ of it.\n*", "- Read **all** of it.\n-")
    project.baker("sync", "-y")
    assert "**all**" in project.read(".claude/skills/mine/SKILL.md")
    project.assert_settled()
