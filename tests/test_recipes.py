import pytest

APP = {"require": {"php": "^8.2", "laravel/framework": "^11.0|^12.0"}}
PYPROJECT = '[project]\nname = "app"\nrequires-python = "<4,>=3.10"\n'


def init(project, files, *arguments):
    project.write(files)
    project.baker("init", "-y", *arguments)
    return project.block(f"recipe:{project.toml('baker.toml')['recipe']}")


def composer_lock(version):
    return {"packages": [{"name": "laravel/framework", "version": version}]}


@pytest.mark.parametrize(
    ("files", "recipe"),
    [
        ({"composer.json": APP, "requirements.txt": ""}, "laravel"),
        ({"composer.json": {"require-dev": APP["require"]}}, "generic"),
        ({"composer.json": APP | {"extra": {"laravel": {"providers": ["P"]}}}}, "generic"),
        ({"setup.py": "", "package.json": {}}, "python"),
        ({"pyproject.toml": PYPROJECT, "go.mod": "module x\n"}, "go"),
        ({"requirements.txt": "Django[argon2]==6.1", "package.json": {}}, "django"),
        ({"requirements.txt": "django-stubs", "requirements-dev.txt": "django"}, "python"),
        ({"package.json": {"dependencies": {"next": "^16"}}}, "nextjs"),
        ({"package.json": {"devDependencies": {"next": "^16"}}, "Gemfile": "gem 'pod'"}, "node"),
        ({"package.json": {}, "composer.json": {}}, "generic"),
        ({"Cargo.toml": "", "pyproject.toml": PYPROJECT, "package.json": {}}, "rust"),
        ({"Gemfile": 'gem "rails"', "package.json": {"dependencies": {"next": "1"}}}, "rails"),
        ({"Gemfile": 'gemspec\ngem "rails"'}, "generic"),
        ({"Gemfile": '# gem "rails"\ngem "rails-html-sanitizer"'}, "generic"),
    ],
)
def test_detection(project, files, recipe):
    project.write(files)
    assert f"Recipe: {recipe}." in project.baker("init", "-n")


class TestLaravel:
    def test_only_what_the_manifest_has_is_named(self, project):
        allowed = {"allow-plugins": {"pestphp/pest-plugin": True}}
        manifest = APP | {"require-dev": {"phpunit/phpunit": "^11"}, "config": allowed}
        block = init(
            project, {"composer.json": manifest, "package.json": {"scripts": {"build": ""}}}
        )
        for fact in ("Laravel 11\n", "PHP 8.2 or later", "Tests: PHPUnit", "`php artisan serve`"):
            assert fact in block
        for absent in ("Pest", "pint", "composer run dev", "run build", "boost"):
            assert absent not in block
        assert not project.has(".mcp.json")

    def test_the_lock_beats_the_constraint_and_a_patch_changes_nothing(self, project):
        block = init(project, {"composer.json": APP, "composer.lock": composer_lock("v12.3.1")})
        assert "Laravel 12\n" in block
        project.write({"composer.lock": composer_lock("v12.4.0")})
        project.assert_settled()

    @pytest.mark.parametrize("lock", ["", "{ <<<<", b"\xff\xfe", "[]", '{"packages": [1]}'])
    def test_a_useless_lock_only_makes_its_facts_unknown(self, project, lock):
        assert "Laravel 11\n" in init(project, {"composer.json": APP, "composer.lock": lock})

    def test_the_boost_server_comes_and_goes_with_the_package(self, project):
        init(project, {"composer.json": APP | {"require-dev": {"laravel/boost": "^2"}}})
        assert "boost:mcp" in project.read(".codex/config.toml")
        project.write({"composer.json": APP})
        project.baker("sync", "-y")
        assert not project.has(".codex/config.toml")

    def test_a_broken_manifest_is_named_and_takes_no_facts_away(self, project):
        block = init(project, {"composer.json": APP | {"require-dev": {"laravel/boost": "^2"}}})
        project.write({"composer.json": '{\n"require": oops}'})
        before = project.snapshot()
        assert "composer.json:2: invalid JSON" in project.baker("sync", "-y", status=1)
        assert project.snapshot() == before
        assert "Laravel 11" in block

    def test_a_bare_project_is_given_no_commands(self, project):
        assert "## Commands" not in init(project, {}, "-r", "laravel")


