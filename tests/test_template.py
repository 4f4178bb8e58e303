"""The template under plain Copier."""

import runpy
import shutil

import copier
import pytest
import yaml
from helpers import REPOSITORY, Folder, slow

from baker.agents import AGENTS

RECIPES = sorted(path.parent.name for path in REPOSITORY.glob("recipes/*/recipe.toml"))


def differences(plain, baked):
    """But for the lock and the answers file, of which each has one."""
    plain, baked = Folder(plain).snapshot(), Folder(baked).snapshot()
    del plain[".copier-answers.yml"], baked[".baker"], baked[".baker/lock.toml"]
    return sorted(
        path for path in plain.keys() | baked.keys() if plain.get(path) != baked.get(path)
    )


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A copy, because Copier renders a repository's last commit and not its working tree."""
    folder = tmp_path_factory.mktemp("template")
    shutil.copy(REPOSITORY / "copier.yml", folder)
    for name in ("template", "recipes"):
        shutil.copytree(REPOSITORY / name, folder / name)
    return folder


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_renders_instructions_and_valid_skills(copie, source, recipe):
    result = copie.copy({"name": "shop", "recipe": recipe}, template_dir=source)
    assert result.exception is None
    project = Folder(result.project_dir)
    text = project.read("AGENTS.md")
    assert text.startswith("# shop\n")
    assert "\n\n\n" not in text
    assert len(text.encode()) < 4608
    skills = list(project.root.glob(".agents/skills/*/SKILL.md"))
    assert len(skills) >= 3
    for skill in skills:
        name = skill.parent.name
        before, frontmatter, _ = skill.read_text().split("---\n", 2)
        assert before == ""
        assert yaml.safe_load(frontmatter)["name"] == name
        assert "Use " in yaml.safe_load(frontmatter)["description"]
        assert project.read(f".claude/skills/{name}/SKILL.md") == skill.read_text()
        # Codex shows the model no descriptions, so the instructions must name each skill.
        assert f"`{name}`" in text


def test_the_agents_question_decides_the_files(copie, source):
    result = copie.copy({"name": "shop", "agents": ["aider"]}, template_dir=source)
    names = {path.name for path in result.project_dir.iterdir()}
    assert ".aider.conf.yml" in names
    assert not names & {"CLAUDE.md", "GEMINI.md", ".claude", ".mcp.json", "_macros"}


@pytest.mark.parametrize("recipe", [name if name == "node" else slow(name) for name in RECIPES])
def test_plain_copier_needs_no_trust_and_gives_the_files_of_baker_new(outside, source, recipe):
    copier.run_copy(str(source), outside / "plain/app", {"recipe": recipe}, defaults=True)
    outside.baker("new", "baked/app", "--bare", "-r", recipe)
    assert differences(outside / "plain/app", outside / "baked/app") == []


def test_plain_copier_spares_files_that_it_cannot_merge(outside, source):
    outside.write({".gitignore": ".env\n", "memory/MEMORY.md": "Mine\n"})
    copier.run_copy(str(source), outside.root, defaults=True, overwrite=True)
    assert (outside.read(".gitignore"), outside.read("memory/MEMORY.md")) == (".env\n", "Mine\n")


def test_copier_offers_the_agents_that_baker_knows():
    questions = yaml.safe_load((REPOSITORY / "copier.yml").read_text().rpartition("\n---\n")[2])
    assert questions["agents"]["choices"] == list(AGENTS)


def test_generated_files_are_fresh():
    generated = runpy.run_path(str(REPOSITORY / "scripts/generate.py"))["generated_files"]()
    stale = [path.name for path, text in generated.items() if path.read_text("utf-8") != text]
    assert stale == [], "run scripts/generate.py"
