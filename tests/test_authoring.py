"""`recipe new` and `recipe check`."""

import pytest
from helpers import Folder
from secret_samples import github_token


def test_a_new_recipe_passes_its_check_and_works(outside, home):
    Folder(home).write({".baker/config.toml": 'author = "Sam"'})
    outside.baker("recipe", "new", "ours")
    assert Folder(home).toml(".baker/recipes/ours/recipe.toml")["author"] == "Sam"
    outside.baker("recipe", "check", "ours", "--strict")
    outside.baker("new", "app", "-r", "ours")
    assert "baker:begin recipe:ours@1" in outside.read("app/AGENTS.md")
    assert "already exists" in outside.baker("recipe", "new", "ours", status=1)


def test_a_fork_in_a_project_starts_as_its_original(project):
    project.write({"requirements.txt": "django==6.1"})
    project.baker("init", "-y")
    original = project.block("recipe:django")
    project.baker("recipe", "new", "ours", "--from", "django")
    assert project.toml(".baker/recipes/ours/recipe.toml")["name"] == "ours"
    project.baker("sync", "-y", "-r", "ours")
    assert project.block("recipe:ours") == original


@pytest.mark.parametrize(
    ("files", "place", "severity", "words"),
    [
        (
            {"recipe.toml": "\n[[facts]]\nname = 'a'\nfiel = 'x'"},
            ("recipe.toml", 4),
            "error",
            "'file'",
        ),
        ({"recipe.toml": "[install]\nrun = 'a && b'"}, ("recipe.toml", 2), "error", "no shell"),
        ({"recipe.toml": "extends = 'pyhton'"}, ("recipe.toml", 1), "error", "'python'"),
        (
            {"agents.md": "{% if false %}\n{{ a b }}{% endif %}"},
            ("agents.md", 2),
            "error",
            "template",
        ),
        ({"files/a.jinja": "\n\n{{ a.b.c }}"}, ("files/a.jinja", 3), "error", "undefined"),
        ({"skills/a/SKILL.md": "# A"}, ("skills/a/SKILL.md", 1), "error", "frontmatter"),
        ({"files/.gitignore": "x"}, ("files/.gitignore", None), "error", "markers"),
        ({"agents.md": "\n{{ facts.php }}"}, ("agents.md", 2), "warning", "always empty"),
        (
            {"recipe.toml": f"[[mcp]]\nname = 'a'\ncommand = '{github_token()}'\nwhen_file = 'x'"},
            ("recipe.toml", 1),
            "error",
            "literal secret",
        ),
    ],
)
def test_check_names_a_fault_by_file_and_line(outside, files, place, severity, words):
    outside.write({"recipe.toml": "", "questions.yml": "owner: {type: str}", **files})
    [finding] = outside.baker_json("recipe", "check", status=int(severity == "error"))["findings"]
    assert (finding["path"], finding["line"], finding["severity"]) == (*place, severity)
    assert words in finding["message"] + finding["fix"]


def test_export_refuses_a_folder_that_holds_something_else(outside):
    outside.write({"mine/README.md": "Mine."})
    assert "neither empty" in outside.baker("recipe", "export", "go", "mine", "-y", status=1)
    assert outside.read("mine/README.md") == "Mine."
