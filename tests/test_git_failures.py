"""A git that fails is never read as "no repository"."""

import shutil

import pytest
from helpers import Project, stand_in

ANOTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


@pytest.fixture
def private(project):
    project.write({"CLAUDE.md": "My private notes.\n", ".git/info/exclude": "CLAUDE.md\n"})
    return project


def test_a_repository_of_another_owner_is_refused_with_gits_remedy(private):
    before = private.snapshot()
    assert "safe.directory" in private.baker("init", "-y", env=ANOTHER_OWNER, status=1)
    assert private.snapshot() == before


@pytest.mark.parametrize(
    "damage", [{".git/index": "not an index"}, {".git/config": "[broken"}, {".git/HEAD": ""}]
)
def test_a_damaged_repository_is_refused(private, damage):
    private.write(damage)
    before = private.snapshot()
    assert "git failed here" in private.baker("init", "-y", "-r", "generic", status=1)
    assert private.snapshot() == before


def test_a_failure_to_say_what_is_ignored_stops_the_move(private, tmp_path):
    script = (
        f'case "$*" in *check-ignore*--stdin*) exit 128;; esac; exec {shutil.which("git")} "$@"'
    )
    private.write({"README.md": "Hello.\n"})
    before = private.snapshot()
    private.baker("init", "-y", env=stand_in(tmp_path / "bin", "git", script), status=1)
    assert private.snapshot() == before


@pytest.mark.parametrize("command", [["sync", "--check"], ["doctor"], ["eject", "-y"]])
def test_no_command_guesses_where_git_refuses(ready, command):
    assert "git failed here" in ready.baker(*command, env=ANOTHER_OWNER, status=1)


def test_new_starts_no_repository_inside_one_that_git_refuses(project):
    project.baker("new", "inner", "--bare", env=ANOTHER_OWNER, status=1)
    assert not project.has("inner")


def test_undo_needs_no_git(ready):
    ready.baker("undo", "-y", env=ANOTHER_OWNER)
    assert ready.snapshot() == {}


def test_a_folder_that_git_does_not_look_above_has_no_repository(project):
    project.write({".git/HEAD": ""})
    inner = Project(project / "inner")
    inner.baker("init", "-y", env={"GIT_CEILING_DIRECTORIES": str(project.root)})
    assert inner.has("AGENTS.md")


def test_an_empty_git_folder_is_no_repository(outside):
    (outside / ".git").mkdir()
    outside.baker("init", "-y")
    assert outside.has("AGENTS.md")


def test_a_merge_needs_nothing_that_git_2_31_lacks(project, team, tmp_path):
    old_git = f'unset GIT_CONFIG_GLOBAL GIT_CONFIG_COUNT; exec {shutil.which("git")} "$@"'
    project.baker("init", "-y", "-r", "team")
    project.edit("AGENTS.md", "Use tabs.", "Use tabs, on an old git.")
    team.edit("agents.md", "Write tests.", "Write tests first.")
    project.baker("sync", "-y", env=stand_in(tmp_path / "bin", "git", old_git))
    assert "- Use tabs, on an old git.\n- Write tests first.\n" in project.read("AGENTS.md")
