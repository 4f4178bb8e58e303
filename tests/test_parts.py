"""Several stacks in one repository."""

import re

import pytest

PYTHON = (
    '[project]\nname = "api"\ndependencies = ["fastapi"]\n[dependency-groups]\ndev = ["pytest"]\n'
)
REACT = {"dependencies": {"react": "^19"}, "scripts": {"test": "vitest run"}}
PRETTIER = {"devDependencies": {"prettier": "^3"}, "scripts": {"format": "prettier --write ."}}
CRATE = '[package]\nname = "native"\n'
GO = "module app\n\ngo 1.26\n"


def sources(pattern, count):
    return {pattern.replace("*", f"file{index}"): "" for index in range(count)}


SHOP = {
    "backend/pyproject.toml": PYTHON,
    "backend/uv.lock": "",
    **sources("backend/app/*.py", 12),
    "frontend/package.json": REACT,
    **sources("frontend/src/*.tsx", 6),
}
LAYOUTS = {
    "a backend and a frontend": (SHOP, "python in backend/, node in frontend/"),
    "the larger one leads": (
        SHOP | sources("frontend/src/*.ts", 20),
        "node in frontend/, python in backend/",
    ),
    "one manifest below the root": ({"server/go.mod": GO, "server/main.go": ""}, "go in server/"),
    "rust inside a typescript monorepo": (
        {
            "package.json": {"workspaces": ["packages/*"]},
            "Cargo.toml": '[workspace]\nmembers = ["packages/native"]\n',
            "packages/native/Cargo.toml": CRATE,
            "packages/ui/package.json": REACT,
            **sources("packages/ui/src/*.ts", 40),
            **sources("packages/native/src/*.rs", 5),
        },
        "node, rust",
    ),
    "a package.json for prettier": (
        {"go.mod": GO, "package.json": PRETTIER, "prettier.config.js": "", **sources("*.go", 3)},
        "go",
    ),
    "a pyproject.toml for one script": (
        {
            "build.gradle": "",
            "pyproject.toml": '[project]\nname = "release"\ndependencies = ["requests"]\n',
            "release.py": "",
            **sources("src/main/java/com/example/*.java", 8),
        },
        "java",
    ),
    "examples, fixtures and a documentation site": (
        {
            "Cargo.toml": CRATE,
            **sources("src/*.rs", 20),
            "examples/web/package.json": REACT,
            **sources("examples/web/*.tsx", 30),
            "tests/fixtures/app/go.mod": GO,
            **sources("tests/fixtures/app/*.go", 30),
            "docs/package.json": REACT,
            **sources("docs/*.tsx", 4),
        },
        "rust",
    ),
    "ignored and vendored code": (
        {
            ".gitignore": "scratch/\n",
            "go.mod": GO,
            "main.go": "",
            "scratch/Cargo.toml": CRATE,
            **sources("scratch/src/*.rs", 9),
            "third_party/lib/Cargo.toml": CRATE,
            **sources("third_party/lib/src/*.rs", 9),
        },
        "go",
    ),
    "an app's native shell": (
        {
            "package.json": {"dependencies": {"react": "^19", "react-native": "0.80"}},
            **sources("src/*.tsx", 9),
            "android/build.gradle": "",
            "android/app/Main.kt": "",
        },
        "node",
    ),
    "a language with no recipe": (
        {"mix.exs": "", **sources("lib/*.ex", 20), "package.json": PRETTIER},
        "generic",
    ),
    "manage.py below the manifest": (
        {"requirements.txt": "django\n", "site/manage.py": "", **sources("site/shop/*.py", 9)},
        "django",
    ),
    "a package.json that only sets the module type": (
        {"package.json": REACT, "src/package.json": {"type": "module"}, **sources("src/*.js", 9)},
        "node",
    ),
    "typed code among served files": (
        {"go.mod": GO, "package.json": REACT, **sources("*.go", 9), **sources("public/*.tsx", 5)},
        "go, node",
    ),
    "copied scripts among served files": (
        {"go.mod": GO, "package.json": PRETTIER, "main.go": "", **sources("static/*.js", 30)},
        "go",
    ),
    "manifests alone": (
        {"package.json": PRETTIER, "src/Shop.sln": "", "web/package.json": REACT},
        "dotnet in src/, node in web/",
    ),
}


