"""The install, test and lint commands that `baker oven init` proposes."""

import pytest
from helpers import slow

from baker.api.commands import project_commands

NODE = {"package.json": {"scripts": {"test": "vitest"}}}
PYTEST_EXTRA = '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["pytest"]\n'
LARAVEL = {"require": {"laravel/framework": "^11"}, "require-dev": {"pestphp/pest": "^3"}}
# The recipe, the project's files, and its install and test commands.
CASES = [
    ("generic", {"Makefile": "test:\n"}, "", "make test"),
    ("go", {"go.mod": "module a\n", "Makefile": "test:\n"}, "", "go test ./..."),
    ("rust", {"Cargo.toml": "[workspace]\n"}, "", "cargo test --workspace"),
    ("node", NODE | {"pnpm-lock.yaml": ""}, "pnpm install", "pnpm run test"),
    ("nextjs", {"package.json": {"dependencies": {"next": "15"}}}, "npm install", ""),
    ("laravel", {"composer.json": LARAVEL}, "composer install", "php artisan test"),
    ("rails", {"Gemfile": 'gem "rails"\ngem "rspec"\n'}, "bundle install", "bundle exec rspec"),
    (
        "python",
        {"pyproject.toml": PYTEST_EXTRA, "uv.lock": ""},
        "uv sync",
        "uv run --extra dev pytest",
    ),
    (
        "python",
        {"pyproject.toml": PYTEST_EXTRA, "poetry.lock": ""},
        "poetry install --extras dev",
        "poetry run pytest",
    ),
    ("django", {"requirements.txt": "django\n", "manage.py": ""}, "", "python manage.py test"),
]


@pytest.mark.parametrize(
    ("recipe", "files", "install", "test"), [CASES[0], *(slow(*case) for case in CASES[1:])]
)
def test_a_built_in_recipe_gives_the_commands_that_it_tells_agents(
    project, recipe, files, install, test
):
    project.write(files)
    project.baker("init", "-y", "-r", recipe)

    commands = project_commands(project.root)
    assert (commands.install, commands.test) == (install, test)
    for command in filter(None, (install, test, *commands.lint.split(" && "))):
        assert f"`{command}`" in project.read("AGENTS.md")


def test_a_recipe_that_declares_no_commands_gets_the_detected_ones(project, team):
    project.write({"package.json": {"scripts": {"test": "vitest", "lint": "eslint ."}}})
    project.baker("init", "-y", "-r", "team")

    assert project_commands(project.root) == ("npm install", "npm run test", "npm run lint")


@pytest.mark.slow
def test_the_linter_and_the_type_checker_are_among_the_commands(project):
    tools = '[dependency-groups]\ndev = ["ruff", "mypy"]\n'
    project.write({"pyproject.toml": f'[project]\nname = "a"\n{tools}', "uv.lock": ""})
    project.baker("init", "-y", "-r", "python")

    assert project_commands(project.root).lint == "uv run ruff check && uv run mypy ."


@pytest.mark.slow
def test_a_recipes_own_command_wins_over_its_parents_and_over_prose(local, team):
    team.append("recipe.toml", 'extends = "node"\n[commands]\ntest = "just check {{ name }}"\n')
    local.write(NODE)
    local.baker("sync", "-y", "-r", "team")
    local.append("AGENTS.md", "\n- Install: `something else`\n")

    local.baker("oven", "init", "-y", "--trust")

    oven = local.toml("baker.toml")["oven"]
    assert (oven["hooks"], oven["verify"]) == ({"after_create": "npm install"}, "just check app")
