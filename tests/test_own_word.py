"""Generated text yields to the instructions that a project already has."""

import pytest
from test_parts import GO, REACT, SHOP
from test_recipes import init

RAILS = {"Gemfile": 'gem "rails"\ngem "rubocop"\n', "bin/rails": "", "test/test_helper.rb": ""}
NODE = {"package.json": {"scripts": {"dev": "vite", "build": "vite build", "test": "vitest run"}}}
SKILL = ".agents/skills/rails-migration/SKILL.md"


@pytest.mark.parametrize(
    "path",
    ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md", ".cursor/rules/db.mdc"],
)
def test_a_project_with_instructions_gets_facts_and_commands_only(project, path):
    block = init(project, RAILS | {path: "Do not automatically run migrations.\n"})
    assert "`bin/rails test`" in block
    assert "Conventions" not in block
    assert "migrat" not in block
    assert not project.has(SKILL)
    project.assert_settled()


def test_a_file_that_only_points_elsewhere_is_no_instruction(project):
    assert "rails-migration" in init(project, RAILS | {"CLAUDE.md": "# CLAUDE.md\n\n@AGENTS.md\n"})


def test_conventions_come_when_asked_for(project):
    init(project, RAILS | {"AGENTS.md": "Be brief.\n"})
    project.edit("baker.toml", "conventions = false", "conventions = true")
    project.baker("sync", "-y")
    assert project.has(SKILL)
    project.baker("init", "-y", "--no-conventions")
    assert not project.has(SKILL)
    project.baker("init", "-y", "--conventions")
    assert "rails-migration" in project.block("recipe:rails")


def test_instructions_written_after_init_take_no_skill_away(project):
    init(project, RAILS)
    project.append("AGENTS.md", "\nBe brief.\n")
    project.assert_settled()
    assert project.has(SKILL)


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("Never run `npm run build` here.", "install dev test"),
        ("Do not start the dev server.", "install build test"),
        ("Use `make up`, not `npm run dev`.", "install build test"),
        ("\ufeffDon't run\r\n`npm test` or `npm run build`.\r\n", "install dev"),
        ("Never run `npx` or `npm` directly.", ""),
        ("When you install, always pass `--ignore-scripts`.", "dev build test"),
        ("Use `bun run test`.", "install"),
        ("It runs under a supervisor, not a literal `npm`.", "install dev build test"),
        ("Never skip `npm test`. Don't forget to run `npm run build`.", "install dev build test"),
        ("Never commit without running `npm test`. Avoid `(a+`.", "install dev build test"),
        ("## Forbidden commands\n\n- `npm run dev`: use `npm test`\n", "install build test"),
        ("Never run these:\r\n```sh\r\nnpm run build # slow\r\nnpm test\r\n```", "install dev"),
        ("Do not run:\r- `npm run dev`\r- `npm test`\r", "install build"),
        ("`npm run build` is forbidden.\n\n- ❌ `npm run dev`", "install test"),
        ("You MUST execute all commands through Sail.", ""),
        ("Never use npm. Never push if it is red.", ""),
        ("Never use npm aliases. Do not use the build cache.", "install dev build test"),
        ("Never use `npm` to publish. Never run `npm install` as root.", "install dev build test"),
        ("Never push if `npm run build` fails.", "install dev build test"),
    ],
)
@pytest.mark.parametrize("path", ["CLAUDE.md", ".cursor/rules/run.mdc"])
def test_a_command_that_the_project_rules_out_is_left_out(project, path, rule, kept):
    block = init(project, NODE | {path: rule})
    jobs = [job for job in ("install", "dev", "build", "test") if f" {job}`" in block]
    assert jobs == kept.split()
    project.assert_settled()


def test_the_projects_own_task_takes_the_place_of_the_usual_command(project):
    rules = "```sh\nmise run test  # all\n```\nRun `make fmt`. Never run `make build`.\n"
    block = init(project, {"go.mod": GO, "AGENTS.md": rules})
    for line in ("Test: `mise run test`\n", "Format: `make fmt`\n", "Build: `go build ./...`"):
        assert line in block
    project.assert_settled()


def test_a_task_that_is_said_to_be_gone_is_not_taken(project):
    block = init(project, {"go.mod": GO, "AGENTS.md": "We have no Makefile: `make test` is gone."})
    assert "Test: `go test ./...`" in block


@pytest.mark.parametrize(
    ("rule", "flags", "has_memory"),
    [
        ("Never write to or edit any memory files (MEMORY.md).", [], False),
        ("Never write to or edit any memory files (MEMORY.md).", ["--memory"], True),
        ("Never write secrets to MEMORY.md. Do not edit `MEMORY.md` by hand.", [], True),
    ],
)
def test_memory_is_left_out_where_the_project_forbids_it(project, rule, flags, has_memory):
    init(project, {"AGENTS.md": rule}, *flags)
    assert ("hot.md" in project.block("core")) == project.has("memory") == has_memory
    project.assert_settled()
    assert ("memory = false" in project.baker("memory", "add", "Use cents", "So.")) != has_memory


def test_the_projects_own_task_starts_the_server(project):
    block = init(project, RAILS | {"AGENTS.md": "- `make run`: start the app.\n"})
    assert "Dev server: `make run`" in block


def test_a_script_that_calls_a_forbidden_one_is_left_out(project):
    scripts = {"build": "npm run x", "x": "vite build", "test": "npm run all", "all": "vitest run"}
    rules = "Never use `npm run all`.\n"
    block = init(project, {"package.json": {"scripts": scripts}, "AGENTS.md": rules})
    assert "Build: `npm run build`" in block
    assert "Test:" not in block


@pytest.mark.parametrize(("runner", "is_taken"), [("just", True), ("make", False)])
def test_a_main_part_in_a_folder_takes_a_task_that_runs_from_there(project, runner, is_taken):
    project.write({"api/go.mod": GO, "AGENTS.md": f"Run `{runner} test`.\n"})
    project.baker("init", "-y")
    block = project.block("recipe:go")
    assert (f"Test: `{runner} test`" in block) == is_taken
    assert ("Test: `go test" in block) != is_taken


def test_a_parts_own_instructions_hold_for_that_part_only(project):
    project.write(SHOP | {"frontend/AGENTS.md": "Test with `just test`.\n"})
    project.baker("init", "-y")
    assert "Test: `just test`" in project.block("recipe:node")
    assert "Test: `uv run pytest`" in project.block("recipe:python")


def test_a_recipes_own_rule_file_does_not_unsettle_the_project(project, team):
    team.write({"files/.cursor/rules/team.mdc": "Never run `npm test`.\n"})
    init(project, {"package.json": REACT}, "--layer", "team")
    project.assert_settled()


def test_moved_text_loses_the_heading_that_names_its_old_file(project):
    init(project, {"CLAUDE.md": "# CLAUDE.md\n\nBe brief.\n"})
    assert "Be brief.\n" in project.read("AGENTS.md")
    assert "CLAUDE.md" not in project.read("AGENTS.md")
