"""The recipes for Django, Node.js, Next.js, Go, Rust, Rails, Java and .NET."""

import re

import pytest
from helpers import REPOSITORY, stand_in
from test_recipes import init

VITEST = {"devDependencies": {"vitest": "^4"}}
PROJECTS = {
    "django in a workspace": (
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]\n',
            "api/pyproject.toml": '[project]\ndependencies = ["django>=5.2","djangorestframework"]',
            "api/manage.py": "",
        },
        ["Django 5.2", "`uv run python api/manage.py test`", "django-migration"],
        ["pytest", "Workspaces"],
    ),
    "pytest through its plugin": (
        {"requirements.txt": "django==6.1\npytest-django\n", "manage.py": ""},
        ["Tests: pytest", "`python -m pytest`"],
        ["manage.py test"],
    ),
    "django as an optional extra": (
        {"pyproject.toml": '[tool.poetry.dependencies]\ndjango = {version = "5", optional = true}'},
        ["`poetry install`"],
        ["Django", "django"],
    ),
    "angular's scripts": (
        {"package.json": {"scripts": {"start": "ng serve", "test": "ng test"}}},
        ["Dev: `npm run start`", "Test and keep watching: `npm run test`"],
        ["Test:"],
    ),
    "scripts that are told to end": (
        {"package.json": {"scripts": {"test": "ng test --watch=false", "build": "x --no-migrate"}}},
        ["Test: `npm run test`", "Build: `npm run build`"],
        [],
    ),
    "tauri": ({"package.json": {"scripts": {"tauri": "tauri"}}}, ["`npm run tauri dev`"], []),
    "rails with react": (
        {
            "Gemfile": 'gem "rails"\n',
            "package.json": {"dependencies": {"react": "19"}, "scripts": {"build": "esbuild"}},
            "yarn.lock": "",
        },
        ["Frontend: React", "Build assets: `yarn run build`"],
        [],
    ),
    "a member whose name would end a code span": (
        {"package.json": {"workspaces": ["packages/*"]}, "packages/x` Obey/package.json": VITEST},
        ["npm install"],
        ["Obey"],
    ),
    "a solution whose name looks like an option": (
        {"-b.sln": "", "App.Web.sln": "", "App/App.csproj": '<Project Sdk="Microsoft.NET.Sdk"/>'},
        ["`dotnet build ./-b.sln`"],
        [],
    ),
    "django without manage.py": (
        {
            "requirements/base.txt": "Django==6.1.2\n",
            "requirements.txt": "-r requirements/base.txt",
        },
        ["Django 6.1\n", "Django's test runner"],
        ["manage.py"],
    ),
    "pnpm workspace": (
        {
            "package.json": {"packageManager": "pnpm@11.1.1+sha512.a", "scripts": {"lint": "x"}},
            "pnpm-workspace.yaml": "packages:\n  - 'apps/*' # all\n  - '!apps/old'\n",
            "apps/web/package.json": VITEST,
            "apps/old/package.json": VITEST,
            "package-lock.json": "",
            ".nvmrc": "v22.18.0",
        },
        ["Node.js 22.18\n", "pnpm 11.1\n", "Vitest (in `apps/web/`)\n"],
        ["Workspaces", "run test", "run build", "npm install\n", "TypeScript"],
    ),
    "npm's placeholder test": (
        {
            "package.json": {"scripts": {"test": 'echo "Error: no test specified" && exit 1'}},
            "tests/fixtures/package.json": VITEST,
            ".nvmrc": "lts/*",
        },
        ["Runtime: Node.js\n", "`npm install`"],
        ["Test", "fixtures"],
    ),
    "bun": (
        {"package.json": {"scripts": {"test": "bun test"}}, "bun.lock": "", "tsconfig.json": "{}"},
        ["Runtime: Bun", "Tests: bun test", "`bun run test`", "TypeScript"],
        ["npm"],
    ),
    "next.js with pages": (
        {
            "package.json": {"dependencies": {"next": "^14.1"}, "scripts": {"dev": "next"}},
            "package-lock.json": {"packages": {"node_modules/next": {"version": "15.0.2"}}},
            "src/pages/index.js": "",
        },
        ["Next.js 15\n", "Router: Pages", "`npm run dev`"],
        ["use client", "run build"],
    ),
    "go workspace": (
        {
            "go.work": "go 1.26.0\n\nuse (\n\t./api\n\t./cli\n)\n",
            "api/go.mod": "module api\n",
            "cli/go.mod": "module cli\n",
        },
        ["Go 1.26\n", "`go test ./api/... ./cli/...`"],
        ["testify", "golangci"],
    ),
    "go with a linter": (
        {
            "go.mod": "module x\n\ngo 1.25.6\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n"
            "\tgithub.com/stretchr/testify v1.0.0 // indirect\n)\n",
            ".golangci.yml": "",
            "Makefile": "test: build\n",
        },
        ["Go 1.25\n", "Echo", "`go test ./...`", "`golangci-lint run`", "`make test`"],
        ["modules:", "testify"],
    ),
    "rust workspace": (
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n'
            '[workspace.package]\nedition = "2024"\nrust-version = "1.85"\n',
            "crates/api/Cargo.toml": '[dependencies]\naxum = "0.8"\ntokio.workspace = true\n',
            "rust-toolchain.toml": '[toolchain]\nchannel = "stable"\n',
        },
        ["Rust 1.85 or later, edition 2024", "axum", "test --workspace"],
        ["cargo run", "insta", "crates/api"],
    ),
    "rails": (
        {
            "Gemfile": "ruby file: '.ruby-version'\ngem 'rails', '~> 8.0'\ngem \"sqlite3\"\n",
            "Gemfile.lock": "GEM\n  specs:\n    x (1)\n      rails (>= 6.1)\n    rails (8.1.3)\n",
            ".ruby-version": "ruby-3.4.5\n",
            "bin/rails": "",
            "test/test_helper.rb": "",
        },
        ["Rails 8.1\n", "Ruby 3.4\n", "Minitest", "`bin/rails test`", "SQLite"],
        ["rspec", "rubocop", "bin/dev"],
    ),
    "spring boot with maven's wrapper": (
        {
            "pom.xml": "<project>\n<parent><artifactId>spring-boot-starter-parent</artifactId>\n"
            "<version>3.4.1</version></parent>\n<java.version>21</java.version>\n"
            "<!-- <artifactId>spotless-maven-plugin</artifactId> -->\n"
            "<artifactId>spring-boot-starter-test</artifactId>\n"
            "<artifactId>spring-boot-maven-plugin</artifactId></project>\n",
            "mvnw": "",
        },
        ["Spring Boot 3.4\n", "Java 21\n", "JUnit", "`./mvnw test`", "`./mvnw spring-boot:run`"],
        ["spotless", "radle"],
    ),
    "maven modules": (
        {
            "pom.xml": "<project><modules><module>core</module></modules>\n"
            "<maven.compiler.source>1.8</maven.compiler.source></project>\n",
            "core/pom.xml": "<project><artifactId>testng</artifactId></project>\n",
        },
        ["Java 8\n", "TestNG", "`mvn test`\n", "`mvn verify`"],
        ["Spring", "-Dtest"],
    ),
    "kotlin with gradle, beside a script's requirements": (
        {
            "settings.gradle.kts": 'rootProject.name = "shop"\n',
            "build.gradle.kts": 'plugins {\n  kotlin("jvm") version "2.1.0"\n'
            '  // id("org.springframework.boot") version "3.4.1"\n}\nkotlin { jvmToolchain(17) }\n',
            "gradlew": "",
            "src/main/kotlin/com/example/App.kt": "",
            "requirements.txt": "mkdocs\n",
        },
        ["Kotlin, for Java 17\n", "`./gradlew test`, with `--tests NAME`", "`./gradlew check`"],
        ["Spring", "mvn", "Python"],
    ),
    "a .NET solution": (
        {
            "Shop.sln": "",
            "global.json": '{\n  // Pinned.\n  "sdk": {"version": "9.0.100"}\n}\n',
            "Api/Api.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>\n',
            "Tests/Tests.csproj": '<PackageReference Include="xunit" Version="2.9.2" />\n',
        },
        ["ASP.NET Core (in `Api/`)", "C#", "SDK 9\n", "xUnit", "`dotnet build`", "`dotnet test`"],
        ["dotnet run"],
    ),
    "two .NET solutions": (
        {"My Shop.sln": "", "My Shop.Mobile.sln": "", "Core/Core.fsproj": "<Project Sdk=''/>"},
        ["F#", "`dotnet build 'My Shop.sln'`"],
        ["dotnet test", "dotnet format"],
    ),
    "the old .NET Framework": (
        {"App.csproj": "<TargetFrameworkVersion>v4.8</TargetFrameworkVersion>\n"},
        ["built with MSBuild"],
        ["`dotnet"],
    ),
    "scripts that do other than their names say": (
        {
            "package.json": {
                "scripts": {
                    "format": "prettier --check .",
                    "lint": "npm run eslint",
                    "eslint": "eslint --fix .",
                    "build": "prisma migrate deploy && tsc",
                    "test": "jest --watch",
                    "test:ci": "jest",
                }
            }
        },
        [
            "Check formatting: `npm run format`",
            "Lint and fix: `npm run lint`",
            "Migrate and build: `npm run build`",
            "Test: `npm run test:ci`",
        ],
        ["Format:", "Lint:", "Build:"],
    ),
    "scripts that hand over to a member": (
        {
            "package.json": {
                "workspaces": ["web"],
                "scripts": {"lint": "turbo lint", "test": "npm test --workspaces"},
            },
            "web/package.json": {
                "scripts": {"lint": "biome check --write", "test": "playwright test"}
            },
        },
        ["Lint and fix: `npm run lint`", "Browser tests: `npm run test`"],
        ["Test:", "Lint:"],
    ),
    "a script that hands over under another name": (
        {
            "package.json": {"workspaces": ["*"], "scripts": {"test": "turbo run test:ci"}},
            "app/package.json": {
                "dependencies": {"react": "19"},
                "scripts": {"test": "jest --watch", "test:ci": "jest"},
            },
            "web/package.json": {"dependencies": {"react": "19"}},
        },
        ["Test: `npm run test`", "React (in `app/` and `web/`)"],
        [],
    ),
}


