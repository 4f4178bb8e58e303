"""Each built-in recipe with every feature switched on in turn, since features can clash."""

from pathlib import Path

import pytest
from helpers import COLD_BAKER, REPOSITORY, Project, slow, stand_in

RECIPES = sorted(path.parent.name for path in REPOSITORY.glob("recipes/*/recipe.toml"))
# The rest are slow. This one has both an install command and a test command.
QUICK_RECIPE = "node"

UV_PROJECT = '[project]\nname = "app"\nrequires-python = ">=3.12"\ndependencies = [{}]\n'
PYTEST = '\n[dependency-groups]\ndev = ["pytest"]\n'
# What each recipe's installer would leave, and the test command that follows from it.
PROJECTS = {
    "generic": ({"Makefile": "test:\n\t./check\n"}, "make test"),
    "python": (
        {"pyproject.toml": UV_PROJECT.format("") + PYTEST, "uv.lock": "version = 1\n"},
        "uv run pytest",
    ),
    "django": (
        {
            "pyproject.toml": UV_PROJECT.format('"django>=5.2"'),
            "uv.lock": "version = 1\n",
            "manage.py": "",
        },
        "uv run python manage.py test",
    ),
    "node": ({"package.json": {"scripts": {"test": "node --test"}}}, "npm run test"),
    "nextjs": (
        {
            "package.json": {
                "scripts": {"dev": "next dev", "build": "next build", "test": "vitest"},
                "dependencies": {"next": "^16", "react": "^19"},
                "devDependencies": {"vitest": "^4"},
            },
            "pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
            "app/page.js": "",
        },
        "pnpm run test",
    ),
    "laravel": (
        {
            "composer.json": {
                "require": {"php": "^8.4", "laravel/framework": "^13.0"},
                "require-dev": {"pestphp/pest": "^4", "laravel/boost": "^2"},
            },
            "artisan": "",
        },
        "php artisan test",
    ),
    "rails": (
        {"Gemfile": 'gem "rails", "~> 8.1"\n', "bin/rails": "", "test/test_helper.rb": ""},
        "bin/rails test",
    ),
    "go": ({"go.mod": "module app\n\ngo 1.26\n"}, "go test ./..."),
    "rust": ({"Cargo.toml": '[package]\nname = "app"\nedition = "2024"\n'}, "cargo test"),
    "java": ({"pom.xml": "<project><artifactId>app</artifactId></project>\n"}, "mvn test"),
    "dotnet": (
        {"app.csproj": '<Project Sdk="Microsoft.NET.Sdk"><PackageReference Include="xunit" />'},
        "dotnet test",
    ),
}
SKILL = "---\nname: ship\ndescription: Use to ship a release.\n---\n\nTag it.\n"


@pytest.fixture
def place(outside, home, monkeypatch, migrated_local_database):
    """Where the project will be, on a machine that seems to have every program it needs."""
    graphify = 'mkdir -p "$GRAPHIFY_OUT"; echo {} > "$GRAPHIFY_OUT/graph.json"'
    monkeypatch.setenv("PATH", stand_in(home / "bin", "graphify", graphify)["PATH"])
    for program in ("graphify-mcp", "docs-server", "php", "claude"):
        stand_in(home / "bin", program, "")
    yield outside / "app"
    outside.baker("serve", "--stop")


def add_the_stack(app, files, test_command):
    app.write(files)
    app.baker("sync", "-y")
    assert f"`{test_command}`" in app.read("AGENTS.md")


def add_a_server(app):
    app.add_server()
    app.baker("sync", "-y")
    assert app.json(".mcp.json")["mcpServers"]["docs"]["command"] == "docs-server"


def add_every_agent(app):
    names = [agent["name"] for agent in app.baker_json("agents")["agents"]]
    app.baker("init", "-y", "--agents", ",".join(names))
    assert all(agent["enabled"] for agent in app.baker_json("agents")["agents"])


def add_a_skill(app):
    app.write({".agents/skills/ship/SKILL.md": SKILL})
    app.baker("sync", "-y")
    assert app.read(".claude/skills/ship/SKILL.md") == SKILL