def block_ids(project):
    return re.findall(r"baker:begin ([^@]+)@", project.read("AGENTS.md"))


def set_parts(project, *parts):
    listed = ", ".join(f'{{ folder = "{folder}", recipe = "{name}" }}' for folder, name in parts)
    text = re.sub(r"(?s)parts = \[.*?\n?\]\n", f"parts = [{listed}]\n", project.read("baker.toml"))
    project.write({"baker.toml": text})


@pytest.fixture
def shop(project):
    project.write(SHOP)
    project.baker("init", "-y")
    return project


@pytest.mark.parametrize("name", LAYOUTS)
def test_parts_are_found_where_the_code_is(project, name):
    files, expected = LAYOUTS[name]
    project.write(files)
    assert f"Recipe: {expected}. " in project.baker("init", "-n")


def test_each_part_has_a_block_that_says_where_to_run_its_commands(shop):
    assert shop.toml("baker.toml")["parts"] == [
        {"folder": "backend", "recipe": "python"},
        {"folder": "frontend", "recipe": "node"},
    ]
    assert block_ids(shop) == ["recipe:python", "recipe:node", "core"]
    for recipe, folder, test in (("python", "backend", "uv"), ("node", "frontend", "npm")):
        block = shop.block(f"recipe:{recipe}")
        assert f"`{folder}/`\n\nRun its commands in that folder." in block
        assert f"Test: `{test} run " in block
        assert shop.has(f".agents/skills/{recipe}-dependency/SKILL.md")
    assert shop.git("check-ignore", "frontend/node_modules/x", "backend/.venv/x").count("\n") == 2
    assert shop.baker_json("sync")["parts"] == shop.toml("baker.toml")["parts"]
    shop.assert_settled()
    shop.baker("doctor", "--strict")


def test_undo_takes_every_part_back(project):
    project.write(SHOP)
    before = project.snapshot()
    project.baker("init", "-y")
    project.baker("undo", "-y")
    assert project.snapshot() == before


def test_a_named_recipe_is_the_only_one_and_is_at_the_root(project):
    project.write(SHOP | {"go.mod": GO})
    project.baker("init", "-y", "-r", "go")
    assert project.toml("baker.toml")["recipe"] == "go"
    assert block_ids(project) == ["recipe:go", "core"]
    assert project.block("recipe:go").startswith("## Stack")
    project.assert_settled()


def test_reordering_the_list_moves_the_blocks_with_their_edits(shop):
    shop.edit("AGENTS.md", "Runtime: Node.js", "Runtime: Node.js, from nvm")
    set_parts(shop, ("frontend", "node"), ("backend", "python"))
    assert "'parts' has changed" in shop.baker("doctor", status=None)
    shop.baker("sync", "-y")
    assert block_ids(shop) == ["recipe:node", "recipe:python", "core"]
    assert "from nvm" in shop.block("recipe:node")
    shop.assert_settled()


def test_a_part_taken_off_the_list_goes_with_its_skill_and_stays_away(shop):
    set_parts(shop, ("backend", "python"))
    shop.baker("sync", "-y")
    assert block_ids(shop) == ["recipe:python", "core"]
    assert not shop.has(".agents/skills/node-dependency")
    assert "node_modules" not in shop.read(".gitignore")
    shop.assert_settled()


def test_a_parts_own_facts_correct_only_that_part(shop):
    shop.edit("baker.toml", '"node" }', '"node", facts = { package_manager = "yarn" } }')
    shop.baker("sync", "-y")
    assert "`yarn run test`" in shop.block("recipe:node")
    assert "`uv run pytest`" in shop.block("recipe:python")
    shop.baker("sync", "-y", "--detect")
    assert "`yarn run test`" in shop.block("recipe:node")