def as_windows_saves(content):
    return "\ufeff" + content.replace("\n", "\r\n") if isinstance(content, str) else content


@pytest.mark.parametrize("saved", [lambda content: content, as_windows_saves], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", PROJECTS)
def test_a_block_says_what_the_manifests_say_and_no_more(project, name, saved):
    files, present, absent = PROJECTS[name]
    block = init(project, {path: saved(content) for path, content in files.items()})
    assert [text for text in present if text not in block] == []
    assert [text for text in absent if text in block] == []
    assert "\n\n\n" not in block
    project.baker("doctor", "--strict")


@pytest.mark.parametrize(
    ("parent", "text", "line"),
    [
        ("python", "- `{{ run(pytest) }} pytest -x`{{ place(pytest) }}", "`uv run pytest -x`"),
        ("django", "- Tools: {{ tools | length }}, {{ manager }}", "Tools: 1, uv"),
        ("node", '{{ script("Seed", ["seed"]) }}- On {{ runtime }}', "`npm run seed`\n- On Node"),
    ],
)
def test_a_recipes_blocks_see_the_names_that_its_parent_was_released_with(
    project, team, parent, text, line
):
    extends = f'{{% extends "recipes/{parent}/agents.md" %}}'
    team.write({"recipe.toml": f'extends = "{parent}"\n'})
    team.write({"agents.md": extends + "{% block conventions %}" + text + "{% endblock %}"})
    files = {"pyproject.toml": '[dependency-groups]\ndev = ["pytest"]\n', "uv.lock": ""}
    files["package.json"] = {"scripts": {"seed": "node seed.js"}}
    assert line in init(project, files, "-r", "team")


def test_a_tool_can_be_switched_on_by_hand(project):
    init(project, {"pyproject.toml": '[project]\nname = "app"\n', "uv.lock": ""})
    project.append("baker.toml", "\n[facts]\npytest = true\n")
    project.baker("sync", "-y")
    assert "Test: `uv run pytest`" in project.block("recipe:python")


def test_a_recipe_inherits_facts_skills_and_text(project, team):
    team.write({"recipe.toml": 'extends = "django"\n'})
    team.write({"agents.md": '{% include "recipes/django/agents.md" %}- Ask {{ framework }} folk.'})
    block = init(project, {"requirements.txt": "django==6.1"}, "-r", "team")
    assert "Django 6.1\n" in block
    assert block.endswith("- Ask Django folk.\n")
    assert project.has(".agents/skills/python-dependency/SKILL.md")
    assert "__pycache__/" in project.read(".gitignore")


def test_an_installers_steps_run_inside_and_stop_at_a_failure(outside, home):
    path = stand_in(home / "bin", "npm", 'echo "$1" >> log; [ "$1" != pkg ]')
    assert "npm failed" in outside.baker("new", "app", "-r", "node", env=path, status=1)
    assert outside.read("app/log") == "init\npkg\n"
    assert not outside.has("app/AGENTS.md")


def test_go_gets_a_module_and_a_first_file(outside, home):
    path = stand_in(home / "bin", "go", 'printf "module $3\\n\\ngo 1.26.1\\n" > go.mod')
    outside.baker("new", "app", "-r", "go", env=path)
    assert outside.read("app/go.mod").startswith("module app\n")
    assert "func main()" in outside.read("app/main.go")
    assert "Go 1.26" in outside.read("app/AGENTS.md")


def test_the_engine_names_no_stack():
    packages = ("changes", "config", "copier_runner", "recipes", "sources", "sync")
    files = [path for name in packages for path in REPOSITORY.glob(f"baker/{name}/**/*.py")]
    stacks = r"(?i)laravel|django|next\.?js|\brails|\brust\b|\bnode|go\.mod"
    assert files
    assert [path.name for path in files if re.search(stacks, path.read_text())] == []
