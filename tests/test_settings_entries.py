"""Hooks and other entries, supplied here by a recipe's files."""

import pytest

SETTINGS = ".claude/settings.json"


def hook(command, **more):
    return {"type": "command", "command": command, **more}


def stop_hooks(*groups):
    return {"hooks": {"Stop": [{"hooks": list(group)} for group in groups]}}


@pytest.fixture(autouse=True)
def without_bakers_own_hooks(project):
    project.write({"baker.toml": 'hooks = "none"\n'})


@pytest.fixture
def app(project, team):
    team.write({f"files/{SETTINGS}": stop_hooks([hook("team save")])})
    project.baker("init", "-y", "-r", "team")
    return project


def test_foreign_hooks_survive_a_changed_command_and_eject(app, team):
    app.write({SETTINGS: stop_hooks([hook("team save")], [hook("echo mine")])})
    app.assert_settled()
    team.write({f"files/{SETTINGS}": stop_hooks([hook("team save --quiet")])})
    app.baker("sync", "-y")
    assert app.json(SETTINGS) == stop_hooks([hook("echo mine")], [hook("team save --quiet")])
    app.baker("eject", "-y")
    assert app.json(SETTINGS) == stop_hooks([hook("echo mine")])


def test_a_handler_that_the_user_put_in_our_group_survives(app, team):
    app.write({SETTINGS: stop_hooks([hook("echo mine"), hook("team save")])})
    team.write({f"files/{SETTINGS}": stop_hooks([hook("team save", timeout=5)])})
    app.baker("sync", "-y")
    assert app.json(SETTINGS) == stop_hooks([hook("echo mine"), hook("team save", timeout=5)])
    app.baker("eject", "-y")
    assert app.json(SETTINGS) == stop_hooks([hook("echo mine")])


def test_a_deleted_hook_stays_deleted(app):
    app.write({SETTINGS: {"hooks": {}}})
    app.assert_settled()


def test_the_users_hook_of_the_same_name_wins(project, team):
    path = ".gemini/settings.json"
    mine = {"hooks": {"enabled": True, "Stop": [{"hooks": [hook("mine", name="save")]}]}}
    project.write({path: mine})
    team.write({f"files/{path}": stop_hooks([hook("team save", name="save")])})
    project.baker("init", "-y", "-r", "team")
    assert project.json(path) == mine
    project.assert_settled()


def test_flat_hooks_list_items_and_settings_join_the_users(project, team):
    mine = {
        SETTINGS: {"model": "mine", "permissions": {"allow": ["Read"]}},
        ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "mine"}]}},
    }
    project.write(mine)
    before = {path: project.read(path) for path in mine}
    team.write({f"files/{SETTINGS}": {"model": "theirs", "permissions": {"allow": ["Edit"]}}})
    team.write({"files/.cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "x"}]}}})
    project.baker("init", "-y", "-r", "team")
    assert project.json(SETTINGS) == {"model": "mine", "permissions": {"allow": ["Read", "Edit"]}}
    assert project.json(".cursor/hooks.json")["hooks"]["stop"] == [
        {"command": "mine"},
        {"command": "x"},
    ]
    project.baker("eject", "-y")
    assert {path: project.read(path) for path in mine} == before


def test_a_top_level_toml_key_goes_above_the_first_table(project, team):
    project.write({".codex/config.toml": "[features]\nfast = true\n"})
    team.write({"files/.codex/config.toml": 'notify = ["team", "save"]\n'})
    project.baker("init", "-y", "-r", "team")
    assert project.toml(".codex/config.toml") == {
        "notify": ["team", "save"],
        "features": {"fast": True},
    }
