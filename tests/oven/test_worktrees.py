"""A worktree behaves like the user's own checkout, wherever that is."""

import os
import shutil
import signal

import pytest
from bakery import eventually
from helpers import Project
from night import WAIT, adds

pytestmark = pytest.mark.slow


def test_submodules_are_filled_and_their_commits_outlive_the_worktree(night):
    project, library = night.project, night.project.clone()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor/lib")
    night.set('verify = "test -e vendor/lib/AGENTS.md"')
    shutil.rmtree(library.root)
    reader = night.file(adds("a.txt"))
    writer = night.file("(cd vendor/lib; touch patch; commit); commit; move done")

    night.work(reader, writer)

    assert not night.bakery.worktree(reader) and not night.bakery.worktree(writer)
    night.merge("--all")
    project.git("submodule", "update")
    assert project.has("vendor/lib/patch")


def test_copies_follow_patterns_and_are_never_committed(night):
    project = night.project
    project.write({"apps/web/main.js": "", "apps/api/main.js": ""})
    night.set('copy = ["apps/*/.env.local", ".env", "config"]')
    secrets = ["apps/api/.env.local", "apps/web/.env.local", ".env", "config/[a] b.json"]
    project.write(dict.fromkeys(secrets, "secret\n"))
    key = night.file(f"cat apps/*/.env.local .env config/* > ~/seen; {adds('a.txt')}")

    night.work(key)

    assert night.home.read("seen") == "secret\n" * 4
    assert project.git("diff", "--name-only", "main", night.ticket(key)["branch"]) == "a.txt\n"
    assert not night.bakery.worktree(key)


def test_instructions_that_git_ignores_are_there(night):
    project, private = night.project, ["AGENTS.md", "WORKFLOW.md", ".agents", ".claude"]
    project.git("rm", "-r", "--cached", *private)
    project.append(".gitignore", "\n".join([*private, ""]))
    project.write({"web/AGENTS.md": "Ours.\n", "web/main.js": ""})
    project.commit()
    wanted = "AGENTS.md web/AGENTS.md WORKFLOW.md .agents/skills/work-ticket/SKILL.md"
    key = night.file(f"ls {wanted} .claude/skills/work-ticket/SKILL.md; move done")
    night.work(key)
    assert night.bakery.run_states(key) == ["done"]


@pytest.mark.parametrize("is_git_killed_too", [False, True])
def test_a_checkout_that_was_cut_off_is_finished_before_any_agent_starts(night, is_git_killed_too):
    project = night.project
    project.write({".gitattributes": "m.slow filter=slow\n", "m.slow": "m\n", "z.txt": "last\n"})
    project.commit()
    project.git(
        "config", "filter.slow.smudge", "test -e ~/git || { echo $PPID > ~/git; sleep 4; }; cat"
    )
    key = night.file(adds("a.txt"))
    night.start()
    git = int(eventually(lambda: night.home.has("git") and night.home.read("git")))

    os.kill(project.baker_json("oven", "status")["pid"], signal.SIGKILL)
    if is_git_killed_too:
        os.kill(git, signal.SIGKILL)
    eventually(lambda: not project.baker_json("oven", "status")["pid"])
    night.work(key)

    assert project.git("diff", "--name-only", "main", night.ticket(key)["branch"]) == "a.txt\n"


def test_a_renamed_checkout_goes_on_with_its_started_tickets(night):
    night.set('verify = "true"')
    key = night.file("touch half.txt; baker ticket freeze $BAKER_TICKET Which", "commit; move done")
    night.start()
    night.frozen(key)
    old, new = night.project.root, night.project.root.with_name("renamed")
    night.oven("stop")
    os.chdir(old.parent)
    old.rename(new)
    night.project = night.bakery.project = Project(new)

    night.project.baker("ticket", "unfreeze", key)
    night.oven("start")

    night.bakery.finish(key)
    night.bakery.on_branch(key, "half.txt")
    assert len(list(night.api.find("conductors"))) == 1


def test_a_copy_of_a_host_becomes_a_conductor_of_its_own(night, tmp_path):
    night.oven("once")
    twin = tmp_path / "twin"
    shutil.copytree(night.home / ".baker", twin)
    key = night.file(f"{WAIT}; {adds('a.txt')}")
    night.start()
    eventually(lambda: night.home.has("busy"))

    shown = night.oven("once", env={"BAKER_HOME": str(twin)})
    night.home.write({"go": ""})

    night.bakery.finish(key)
    assert "another host" in shown and len(list(night.api.find("conductors"))) == 2
    assert night.bakery.run_states(key) == ["done"]