def add_nested_instructions(app):
    app.write({"web/AGENTS.md": "Use plain CSS here.\n"})
    app.baker("sync", "-y")
    assert "@AGENTS.md" in app.read("web/CLAUDE.md")


def add_a_note(app):
    app.baker("memory", "add", "Refunds take three days", "The bank batches them.")
    assert "Refunds take three days" in app.baker("memory", "recall", "refunds")


def override_a_fact(app):
    app.append("baker.toml", '\n[facts]\nrecipe = "x"\ntest_runner = "Ward"\n')
    app.baker("sync", "-y")


def add_the_graph(app):
    app.baker("init", "-y", "--graph")
    assert app.has(".baker/graph/graph.json")


def add_the_global_layer(app):
    home = Project(Path.home())
    home.write({".claude/CLAUDE.md": "Answer briefly.\n"})
    app.baker("global", "init", "-y")
    home.append(".baker/AGENTS.md", "- Use British spelling.\n")
    app.baker("global", "sync", "-y", "--hooks")
    assert "British spelling" in home.read(".claude/CLAUDE.md")


def move_hooks_to_the_user(app):
    app.edit("baker.toml", 'hooks = "project"', 'hooks = "user"')
    app.baker("sync", "-y")
    assert not app.has(".codex/hooks.json")


def switch_hooks_off(app):
    app.edit("baker.toml", 'hooks = "user"', 'hooks = "none"')
    app.baker("sync", "-y")
    assert not app.has(".codex/hooks.json")


def move_hooks_back(app):
    app.edit("baker.toml", 'hooks = "none"', 'hooks = "project"')
    app.baker("sync", "-y")
    assert "baker checkpoint" in app.read(".codex/hooks.json")


def hand_over(app):
    app.write({"half-done.txt": "Not committed.\n"})
    app.baker("checkpoint", "--agent", "claude")
    assert "half-done.txt" in app.baker("handoff")


def add_the_oven(app):
    app.baker("oven", "init", "-y", "--trust")
    app.baker("ticket", "new", "Add a cart")
    assert "Add a cart" in app.baker("ticket", "list")


FEATURES = (
    add_a_server,
    add_every_agent,
    add_a_skill,
    add_nested_instructions,
    add_a_note,
    add_the_graph,
    add_the_global_layer,
    move_hooks_to_the_user,
    switch_hooks_off,
    move_hooks_back,
    hand_over,
    add_the_oven,
    override_a_fact,
)


def assert_healthy(app, step):
    print(f"Checking after {step}")
    app.baker("sync", "--check")
    app.baker("doctor", "--strict")
    app.commit()


def test_each_recipe_has_a_project_for_its_journey():
    assert sorted(PROJECTS) == RECIPES


@pytest.mark.parametrize(
    "recipe", [name if name == QUICK_RECIPE else slow(name) for name in RECIPES]
)
def test_from_new_to_eject(outside, place, recipe):
    files, test_command = PROJECTS[recipe]
    outside.baker("new", "app", "--bare", "-r", recipe)
    app = Project(place)
    assert_healthy(app, "new")
    add_the_stack(app, files, test_command)
    assert_healthy(app, "add_the_stack")
    for switch_on in FEATURES:
        switch_on(app)
        assert_healthy(app, switch_on.__name__)
    assert test_command in app.baker("oven", "config")
    # Warm processes share one hash seed and have everything imported. This one does not.
    app.baker("sync", "--check", command=COLD_BAKER)

    before = app.snapshot()
    app.baker("eject", "-y")
    after = app.snapshot()
    notes = [path for path in before if path.startswith("memory/")]
    for path in (*files, *notes, ".agents/skills/ship/SKILL.md", "web/AGENTS.md"):
        assert after[path] == before[path]
    assert app.git("grep", "-l", "-e", "baker:begin", "-e", "baker checkpoint", check=False) == ""
    assert not any(map(app.has, (".baker/lock.toml", ".mcp.json", ".git/hooks/post-commit")))
    assert app.baker_json("list") == {"projects": []}
