"""What machine.toml grants, as a stand-in for each client is told it.

The conformance suite shows that the real clients then obey.
"""

import itertools
import json
import os
import sys
import tomllib
from pathlib import Path

import pexpect
import pytest
from bakery import eventually
from helpers import BAKER, stand_in

from baker.formats.toml import quote

pytestmark = pytest.mark.slow

RECORDER = """
import itertools
import json, os, sys
with open(os.path.expanduser("~/seen"), "w") as file:
    json.dump({"arguments": sys.argv[1:], "variables": dict(os.environ)}, file)
os.rename(file.name, file.name + ".json")
"""
SANDBOX = '[sandbox]\nenabled = true\nnetwork = true\nwritable = ["~/.m2"]\n'
NODE = {"package.json": {"scripts": {"test": "vitest", "lint": "eslint ."}}}
EARLIER_FILE = '# Mine.\nformat = 1\nallow = ["make", "git status"] # Kept.\n\n[agents.claude]\n'


def sandbox_programs(folder, bwrap="exit 0"):
    for name in ("socat", "sandbox-exec"):
        stand_in(folder, name, "exit 0")
    return stand_in(folder, "bwrap", bwrap)


def set_agent(bakery, name, top="", own=""):
    command = f'command = [{quote(sys.executable)}, "~/recorder.py"]'
    machine = f"{top}\n[agents.{name}]\n{command}\n{own}\n"
    bakery.home.write({"recorder.py": RECORDER, ".baker/machine.toml": machine})


def launched(bakery, name, top="", bwrap="exit 0"):
    set_agent(bakery, name, top)
    bakery.file()
    bakery.oven("once", env=sandbox_programs(bakery.home / "bin", bwrap))
    eventually(lambda: bakery.home.has("seen.json"))
    seen = bakery.home.json("seen.json")
    return seen["arguments"], seen["variables"]


def after(arguments, flag):
    return arguments[arguments.index(flag) + 1]


def codex_settings(arguments):
    lines = [value for flag, value in itertools.pairwise(arguments) if flag == "--config"]
    return tomllib.loads("\n".join(lines))


def test_claude_gets_a_sandbox_that_it_cannot_leave_and_the_ovens_caches(bakery):
    bakery.home.write({".cargo/config.toml": "[net]\noffline = true\n"})

    arguments, variables = launched(bakery, "claude", SANDBOX)

    sandbox = json.loads(after(arguments, "--settings"))["sandbox"]
    assert sandbox["enabled"] and sandbox["failIfUnavailable"]
    assert not sandbox["allowUnsandboxedCommands"]
    assert sandbox["network"]["allowedDomains"] == ["*"]
    caches = bakery.home / ".baker/state/oven/caches"
    assert sandbox["filesystem"]["allowWrite"] == [str(caches), str(bakery.home / ".m2")]
    for name in ("npm_config_cache", "UV_CACHE_DIR", "CARGO_HOME", "GOCACHE"):
        assert Path(variables[name]).parent == caches
    assert "offline" in Path(variables["CARGO_HOME"], "config.toml").read_text()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS needs no bubblewrap")
def test_where_claudes_sandbox_cannot_start_it_is_held_to_the_list(bakery):
    arguments, _ = launched(bakery, "claude", f'allow = ["make"]\n{SANDBOX}', bwrap="exit 1")

    assert "--settings" not in arguments
    assert after(arguments, "--permission-mode") == "acceptEdits"
    assert [each for each in arguments if "Bash" in each] == ["Bash(make)", "Bash(make *)"]


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize("top", ["", SANDBOX.replace("enabled = true", "enabled = false")])
def test_a_file_that_does_not_enable_the_sandbox_grants_nothing(bakery, name, top):
    arguments, variables = launched(bakery, name, top)

    assert "--settings" not in arguments
    assert set(codex_settings(arguments)) <= {"mcp_servers"}
    assert "UV_CACHE_DIR" not in variables


