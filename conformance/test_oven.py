import json
import time

import pytest

from conformance import story
from conformance.model.script import Reply, ToolCall
from conformance.workspace import write


@pytest.fixture
def oven(workspace):
    workspace.run("baker", "oven", "init", "-y")
    workspace.run("git", "add", "--all")
    workspace.run("git", "commit", "--quiet", "--message=Add the oven")
    workspace.run("baker", "ticket", "new", story.GOAL, "--body", story.CONSTRAINT)
    yield workspace
    workspace.run("baker", "oven", "stop", "--agents")
    workspace.run("baker", "serve", "--stop")


def wait_for(workspace, check):
    deadline = time.monotonic() + 90
    while True:
        ticket = json.loads(workspace.run("baker", "ticket", "show", "MYAPP-1", "--json"))
        if ticket["runs"] and check(ticket):
            return ticket
        assert time.monotonic() < deadline, ticket
        time.sleep(1)


def claude_uses(tool, **arguments):
    return Reply("Next.", ToolCall(f"mcp__oven__{tool}", arguments))


def codex_uses(tool, **arguments):
    code = f"text(await tools.mcp__oven__{tool}({json.dumps(arguments)}));"
    return Reply("Next.", ToolCall("exec", code))


def test_codex_finishes_the_ticket_that_claudes_limit_cut_off(oven, clients, model):
    claude, codex = clients["claude"], clients["codex"]
    # Without bubblewrap and socat, Claude runs only what is listed.
    machine = oven.home / ".baker/machine.toml"
    write(machine, machine.read_text().replace("allow = [", f'allow = ["{story.TEST_COMMAND}", '))
    model.play(
        claude_uses("ticket_move", state="working"),
        Reply("It is clear."),
        Reply(
            "The filter.", ToolCall("Write", {"file_path": "invoice.py", "content": story.INVOICE})
        ),
        Reply(
            "Tests.",
            ToolCall("Write", {"file_path": "test_invoice.py", "content": story.INVOICE_TEST}),
        ),
        Reply("Running them.", claude.shell(story.TEST_COMMAND)),
        claude.usage_limit(),
    )
    model.play_for_next_client(
        Reply("Adding a note.", codex.write_file("NOTE.md", "Free by default.\n")),
        codex_uses("commit", message="Skip free tenants"),
        codex_uses("ticket_move", state="done"),
    )

    oven.run("baker", "oven", "start")
    ticket = wait_for(oven, lambda t: t["state"] == "done" and t["runs"][-1]["finalised"])

    runs = [(run["agent"], run["state"], run["hit_limit"]) for run in ticket["runs"]]
    assert runs == [
        ("claude", "done", False),
        ("claude", "cancelled", True),
        ("codex", "done", False),
    ]
    assert len({run["worktree"] for run in ticket["runs"]}) == 1
    assert all(run["tokens"] and run["model"] for run in ticket["runs"])
    first = model.requests[0]
    assert first.text.count(story.BRIEF_TITLE) == 1
    assert not story.missing_from(first, story.GOAL, story.CONSTRAINT, "invoice.py", *story.FAILURE)
    files = oven.run("git", "show", "--name-only", ticket["branch"]).split()
    assert {"invoice.py", "test_invoice.py", "NOTE.md"} <= set(files)


def test_a_tool_that_claude_was_denied_shows_in_the_runs_error(oven, clients, model):
    write(oven.home / ".baker/machine.toml", "[agents.claude]\n")
    model.play(Reply("Installing.", clients["claude"].shell("python3 setup.py install")))
    oven.run("baker", "oven", "once")

    def is_finalised(ticket):
        oven.run("baker", "oven", "once")
        return ticket["runs"][0]["finalised"]

    error = wait_for(oven, is_finalised)["runs"][0]["error_log"]
    assert "Denied: Bash" in error and "setup.py install" in error


@pytest.mark.parametrize("name", ["gemini", "opencode", "copilot"])
def test_an_agent_with_no_sandbox_moves_its_ticket_and_its_limit_is_seen(
    name, oven, clients, model
):
    client = clients[name]
    write(oven.home / ".baker/machine.toml", f"[agents.{name}]\nunsandboxed = true\n")
    model.play(
        Reply("Moving it.", client.shell("baker ticket move MYAPP-1 working")),
        Reply("It is clear."),
        Reply("Looking.", client.shell("ls")),
        client.usage_limit(),
    )

    oven.run("baker", "oven", "start")
    ticket = wait_for(oven, lambda t: len(t["runs"]) > 1 and t["runs"][1]["finalised"])

    assert [(r["state"], r["hit_limit"]) for r in ticket["runs"]] == [
        ("done", False),
        ("cancelled", True),
    ]
    assert story.GOAL in model.requests[0].text
