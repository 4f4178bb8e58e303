"""The same promises as for the editors, through the command line on real folders."""

from itertools import count

import pytest
import saved_files
from helpers import Project
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from saved_files import saved, survives

from baker.cli.main import main

TEXTS = {
    "AGENTS.md": saved_files.markdown,
    "GEMINI.md": saved_files.markdown.map(lambda text: text + "Only for Gemini.\n"),
    ".gitignore": saved_files.gitignore,
    ".mcp.json": saved_files.json_settings,
    ".gemini/settings.json": saved_files.json_settings,
    ".codex/config.toml": saved_files.toml_settings,
    ".aider.conf.yml": saved_files.yaml_settings,
}
UPDATED = ("AGENTS.md", ".gitignore", ".mcp.json", ".gemini/settings.json", ".codex/config.toml")


def release(word):
    server = f'[[mcp]]\nname = "docs"\ncommand = "{word}"\n'
    recipe = f'name = "team"\nversion = 1\ngitignore = ["{word}/"]\n{server}'
    return {"recipe.toml": recipe, "agents.md": f"- Keep it {word}.\n"}


def run(project, *arguments):
    assert main(["-C", str(project.root), *arguments]) == 0
    return project.snapshot()


@pytest.fixture
def fresh_project(tmp_path):
    """All have one name, so that they share their renders."""
    numbers = count()
    return lambda: Project(tmp_path.resolve() / str(next(numbers)) / "app")


@settings(max_examples=10, phases=[Phase.generate])
@given(st.fixed_dictionaries({path: saved(texts) for path, texts in TEXTS.items()}))
@pytest.mark.slow
def test_every_format_survives_init_update_undo_and_eject(fresh_project, team, originals):
    project = fresh_project()
    project.write(originals)
    untouched = project.snapshot()

    team.write(release("first"))
    adopted = run(project, "init", "-y", "-r", "team", "--agents", "claude,codex,gemini,aider")
    assert all(adopted[path] != untouched[path] for path in TEXTS)
    assert run(project, "sync", "-y") == adopted

    team.write(release("second"))
    updated = run(project, "sync", "-y")
    assert all(b"second" in updated[path][0] for path in UPDATED)
    assert run(project, "sync", "-y") == updated
    for path, original in originals.items():
        assert survives(original, adopted[path][0]) and survives(original, updated[path][0])

    ejected = run(project, "eject", "-y")
    assert {path: ejected[path][0] for path in TEXTS} == originals

    for earlier in (updated, adopted, untouched):
        assert run(project, "undo", "-y") == earlier
