"""What a branch brought survives when a conflict in a generated file is settled with one side."""

import pytest

LOCK = ".baker/lock.toml"


def servers(project, path=".mcp.json"):
    return set(project.json(path)["mcpServers"])


def unmerged(project):
    return project.git("diff", "--name-only", "--diff-filter=U").split()


@pytest.fixture
def branches(project):
    """`other` has added the server zeta, and `main` the server alpha."""
    project.baker("init", "-y", "--agents", "claude,cursor")
    project.add_server("middle")
    project.baker("sync", "-y")
    project.commit()
    for switch, name in ((["-b", "other"], "zeta"), (["main"], "alpha")):
        project.git("checkout", "--quiet", *switch)
        project.add_server(name)
        project.baker("sync", "-y")
        project.commit()
    return project


def keep_both_in_config(project):
    project.git("checkout", "main", "--", "baker.toml")
    project.add_server("zeta")


@pytest.mark.parametrize(
    "operation",
    ["merge", *(pytest.param(name, marks=pytest.mark.slow) for name in ("rebase", "cherry-pick"))],
)
@pytest.mark.parametrize("lock_side", [None, "--ours", "--theirs"])
def test_both_branches_servers_survive(branches, operation, lock_side):
    branches.git(operation, "other", check=False)
    keep_both_in_config(branches)
    branches.git("checkout", "--ours", ".mcp.json")
    branches.git("checkout", "--theirs", ".cursor/mcp.json")
    if lock_side:
        branches.git("checkout", lock_side, LOCK)
    branches.baker("sync", "--check", status=1)
    branches.baker("sync", "-y")
    assert servers(branches) == servers(branches, ".cursor/mcp.json") == {"alpha", "middle", "zeta"}
    branches.assert_settled()
    # Both are baker's again, and not taken for servers that were there before it.
    branches.baker("eject", "-y")
    assert not branches.has(".mcp.json")


@pytest.mark.parametrize("merge", [["other"], ["--squash", "other"]])
def test_they_survive_a_merge_that_was_committed_before_the_sync(branches, merge):
    branches.git("merge", "--strategy-option=ours", *merge, check=False)
    keep_both_in_config(branches)
    branches.commit()
    branches.write({"later.txt": "Later.\n"})
    branches.commit()
    assert "zeta" not in servers(branches)
    branches.baker("sync", "-y")
    assert servers(branches) == {"alpha", "middle", "zeta"}


def test_a_deletion_from_before_the_merge_stays(branches):
    settings = branches.json(".mcp.json")
    del settings["mcpServers"]["middle"]
    branches.write({".mcp.json": settings})
    branches.commit()
    branches.git("merge", "other", check=False)
    keep_both_in_config(branches)
    branches.git("checkout", "--ours", ".mcp.json", ".cursor/mcp.json")
    branches.baker("sync", "-y")
    assert servers(branches) == {"alpha", "zeta"}


def test_a_deletion_after_the_merge_stays(branches):
    branches.git("merge", "other", check=False)
    keep_both_in_config(branches)
    branches.git("checkout", "--ours", ".mcp.json", ".cursor/mcp.json")
    branches.baker("sync", "-y")
    branches.commit()
    settings = branches.json(".mcp.json")
    del settings["mcpServers"]["zeta"]
    branches.write({".mcp.json": settings})
    for _ in ("uncommitted", "committed"):
        branches.assert_settled()
        branches.commit()


def test_an_update_of_a_block_is_not_taken_for_text_that_the_user_edited_back(project, team):
    project.baker("init", "-y", "-r", "team")
    project.commit()
    project.git("checkout", "--quiet", "-b", "other")
    team.edit("agents.md", "Use tabs.", "Use spaces.")
    project.baker("sync", "-y")
    project.commit()
    project.git("checkout", "--quiet", "main")
    project.edit("AGENTS.md", "Write tests.", "Write many tests.")
    project.commit()
    project.git("merge", "other", check=False)
    assert unmerged(project) == ["AGENTS.md"]
    project.git("checkout", "--ours", "AGENTS.md")
    project.baker("sync", "-y")
    assert "- Use spaces.\n- Write many tests.\n" in project.read("AGENTS.md")


def test_a_changed_server_survives_a_squash(branches):
    branches.git("checkout", "--quiet", "other")
    branches.edit("baker.toml", "docs-server", "new-server")
    branches.baker("sync", "-y")
    branches.commit()
    branches.git("checkout", "--quiet", "main")
    branches.git("merge", "--squash", "other", check=False)
    keep_both_in_config(branches)
    branches.edit("baker.toml", "docs-server", "new-server")
    branches.git("checkout", "HEAD", "--", ".mcp.json", ".cursor/mcp.json")
    branches.baker("sync", "-y")
    assert branches.json(".mcp.json")["mcpServers"]["middle"]["command"] == "new-server"
    branches.assert_settled()


def test_a_refused_server_does_not_make_the_lock_look_joined(branches):
    branches.write({".mcp.json": {"mcpServers": {}}})
    branches.add_server("db", 'command = "db"\nenv = { DB_PASSWORD = "letmein1" }')
    branches.baker("sync", "-y", status=1)
    assert servers(branches) == set()
