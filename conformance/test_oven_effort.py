import json
import time

import pytest

from conformance.model.script import Reply, Silence, Usage
from conformance.sharing import share
from conformance.workspace import write

NAMES = ["claude", "codex", "gemini", "opencode", "copilot"]
BUILDER = "You are the builder of this team."
FIGURES = ("tokens", "input_tokens", "cached_tokens", "output_tokens")


@pytest.fixture
def oven(workspace):
    yield workspace
    workspace.run("baker", "oven", "stop", "--agents")
    workspace.run("baker", "serve", "--stop")


def file_ticket(oven, name):
    share(oven, {".agents/subagents/builder.md": f"---\ndescription: Builds\n---\n{BUILDER}\n"})
    oven.run("baker", "oven", "init", "-y")
    rights = "" if name in ("claude", "codex") else "unsandboxed = true\n"
    write(oven.home / ".baker/machine.toml", f'allow = ["expr"]\n[agents.{name}]\n{rights}')
    oven.run("git", "add", "--all")
    oven.run("git", "commit", "--quiet", "--message=Add the oven")
    oven.run("baker", "ticket", "new", "Count the tokens")


def wait_until(check):
    deadline = time.monotonic() + 90
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


def last_run(oven):
    """Ends the run if it is live, and holds the ticket so that no other follows."""
    oven.run("baker", "ticket", "freeze", "MYAPP-1")

    def finalised():
        oven.run("baker", "oven", "once")
        run = json.loads(oven.run("baker", "ticket", "show", "MYAPP-1", "--json"))["runs"][-1]
        return run["finalised"] and run

    return wait_until(finalised)


def run_to_its_end(oven):
    oven.run("baker", "oven", "once")
    wait_until(lambda: list(oven.home.glob(".baker/state/oven/checkouts/*/jobs/*/outcome.json")))
    return last_run(oven)


def assert_counts(run, usage):
    assert [run[name] for name in FIGURES] == [getattr(usage, name) for name in FIGURES]


@pytest.mark.parametrize("name", NAMES)
def test_a_run_counts_what_the_model_reported_and_the_next_run_only_its_own(
    name, oven, clients, model
):
    client = clients[name]
    file_ticket(oven, name)
    steps = [Reply(f"Step {n}.", client.shell(f"expr {n} + 100")) for n in range(25)]
    # Gemini offers a project's subagents only in the folder where they were approved.
    calls = client.delegate("generalist" if name == "gemini" else "builder")
    part = Reply("My part.", client.shell("echo from-the-subagent"), usage=Usage(51, 7, 12))
    if name == "gemini":
        model.play(*steps, Reply("Delegating.", *calls), part)
    else:
        model.play(*steps, *(Reply("Delegating.", call) for call in calls))
        model.play_for_subagent(BUILDER, part)

    run = run_to_its_end(oven)

    assert_counts(run, model.usage)
    assert run["turns"] == len(model.requests) + len(model.subagent_requests)
    assert run["tool_calls"] == len(steps) + len(calls) + 1
    assert bool(run["cost"]) == (name == "claude")
    log = oven.run("baker", "ticket", "log", "MYAPP-1").partition("--- error")[0]
    told = [f"Agent: Step {n}.\n$ expr {n} + 100\n    {n + 100}" for n in (0, 24)]
    assert 0 < log.find(told[0]) < log.find(told[1]) < log.find("| $ echo from-the-subagent")

    model.play(Reply("Once more."))
    oven.run("baker", "ticket", "unfreeze", "MYAPP-1")
    assert_counts(run_to_its_end(oven), model.usage)
    assert model.usage.tokens


@pytest.mark.parametrize("name", NAMES)
def test_a_run_that_is_ended_in_mid_turn_is_counted_and_was_readable(name, oven, clients, model):
    file_ticket(oven, name)
    model.play(*[Reply("Looking.", clients[name].shell("expr 4000 + 242"))] * 3, Silence())
    oven.run("baker", "oven", "once")
    wait_until(lambda: len(model.requests) > 3)

    live = oven.run("baker", "ticket", "log", "MYAPP-1")
    run = last_run(oven)

    assert "Looking." in live and "expr 4000 + 242" in live and '{"type"' not in live
    assert_counts(run, model.usage)
    assert run["tool_calls"] == 3 and bool(run["cost"]) == (name == "claude")


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_a_compaction_is_counted(name, oven, clients, model):
    file_ticket(oven, name)
    look = clients[name].shell("ls")
    full = Usage(30_000, 960_000 if name == "claude" else 240_000, 400)
    summary = Reply("<summary>So far.</summary>")
    model.play(*[Reply("Looking.", look)] * 3, Reply("More.", look, usage=full), summary)

    run = run_to_its_end(oven)

    assert "was compacted" in oven.run("baker", "ticket", "log", "MYAPP-1")
    assert_counts(run, model.usage)
