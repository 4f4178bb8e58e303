"""A team's recipe on top of whatever stacks a project has."""

import pytest
from helpers import Project
from test_parts import REACT, SHOP, block_ids

SERVER = '[[mcp]]\nname = "wiki"\ncommand = "wiki-server"\n'
SKILL = "---\nname: ship\ndescription: Use to ship a release.\n---\n\nTag it.\n"
RULES = '## Ours\n\n- Use tabs.\n{% if "python" in stacks %}- Use Decimal.\n{% endif %}'
LAYER = {
    "recipe.toml": f"layer = true\n{SERVER}",
    "agents.md": RULES,
    "skills/ship/SKILL.md": SKILL,
}


@pytest.mark.parametrize(
    ("files", "stacks"),
    [({"package.json": REACT}, ["node"]), (SHOP, ["python", "node"])],
    ids=["one", "two"],
)
def test_one_layer_serves_any_stack(project, team, files, stacks):
    team.write(LAYER)
    project.write(files)
    project.baker("init", "-y", "-r", "team")
    assert project.toml("baker.toml")["layers"] == ["team"]
    assert block_ids(project) == [*(f"recipe:{name}" for name in (*stacks, "team")), "core"]
    assert ("Decimal" in project.block("recipe:team")) == ("python" in stacks)
    assert project.read(".claude/skills/ship/SKILL.md") == SKILL
    assert list(project.json(".mcp.json")["mcpServers"]) == ["wiki"]
    project.assert_settled()


def test_any_recipe_can_be_added_as_a_layer_updated_and_taken_off(project, team):
    project.write({"package.json": REACT})
    project.baker("init", "-y")
    before = project.read("AGENTS.md")
    project.baker("sync", "-y", "--layer", "team")
    project.edit("AGENTS.md", "Use tabs.", "Use spaces.")
    team.edit("agents.md", "commits small", "commits tiny")
    project.baker("sync", "-y")
    assert all(text in project.block("recipe:team") for text in ("spaces", "tiny"))
    project.edit("AGENTS.md", "Use spaces.", "Use tabs.")
    project.edit("baker.toml", 'layers = ["team"]', "")
    project.baker("sync", "-y")
    assert project.read("AGENTS.md") == before


def test_a_layer_is_given_where_the_stacks_conventions_are_not(project, team):
    team.write(LAYER)
    project.write({"package.json": REACT, "AGENTS.md": "Be brief.\n"})
    project.baker("init", "-y", "--layer", "team")
    assert "Use tabs." in project.block("recipe:team")
    assert project.has(".agents/skills/ship/SKILL.md")
    assert not project.has(".agents/skills/node-dependency")


def test_a_teammate_without_the_layer_leaves_it_alone(project, team):
    team.write(LAYER)
    project.write({"package.json": REACT})
    project.baker("init", "-y", "--layer", "team")
    team.root.rename(team.root.parent.parent / "away")
    before = project.snapshot()
    assert "'team' is not on this machine" in project.baker("sync", "-y")
    assert project.snapshot() == before


def test_a_remote_layer_needs_trust_for_its_server_and_follows_its_tags(project, tmp_path):
    remote = Project(tmp_path / "acme")
    remote.git("init", "--quiet")
    remote.write(LAYER | {"recipe.toml": f'name = "acme"\nlayer = true\n{SERVER}'})
    remote.commit()
    remote.git("tag", "v1.0.0")
    project.write(SHOP)
    assert "wiki-server" in project.baker("init", "-y", "-r", remote.root.as_uri(), status=1)
    assert "Use tabs." in project.block("recipe:acme")
    assert not project.has(".mcp.json")
    project.baker("sync", "-y", "--trust")
    assert "wiki-server" in project.read(".mcp.json")
    remote.edit("agents.md", "tabs", "spaces")
    remote.commit()
    remote.git("tag", "v1.1.0")
    assert "acme: v1.0.0 to v1.1.0" in project.baker("sync", "-y")
    assert "Use spaces." in project.block("recipe:acme")
    project.assert_settled()


def test_a_started_layer_passes_its_check_and_goes_into_a_new_project(outside):
    outside.baker("recipe", "new", "acme", "--layer", "--global")
    outside.baker("recipe", "check", "acme")
    outside.baker("new", "app", "--bare", "-r", "python", "--layer", "acme")
    assert block_ids(Project(outside / "app")) == ["recipe:python", "recipe:acme", "core"]
