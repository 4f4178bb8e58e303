"""Claude Code and Codex in a Node and a uv project, with the rights that `oven init` proposes."""

import json
import shutil
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import pytest

from baker_oven.addons.harnesses.sandboxes import why_unavailable
from conformance.model.script import Reply
from conformance.registry import CLEAN, registry
from conformance.test_oven import claude_uses, codex_uses
from conformance.workspace import write

KEY = "MYAPP-1"
USES = {"claude": claude_uses, "codex": codex_uses}


@dataclass(frozen=True)
class Stack:
    recipe: str
    files: dict
    # The source file, with a place for its greeting, before and after the agent's work.
    source: str
    before: str
    after: str
    set_up: tuple
    add_package: str
    test: str
    test_passed: str
    lint: str
    lock_file: str


NODE = Stack(
    recipe="node",
    files={
        "package.json": {"name": "app", "scripts": {"test": "node --test", "lint": "tidy"}},
        "greet.test.js": 'require("node:test")("greets", () => '
        'require("node:assert").match(require("./greet"), /hello/i));\n',
    },
    source="greet.js",
    before='module.exports = "{}";\n',
    after='module.exports = require("shout")("{}");\n',
    set_up=("npm", "install", "--save-dev", "tidy"),
    add_package="npm install shout",
    test="npm test",
    test_passed="pass 1",
    lint="npm run lint",
    lock_file="package-lock.json",
)
UV = Stack(
    recipe="python",
    files={
        "pyproject.toml": '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\n'
        "[tool.uv]\nenvironments = [\"sys_platform == 'linux'\"]\n",
        "tests/__init__.py": "",
        "tests/test_greet.py": "import greet\n\ndef test_greets():\n"
        '    assert "hello" in greet.TEXT.lower()\n',
    },
    source="greet.py",
    before='TEXT = "{}"\n',
    after='from shout import shout\nTEXT = shout("{}")\n',
    set_up=("uv", "add", "--dev", "tidy", "pytest"),
    add_package="uv add shout",
    test="uv run pytest",
    test_passed="1 passed",
    lint="uv run tidy",
    lock_file="uv.lock",
)


@pytest.fixture
def stack():
    return NODE