class TestPython:
    @pytest.mark.parametrize(
        ("files", "expected"),
        [
            (
                {
                    "pyproject.toml": PYPROJECT
                    + 'dependencies = ["FastAPI[all]>=0.100"]\n'
                    + 'optional-dependencies = { test = ["pytest"], web = ["django"] }\n'
                    + '[dependency-groups]\ndev = [{ include-group = "lint" }]\n'
                    + 'lint = ["ruff"]\ntypes = ["mypy"]',
                    "uv.lock": '[[package]]\r\nname = "fastapi"\r\nversion = "0.141.3"\r\n',
                    ".python-version": "# pinned\n3.13.2\n",
                },
                [
                    "Python 3.13 (the code must run on 3.10 or later)",
                    "FastAPI 0.141\n",
                    "`uv run --extra test pytest`",
                    "`uv run ruff check`",
                    "`uv run --group types mypy .`",
                ],
            ),
            (
                {
                    "pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\n'
                    + 'Flask = { version = "^3.1" }\n[tool.poetry.group.qa]\noptional = true\n'
                    + 'dependencies = { pytest = "*", black = "*" }'
                },
                [
                    "3.11 or later",
                    "Flask 3.1",
                    "`poetry install --with qa`",
                    "`poetry run black .`",
                ],
            ),
            (
                {
                    "requirements.txt": "-r base.txt\n# pytest\ndjango-stubs==1\n",
                    "base.txt": "\ufeffDjango[argon2]==5.2.1 ; python_version > '3'\r\n",
                    "manage.py": "",
                },
                ["Django 5.2\n", "pip install -r requirements.txt`", "`python manage.py test`"],
            ),
            (
                {"pyproject.toml": PYPROJECT + '[project.optional-dependencies]\ndev = ["pytest"]'},
                ["`python -m pip install -e '.[dev]'`", "`python -m pytest`"],
            ),
            (
                {
                    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["apps/*"]',
                    "apps/api/pyproject.toml": '[dependency-groups]\ndev = ["pytest"]',
                },
                ["`uv sync --all-packages`", "`uv run --directory apps/api pytest`"],
            ),
        ],
    )
    def test_commands_fit_the_manager_and_where_each_tool_is_declared(
        self, project, files, expected
    ):
        block = init(project, files)
        assert [text for text in expected if text not in block] == []

    @pytest.mark.parametrize(
        ("constraint", "wording"),
        [
            ("==3.11.*", "3.11"),
            (">=3.11,<3.12", "3.11"),
            ("~=3.11.2", "3.11"),
            (">=3.10, !=3.11.0, <3.13", "3.10 to 3.12"),
            ("~=3.10", "3.10 or later"),
        ],
    )
    def test_a_constraint_is_worded_as_what_it_allows(self, project, constraint, wording):
        manifest = f'[project]\nrequires-python = "{constraint}"\ndependencies = ["django>=3.2"]'
        block = init(project, {"pyproject.toml": manifest, ".python-version": "venv311\n"})
        assert f"Python {wording}\n- Framework: Django 3.2 or later\n" in block

    def test_a_tool_that_the_manager_would_not_install_is_not_named(self, project):
        files = {"pyproject.toml": PYPROJECT, "uv.lock": "", "requirements-dev.txt": "pytest\n"}
        assert "pytest" not in init(project, files)

    @pytest.mark.parametrize(
        ("files", "is_at_risk"),
        [
            ({}, True),
            ({"src/app/__init__.py": ""}, False),
            ({"pyproject.toml": PYPROJECT + '[tool.setuptools]\npy-modules = ["a"]'}, False),
            ({"pyproject.toml": PYPROJECT + '[build-system]\nbuild-backend = "flit_core"'}, False),
        ],
    )
    def test_a_build_that_memory_would_break_is_warned_of(self, project, files, is_at_risk):
        project.write({"pyproject.toml": PYPROJECT} | files)
        assert ("setuptools guesses" in project.baker("init", "-n")) == is_at_risk

    def test_a_plugin_is_not_its_tool(self, project):
        block = init(project, {"requirements.txt": "pytest-cov\nmypy-extensions\nflask-cors\n"})
        assert not any(word in block for word in ("pytest", "mypy", "Flask"))


def test_the_generic_recipe_names_commands_that_exist(project):
    block = init(project, {"Makefile": "test: build\n\tcheck\nunlint:\n"})
    assert "`make test`" in block
    assert "make lint" not in block


def test_facts_in_baker_toml_override_and_a_typo_is_named(project):
    config = 'recipe = "python"\n[facts]\npython_version = 3.10\npyton_range = "3"\n'
    project.write({"baker.toml": config, ".python-version": "3.13"})
    assert "baker.toml:4: the recipe 'python' has no fact 'pyton_range'" in project.baker(
        "sync", "-y"
    )
    assert "Python 3.10\n" in project.block("recipe:python")


def test_both_ways_to_write_facts_and_conditions_load(project, team):
    project.write({"composer.json": APP | {"description": "{{ 7*7 }}\n<!-- baker:end core -->"}})
    team.write({"agents.md": "{{ php }} / {{ facts.runner }} / {{ facts.about }}"})
    detect = '[detect]\nfile = "composer.json"\ncontains = "laravel/framework"\n'
    server = (
        '[[mcp]]\nname = "{0}"\ncommand = "x"\nwhen_file = "composer.json"\nwhen_contains = "{0}"\n'
    )
    table = """[facts]
php = { from = "composer.json", path = "require.php" }
runner = { if_package = "pestphp/pest", then = "Pest", else = "PHPUnit" }
about = { from = "composer.json", path = "description" }
"""
    team.write({"recipe.toml": detect + server.format("laravel") + server.format("absent") + table})
    project.baker("init", "-y")
    assert project.block("recipe:team").startswith("^8.2 / PHPUnit / {{ 7*7 }} <!--")
    assert list(project.json(".mcp.json")["mcpServers"]) == ["laravel"]
    array = """[[facts]]
name = "php"
file = "composer.json"
json_path = "require.php"
format = "major"
[[facts]]
name = "runner"
file = "missing.json"
if_contains = "pest"
then = "Pest"
else = "PHPUnit"
default = "unknown"
"""
    team.write({"recipe.toml": array})
    project.baker("sync", "-y")
    assert project.block("recipe:team") == "8 / unknown /\n"
