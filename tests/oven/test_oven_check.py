"""`baker oven check`, with stand-ins for the clients."""

import json
import secrets
import subprocess
import sys

import pytest
from helpers import BAKER, stand_in

pytestmark = pytest.mark.slow

# It notes each call. Its sandbox runs what follows `--`, with a variable that says so.
CLIENT = """
echo "$*" >> ~/calls
case $1 in
  --help) echo "$HELP" ;;
  auth) exit 1 ;;
  sandbox) while [ "$1" != -- ]; do shift; done; shift; CONFINED=1 exec "$@" ;;
esac
"""
SANDBOX = "[sandbox]\nenabled = true\nnetwork = true\n"


def check(bakery, *, status=0, env=None):
    """Its findings, each as a line."""
    printed = bakery.oven("check", "--trust", status=status, env=env)
    return [" ".join(line.split()) for line in printed.splitlines()]


def has(lines, start, text=""):
    return any(line.startswith(start) and text in line for line in lines)


def with_client(bakery, name, top="", bwrap="exit 0"):
    bakery.home.write({".baker/machine.toml": f"{top}\n[agents.{name}]\n"})
    folder = bakery.home / "bin"
    for program, script in {"bwrap": bwrap, "socat": "", "sandbox-exec": ""}.items():
        stand_in(folder, program, script)
    return stand_in(folder, name, CLIENT)


def test_it_installs_and_verifies_in_a_worktree_that_it_then_removes(bakery):
    bakery.project.write({".env": "A=1\n"})
    bakery.set('copy = [".env"]')
    bakery.set('hooks = { after_create = "cp .env installed" }')
    bakery.set('verify = "grep A=1 installed && pwd > ~/where"')
    before = bakery.project.snapshot()

    lines = check(bakery)

    assert all(has(lines, f"ok {each}:") for each in ("install", "verify", "first", "second"))
    assert bakery.home.read("where").strip() != str(bakery.project.root)
    assert len(bakery.project.git("worktree", "list").splitlines()) == 1
    assert bakery.project.snapshot() == before


def test_it_runs_no_command_that_is_not_trusted(bakery):
    bakery.set('verify = "touch ~/ran"')

    assert "--trust" in bakery.oven("check", status=1)
    assert not bakery.home.has("ran")


def test_an_install_that_fails_is_a_fault_and_nothing_is_verified(bakery):
    bakery.set('hooks = { after_create = "echo no $((6 * 7)); exit 3" }')
    bakery.set('verify = "touch ~/ran"')

    lines = check(bakery, status=1)

    assert has(lines, "fault install:", "exited with 3") and "no 42" in lines
    assert not bakery.home.has("ran")


def test_json_is_alone_on_standard_output_and_has_the_failure(bakery):
    bakery.set('verify = "exit 4"')

    command = [*BAKER, "oven", "check", "--trust", "--json"]
    ended = subprocess.run(command, cwd=bakery.project.root, capture_output=True)

    answer = json.loads(ended.stdout)
    assert (ended.returncode, answer["ready"]) == (1, False)
    (fault,) = (each for each in answer["findings"] if each["level"] == "fault")
    assert fault["subject"] == "verify" and "exited with 4" in fault["text"]


def test_a_base_that_does_not_exist_is_a_fault(bakery):
    bakery.project.git("branch", "--move", "elsewhere")

    assert has(check(bakery, status=1), "fault worktree:")


def test_it_warns_when_no_test_command_is_known(bakery):
    assert has(check(bakery), "warning verify:", "No test command is known")

    bakery.project.write({"Makefile": "test:\n"})

    assert has(check(bakery), "warning verify:", 'verify = "make test"')


def test_an_agent_that_cannot_start_is_a_fault_only_if_tickets_would_go_to_it(bakery):
    bakery.home.append(".baker/machine.toml", "[agents.codex]\n")
    assert has(check(bakery), "warning codex:", "not installed")

    bakery.home.append(".baker/machine.toml", '[routes]\nreview = "codex"\n')
    assert has(check(bakery, status=1), "fault codex:", "not installed")


def test_a_client_that_crashes_is_a_fault(bakery):
    path = with_client(bakery, "claude")
    stand_in(bakery.home / "bin", "claude", "echo Node is too old; exit 1")

    assert has(check(bakery, status=1, env=path), "fault claude:", "Node is too old")


def test_it_names_an_exported_key_and_never_shows_it(bakery):
    path, key = with_client(bakery, "claude", SANDBOX), secrets.token_hex(8)
    assert not has(check(bakery, env=path), "warning claude:")

    lines = check(bakery, env=path | {"ANTHROPIC_API_KEY": key})

    assert has(lines, "warning claude: ANTHROPIC_API_KEY", "instead of a subscription")
    assert key not in str(lines)


def test_only_a_client_that_has_the_subcommand_is_asked_for_its_sign_in(bakery):
    path = with_client(bakery, "claude", SANDBOX)
    check(bakery, env=path)
    assert bakery.home.read("calls") == "--help\n"

    lines = check(bakery, env=path | {"HELP": "Commands:\n  auth   Manage authentication"})

    assert has(lines, "warning claude:", "finds no sign-in")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS needs no bubblewrap")
def test_where_the_sandbox_cannot_start_the_list_must_have_the_commands(bakery):
    bakery.set('verify = "true && echo tested"')
    broken = "echo no namespaces >&2; exit 1"
    path = with_client(bakery, "claude", f'allow = ["true"]\n{SANDBOX}', broken)

    lines = check(bakery, status=1, env=path)

    assert has(lines, "warning claude: It has no sandbox", "no namespaces")
    assert has(lines, "fault claude: It would be denied `echo tested`.")

    bakery.oven("init", "-y", "--trust", env=path)

    assert not has(check(bakery, env=path), "fault")


def test_verify_is_tried_again_in_codexs_sandbox(bakery):
    bakery.set("""verify = 'test -z "$CONFINED"'""")

    lines = check(bakery, status=1, env=with_client(bakery, "codex", SANDBOX))

    assert has(lines, "ok verify:") and has(lines, "fault codex: In its sandbox, verify exited")
