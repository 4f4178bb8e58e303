"""What every conversation pays for."""

import re

import pytest
from helpers import stand_in
from test_journeys import PROJECTS, RECIPES
from test_stacks import PROJECTS as MORE_PROJECTS

FOLDER = "services/customer-portal"
SCRIPTS = ("dev", "build", "test", "test:e2e", "lint", "format", "typecheck", "validate")
PACKAGE = {
    "packageManager": "pnpm@10.12.4",
    "engines": {"node": ">=22.19"},
    "scripts": dict.fromkeys(SCRIPTS, "tool"),
    "dependencies": dict.fromkeys(("next", "react", "fastify", "@inertiajs/svelte"), "^16"),
    "devDependencies": dict.fromkeys(
        ("typescript", "vite", "vitest", "@playwright/test", "eslint", "tailwindcss"), "^1"
    ),
}
PYPROJECT = (
    '[project]\nname = "app"\nrequires-python = ">=3.10"\ndependencies = ["django>=5.2"]\n'
    '[dependency-groups]\ntesting = ["pytest"]\nlinting = ["ruff", "black"]\ntyping = ["mypy"]\n'
)
TOOLS = ("laravel/framework", "pestphp/pest", "laravel/pint", "larastan/larastan")
# Everything that some recipe has a line for.
CROWDED = {
    **{path: text for files, _ in PROJECTS.values() for path, text in files.items()},
    **MORE_PROJECTS["spring boot with maven's wrapper"][0],
    **MORE_PROJECTS["a .NET solution"][0],
    **MORE_PROJECTS["go with a linter"][0],
    "package.json": PACKAGE,
    "pyproject.toml": PYPROJECT,
    ".python-version": "3.13\n",
    "composer.json": {
        "require": {"php": "^8.4", **dict.fromkeys(TOOLS, "^13")},
        "scripts": {"dev": "serve", "lint": "pint"},
    },
    "Gemfile": "".join(f'gem "{gem}"\n' for gem in ("rails", "pg", "rspec", "rubocop", "brakeman")),
    "Cargo.toml": '[workspace]\n[package]\nedition = "2024"\nrust-version = "1.85"\n'
    '[dependencies]\nactix-web = "4"\ninsta = "1"\n',
    "rust-toolchain": "1.96\n",
    "src/main.rs": "",
    "pages/index.js": "",
    "Directory.Packages.props": "",
}


def size_of(project, block_id):
    pattern = rf"(?s)<!-- baker:begin {block_id}@.*<!-- baker:end {block_id} -->\n"
    return len(re.search(pattern, project.read("AGENTS.md"))[0].encode())


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_stacks_block_is_short_however_much_the_project_has(project, recipe):
    project.write({f"{FOLDER}/{path}": content for path, content in CROWDED.items()})
    project.write({"baker.toml": f'parts = [{{ folder = "{FOLDER}", recipe = "{recipe}" }}]\n'})
    project.baker("init", "-y")
    assert "Test: `" in project.block(f"recipe:{recipe}")
    assert size_of(project, f"recipe:{recipe}") <= 900


def test_the_core_block_is_short_with_everything_on_and_keeps_its_rules(project, home):
    graphify = 'mkdir -p "$GRAPHIFY_OUT"; echo {} > "$GRAPHIFY_OUT/graph.json"'
    path = stand_in(home / "bin", "graphify", graphify)
    project.write({"baker.toml": "[oven]\n[graph]\nmcp = false\n"})
    project.baker("init", "-y", "--graph", env=path)
    assert size_of(project, "core") <= 1400
    rules = ("MEMORY.md", "Rewrite `hot.md`", "session-close", "200 words", "90 days", "secrets")
    features = ("baker memory recall", "work-ticket", "graphify query")
    assert [text for text in (*rules, *features) if text not in project.block("core")] == []
    assert "last_verified" in project.read(".agents/skills/memory-note/SKILL.md")


def test_no_example_looks_like_a_link(ready):
    for path in ready.root.rglob("*.md"):
        prose = re.sub(r"\]\(https?:", "", path.read_text("utf-8"))
        assert not re.search(r"\]\(|\[\[", prose), path


def test_memory_can_be_left_out(project):
    project.baker("init", "-y", "--no-memory")
    assert project.toml("baker.toml")["memory"] is False
    assert not project.has("memory")
    assert not project.has(".agents/skills/session-close")
    for path in ("AGENTS.md", ".gitignore", ".gitattributes"):
        assert "memory" not in project.read(path).lower()
    project.assert_settled()
    project.baker("doctor", "--strict")


def test_switching_memory_off_keeps_the_notes_and_it_can_come_back(ready):
    ready.baker("memory", "add", "Refunds take three days", "The bank batches them.")
    before = ready.read("AGENTS.md")
    ready.edit("baker.toml", "agents =", "memory = false\nagents =")
    ready.baker("sync", "-y")
    assert "memory" not in ready.read("AGENTS.md").lower()
    assert "Refunds" in ready.read("memory/MEMORY.md")
    assert ready.git("check-ignore", "memory/hot.md")
    ready.edit("baker.toml", "memory = false", "memory = true")
    ready.baker("sync", "-y")
    assert ready.read("AGENTS.md") == before
    assert ready.has("memory/hot.md")


@pytest.mark.parametrize(("size", "is_bakers_doing"), [(32_000, True), (40_000, False)])
def test_the_plan_says_when_bakers_text_pushes_a_chain_past_codexs_cut(
    project, size, is_bakers_doing
):
    project.write({"AGENTS.md": "Be brief.\n", "web/AGENTS.md": "Use tabs.\n" * (size // 10)})
    before = project.snapshot()
    plan = " ".join(project.baker("init", "-n").split())
    assert "web/AGENTS.md: Codex drops" in plan
    assert ("baker's own text" in plan) == is_bakers_doing
    assert project.snapshot() == before