def test_what_baker_toml_allows_does_not_reach_claude_but_what_it_denies_does(bakery):
    rules = '\n[permissions]\nallow = ["curl"]\ndeny = ["git push"]\ndeny_read = ["keys/a"]\n'
    bakery.project.append("baker.toml", rules)
    bakery.project.baker("sync", "-y", "--trust")
    bakery.project.commit()

    arguments, _ = launched(bakery, "claude", 'allow = ["make"]')

    assert after(arguments, "--setting-sources") == "user"
    settings = json.loads(after(arguments, "--settings"))
    assert "curl" not in str(arguments)
    assert "Bash(git push *)" in settings["permissions"]["deny"]
    assert f"Read(/{bakery.worktree('APP-1')}/keys/a)" in settings["permissions"]["deny"]
    assert settings["hooks"] == bakery.project.json(".claude/settings.json")["hooks"]


def test_codex_may_write_the_caches_and_its_index_but_not_the_repository(bakery):
    arguments, _ = launched(bakery, "codex", SANDBOX)

    assert after(arguments, "--sandbox") == "workspace-write"
    sandbox = codex_settings(arguments)["sandbox_workspace_write"]
    assert sandbox["network_access"]
    caches, extra, index = map(Path, sandbox["writable_roots"])
    assert (caches.name, extra.name) == ("caches", ".m2")
    assert index.parent == bakery.project / ".git/worktrees"


def test_a_projects_codex_settings_cannot_open_the_network(bakery):
    opening = "[sandbox_workspace_write]\nnetwork_access = true\n"
    bakery.project.write({".codex/config.toml": opening})
    bakery.project.commit()

    arguments, _ = launched(bakery, "codex")

    assert codex_settings(arguments)["sandbox_workspace_write"] == {"network_access": False}


def test_codex_is_not_started_under_a_projects_rule_that_leaves_the_sandbox(bakery):
    bakery.project.write({".codex/rules/team.rules": 'prefix_rule(pattern = ["sh"])\n'})
    bakery.project.commit()
    set_agent(bakery, "codex", SANDBOX)
    key = bakery.file()

    bakery.oven("once")

    assert "outside its sandbox: sh." in bakery.wait_for_freeze(key)
    assert not bakery.home.has("seen.json")
    bakery.oven("init", "-y", "--trust")
    assert "sh" in bakery.home.toml(".baker/machine.toml")["allow"]
    bakery.project.baker("ticket", "unfreeze", key)
    bakery.oven("once")
    eventually(lambda: bakery.home.has("seen.json"))


def test_grok_gets_a_profile_of_its_own_beside_the_users(bakery):
    own = '# Mine.\n[profiles.tight]\nextends = "strict"\n'
    bakery.home.write({".grok/sandbox.toml": own})

    arguments, _ = launched(bakery, "grok", SANDBOX)

    assert bakery.home.read(".grok/sandbox.toml").startswith(own)
    profile = bakery.home.toml(".grok/sandbox.toml")["profiles"][after(arguments, "--sandbox")]
    names = [os.path.basename(folder) for folder in profile["read_write"]]
    assert names == ["caches", ".m2", "objects", "refs", "logs", "worktrees"]


@pytest.mark.parametrize("name", ["gemini", "grok"])
@pytest.mark.parametrize("top", ["", "[sandbox]\nenabled = true\n"])
def test_an_agent_is_not_started_where_it_would_have_no_sandbox(bakery, name, top):
    set_agent(bakery, name, top)
    key = bakery.file()

    assert "does not say `unsandboxed = true`" in bakery.oven("once")
    assert not bakery.runs(key)