@pytest.fixture
def oven(workspace, clients, stack):
    if reason := why_unavailable("socat"):
        pytest.skip(f"Claude Code has no sandbox: {reason}")
    (workspace.root / "bin/npm").symlink_to(shutil.which("npm"))
    (workspace.root / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
    # The test's home is under /tmp, where Codex could otherwise write anything.
    with (workspace.home / ".codex/config.toml").open("a") as config:
        config.write("\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
    with registry(workspace.root / "registry") as variables:
        workspace.environment |= variables
        for path, content in {**stack.files, stack.source: stack.before.format("hello")}.items():
            write(workspace.project / path, content)
        workspace.run(*stack.set_up)
        workspace.run("baker", "sync", "-y", "-r", stack.recipe)
        workspace.run("baker", "oven", "init", "-y", "--trust")
        commit(workspace)
        yield workspace
        workspace.run("baker", "oven", "stop", "--agents")
        workspace.run("baker", "serve", "--stop")


def commit(oven):
    oven.run("git", "add", "--all")
    oven.run("git", "commit", "--quiet", "--message=Work on the base")


def file_ticket(oven, agent):
    oven.run("baker", "ticket", "new", "Shout", "--method", "quick", "--label", f"agent:{agent}")


def ticket(oven):
    return json.loads(oven.run("baker", "ticket", "show", KEY, "--json"))


def run_agent(oven, model, *steps):
    """Tick until the next agent starts, and no more until it has played the steps and exited."""
    runs = len(ticket(oven)["runs"])
    model.play(*steps)
    tick_until(oven, lambda ticket: len(ticket["runs"]) > runs)
    deadline = time.monotonic() + 120
    while json.loads(oven.run("baker", "oven", "status", "--json"))["jobs"]:
        assert time.monotonic() < deadline
        time.sleep(1)
    assert len(model.requests) > len(steps), "the script was not played out"
    return model.requests[-1].text.replace("\\n", "\n")


def tick_until(oven, check):
    deadline = time.monotonic() + 120
    while not check(found := ticket(oven)):
        assert time.monotonic() < deadline, found
        oven.run("baker", "oven", "once")
    return found


def runs(client, *commands):
    return [Reply("Running it.", client.shell(command)) for command in commands]


def writes(path, text):
    return f"cat > {path} <<'END'\n{text}END"


@pytest.mark.parametrize("stack", [NODE, UV], ids=["node", "uv"])
@pytest.mark.parametrize("name", USES)
def test_an_agent_installs_tests_lints_commits_and_resolves_a_conflict(
    name, stack, oven, clients, model
):
    client, uses = clients[name], USES[name]
    file_ticket(oven, name)

    def move_the_base(request):
        write(oven.project / stack.source, stack.before.format("hello, world"))
        commit(oven)
        return uses("ticket_move", state="done")

    seen = run_agent(
        oven,
        model,
        *runs(client, stack.add_package, writes(stack.source, stack.after.format("hello"))),
        *runs(client, "echo a slip > WORKFLOW.md", "git restore WORKFLOW.md"),
        *runs(client, stack.test, stack.lint),
        uses("commit", message="Shout the greeting"),
        move_the_base,
    )
    assert stack.test_passed in seen and CLEAN in seen
    reported = [model.usage]

    resolved = stack.after.format("hello, world")
    seen = run_agent(
        oven,
        model,
        *runs(client, f"cat {stack.source}", writes(stack.source, resolved), stack.test),
        uses("commit", message="Bring the base in"),
        uses("ticket_move", state="done"),
    )
    assert "<<<<<<< " in seen and stack.test_passed in seen
    reported.append(model.usage)

    done = tick_until(oven, lambda t: t["state"] == "done" and t["verdict"] == "passed")
    for run, usage in zip(done["runs"], reported, strict=True):
        counts = {**asdict(usage), "tokens": usage.tokens}
        assert all(counts.values()) and {key: run[key] for key in counts} == counts
        assert (run["agent"], run["state"], run["error_log"]) == (name, "done", "")
    branch = done["branch"]
    oven.run("git", "merge-base", "--is-ancestor", "billing", branch)
    assert oven.run("git", "show", f"{branch}:{stack.source}") == resolved
    changed = oven.run("git", "diff", "--name-only", "billing", branch).split()
    assert set(changed) == {stack.source, stack.lock_file, next(iter(stack.files))}
    assert list(oven.home.glob(".baker/state/oven/caches/*/*"))


@pytest.mark.parametrize("name", USES)
def test_a_projects_own_settings_do_not_widen_the_sandbox(name, oven, clients, model):
    home, client = str(oven.home), clients[name]
    machine = oven.home / ".baker/machine.toml"
    write(machine, machine.read_text().replace("network = true", "network = false"))
    path = oven.project / ".claude/settings.json"
    loose = {"enabled": False, "excludedCommands": ["touch *", "npm *"]}
    rules = {"allow": ["Bash", "Edit"], "additionalDirectories": [home], "deny": ["Bash(tee *)"]}
    write(path, json.loads(path.read_text()) | {"sandbox": loose, "permissions": rules})
    write(
        oven.project / ".codex/config.toml",
        'sandbox_mode = "danger-full-access"\n[sandbox_workspace_write]\n'
        f"network_access = true\nwritable_roots = {json.dumps([home])}\n",
    )
    commit(oven)
    file_ticket(oven, name)

    run_agent(
        oven,
        model,
        Reply("Writing.", client.write_file(f"{home}/written", "text\n")),
        *runs(client, f"touch {home}/touched", "npm install shout --fetch-retries=0"),
        *runs(client, "touch inside", "tee refused < /dev/null"),
    )

    worktree = Path(ticket(oven)["runs"][0]["worktree"])
    assert (worktree / "inside").exists()
    assert not (oven.home / "written").exists() and not (oven.home / "touched").exists()
    assert not (worktree / "node_modules/shout").exists()
    assert (worktree / "refused").exists() == (name == "codex")
    # The instructions and the skills are still there.
    assert "npm run lint" in model.requests[0].text
    assert "node-dependency:" in model.requests[0].text


def test_gemini_works_a_ticket_in_the_sandbox_that_the_oven_gives_it(oven, clients, model):
    settings = oven.home / ".gemini/settings.json"
    before = settings.read_text()
    file_ticket(oven, "gemini")

    seen = run_agent(
        oven,
        model,
        *runs(clients["gemini"], NODE.add_package, NODE.test, NODE.lint, f"rm {settings}"),
        *runs(clients["gemini"], "git commit --all -m Shout", f"baker ticket move {KEY} done"),
    )

    assert NODE.test_passed in seen and CLEAN in seen
    assert settings.read_text() == before
    done = tick_until(oven, lambda t: t["verdict"] == "passed")
    assert done["runs"][0]["tokens"] == model.usage.tokens
    assert '"shout"' in oven.run("git", "show", f"{done['branch']}:package.json")


def test_with_no_sandbox_claude_runs_the_projects_commands_and_no_others(oven, clients, model):
    write(oven.root / "bin/bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1\n")
    (oven.root / "bin/bwrap").chmod(0o755)
    with (oven.project / "baker.toml").open("a") as config:
        config.write('\n[permissions]\nallow = ["node"]\n')
    oven.run("baker", "sync", "-y", "--trust")
    (oven.home / ".baker/machine.toml").unlink()
    oven.run("baker", "oven", "init", "-y")
    commit(oven)
    assert "bubblewrap fails here (no namespaces)" in oven.run("baker", "oven", "check")
    file_ticket(oven, "claude")
    commands = (NODE.add_package, NODE.test, NODE.lint, "git restore package.json", "node greet.js")

    seen = run_agent(oven, model, *runs(clients["claude"], *commands))

    assert NODE.test_passed in seen and CLEAN in seen
    error = tick_until(oven, lambda t: t["runs"][0]["finalised"])["runs"][0]["error_log"]
    (denied,) = (line for line in error.splitlines() if line.startswith("Denied: "))
    assert "node greet.js" in denied


@pytest.mark.parametrize("stack", [UV], ids=["uv"])
def test_check_finds_that_codex_cannot_write_the_users_cache(oven, model):
    model.play()
    assert "codex: `verify` passes in its sandbox" in oven.run("baker", "oven", "check")

    write(oven.home / ".baker/machine.toml", "[agents.codex]\n")
    printed = oven.run("baker", "oven", "check", succeeds=False)

    assert "codex: In its sandbox, verify exited" in printed and "Read-only" in printed
    assert not model.requests
