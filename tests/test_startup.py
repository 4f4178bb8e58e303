"""What the quick paths may import. Their speed is the benchmark's business."""

import sys

import pytest

SLOW = {"copier", "jinja2", "yaml", "tomlkit", "rich", "questionary", "filelock", "dataclasses"}


def imported_by(project, *arguments):
    command = [sys.executable, "-P", "-X", "importtime", "-m", "baker"]
    lines = project.baker(*arguments, command=command).splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_no_engine(outside, flag):
    modules = imported_by(outside, flag)
    assert "baker.cli.parser" in modules
    assert not modules & (SLOW | {"baker.sync", "subprocess"})


@pytest.mark.parametrize("command", ["sync", "doctor"])
def test_with_a_warm_cache_nothing_slow_is_loaded(ready, command):
    ready.add_server()
    ready.baker("sync", "-y")
    modules = imported_by(ready, command)
    assert "baker.sync.project" in modules
    assert not modules & (SLOW | {"baker.copier_runner.sandbox"})