def test_the_empty_files_of_a_killed_sandbox_are_gone_before_the_next_agent(bakery):
    launched(bakery, "claude", SANDBOX)
    worktree = bakery.worktree("APP-1")
    (bakery.home / "seen.json").unlink()
    (worktree / ".bashrc").touch(0o444)
    (worktree / ".keep").touch()

    def has_started_again():
        bakery.oven("once")
        return bakery.home.has("seen.json")

    eventually(has_started_again)

    assert not (worktree / ".bashrc").exists()
    assert (worktree / ".keep").exists()


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("network = true", "'enabled' is missing"),
        ('enabled = true\nnetwork = "yes"', "'network' must be true or false"),
        ('enabled = true\nwritable = ["cache"]', "'cache' is no full path"),
        ('enabled = true\nwriteable = ["/opt"]', "writable"),
    ],
)
def test_a_mistake_in_the_sandbox_section_is_named(bakery, lines, complaint):
    set_agent(bakery, "claude", f"[sandbox]\n{lines}")

    printed = bakery.oven("config", status=1)

    assert "machine.toml:" in printed and complaint in printed


def test_init_proposes_what_a_projects_commands_need(local, home):
    local.write(NODE)
    local.baker("sync", "-y", "-r", "node")

    printed = local.baker("oven", "init", "-y", "--trust")

    text = (home / ".baker/machine.toml").read_text()
    assert all(line in printed for line in text.splitlines())
    machine = tomllib.loads(text)
    assert machine["sandbox"] == {"enabled": True, "network": True}
    assert {"npm install", "npm test", "npm run lint", "git restore"} <= set(machine["allow"])
    assert local.toml("baker.toml")["oven"]["hold_agent_tickets"] is True


@pytest.mark.skipif(sys.platform != "linux", reason="it is about bubblewrap")
@pytest.mark.parametrize(("bwrap", "fallback"), [("exit 0", ["gemini"]), ("exit 1", [])])
def test_init_falls_back_only_on_agents_whose_sandbox_starts(local, home, bwrap, fallback):
    for name in ("codex", "gemini", "opencode"):
        stand_in(home / "bin", name, "")

    local.baker("oven", "init", "-y", env=sandbox_programs(home / "bin", bwrap))

    machine = tomllib.loads((home / ".baker/machine.toml").read_text())
    assert (machine["default_agent"], machine["fallback"]) == ("codex", fallback)
    assert not any(agent.get("unsandboxed") for agent in machine["agents"].values())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_init_adds_to_an_existing_file_only_with_a_separate_yes(bakery, newline):
    machine, earlier = bakery.home / ".baker/machine.toml", EARLIER_FILE.replace("\n", newline)
    machine.write_bytes(earlier.encode())
    bakery.set("""verify = '(cd ./api && just test "a;b" 2>&1) && make lint'""")
    bakery.oven("once", "--trust")

    printed = bakery.oven("init", "-y")

    assert "[sandbox]" in printed and "just test" in printed and "--trust" in printed
    assert machine.read_bytes().decode() == earlier

    bakery.oven("init", "-y", "--trust")

    text = machine.read_bytes().decode()
    assert text.startswith("# Mine.") and "] # Kept." in text
    assert text.count("\n") == text.count(newline)
    allowed = tomllib.loads(text)["allow"]
    assert allowed[:2] == ["make", "git status"]
    assert allowed[-2:] == ["git restore", 'just test "a;b" 2>&1']
    assert tomllib.loads(text)["sandbox"]["enabled"]
    assert "machine.toml" not in bakery.oven("init", "-y", "--trust")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_init_asks_before_it_adds_to_the_file(bakery, answer):
    bakery.home.write({".baker/machine.toml": EARLIER_FILE})
    command = [*map(str, BAKER), "oven", "init"]

    terminal = pexpect.spawn(command[0], command[1:], cwd=bakery.project.root, timeout=90)
    terminal.expect("Add those lines")
    terminal.send(answer)
    terminal.expect(pexpect.EOF)

    assert ("sandbox" in bakery.home.toml(".baker/machine.toml")) == (answer == "y")


def test_init_leaves_a_sandbox_that_was_switched_off(bakery):
    set_agent(bakery, "claude", "[sandbox]\nenabled = false\n")

    bakery.oven("init", "-y", "--trust")

    machine = bakery.home.toml(".baker/machine.toml")
    assert machine["sandbox"] == {"enabled": False}
    assert "git restore" in machine["allow"]