def test_a_new_part_is_added_when_asked_for(shop):
    shop.write({"admin/package.json": REACT, "admin/yarn.lock": "", **sources("admin/*.tsx", 3)})
    shop.edit("AGENTS.md", "Runtime: Node.js", "Runtime: Node.js, from nvm")
    shop.assert_settled()
    shop.baker("sync", "-y", "--detect")
    assert block_ids(shop) == ["recipe:python", "recipe:node", "recipe:node:admin", "core"]
    assert "`yarn run test`" in shop.block("recipe:node:admin")
    assert "from nvm" in shop.block("recipe:node")
    shop.assert_settled()
    shop.edit("AGENTS.md", "Runtime: Node.js, from nvm", "Runtime: Node.js")
    shop.edit("AGENTS.md", "Packages: yarn", "Packages: yarn, the classic one")
    set_parts(shop, ("backend", "python"), ("admin", "node"))
    shop.baker("sync", "-y")
    assert block_ids(shop) == ["recipe:python", "recipe:node:admin", "core"]
    assert "the classic one" in shop.block("recipe:node:admin")


def test_a_part_whose_folder_has_gone_keeps_its_text_until_it_is_detected_away(shop):
    shop.commit()
    shop.git("rm", "-rq", "frontend")
    assert "frontend/ has no files" in shop.baker("sync", "-y")
    assert "npm run test" in shop.read("AGENTS.md")
    assert "part-missing" in shop.baker("doctor", "--strict", status=1)
    shop.baker("sync", "-y", "--detect")
    assert block_ids(shop) == ["recipe:python", "core"]
    shop.assert_settled()


@pytest.mark.parametrize("flags", [["--detect"], ["-r", "python"], ["-r", "node"]])
def test_a_part_added_by_hand_stays_on_the_list(shop, flags):
    shop.write({"tools/go.mod": GO})
    set_parts(shop, ("backend", "python"), ("frontend", "node"), ("tools", "go"))
    shop.baker("sync", "-y")
    shop.baker("sync", "-y", *flags)
    assert block_ids(shop) == ["recipe:python", "recipe:node", "recipe:go", "core"]
    shop.assert_settled()


def test_corrected_facts_do_not_pass_to_a_larger_new_part(project):
    project.write({"package.json": REACT, **sources("src/*.tsx", 6)})
    project.baker("init", "-y")
    project.append("baker.toml", '\n[facts]\npackage_manager = "yarn"\n')
    project.write({"api/pyproject.toml": PYTHON, "api/uv.lock": "", **sources("api/*.py", 20)})
    project.baker("sync", "-y", "--detect")
    assert "`yarn run test`" in project.block("recipe:node")
    assert "`uv run pytest`" in project.block("recipe:python")


def test_a_broken_manifest_holds_only_its_own_part(shop):
    shop.write({"frontend/package.json": "{ oops", "backend/.python-version": "3.13\n"})
    assert "frontend/package.json:1" in shop.baker("sync", "-y", status=1)
    assert "npm run test" in shop.block("recipe:node")
    assert "Python 3.13" in shop.block("recipe:python")


def test_a_folders_name_stays_text(project):
    folder = "my {{ 7 * 7 }} [app]"
    project.write({f"{folder}/package.json": REACT})
    project.write({"baker.toml": f'[[parts]]\r\nfolder = "{folder}/"\r\nrecipe = "node"\r\n'})
    project.baker("sync", "-y")
    assert f"`{folder}/`" in project.block("recipe:node")
    assert project.git("check-ignore", f"{folder}/node_modules/x")
    project.assert_settled()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([("../other", "node")], "not a folder of this project"),
        ([("frontend", "node"), ("./frontend/", "node")], "listed twice"),
        ([("backend", "python"), ("frontend", "nod")], "node"),
    ],
)
def test_a_wrong_list_is_named_and_changes_nothing(shop, parts, message):
    set_parts(shop, *parts)
    before = shop.snapshot()
    output = shop.baker("sync", "-y", status=1)
    assert re.search(rf"baker\.toml:\d+.*{message}", output)
    assert shop.snapshot() == before
