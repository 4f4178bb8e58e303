"""The less tidy ways in which a session ends."""

from dataclasses import replace

from conformance import story
from conformance.model.script import Reply, Silence
from conformance.terminal import Terminal


def brief_at_next_start(client, clients):
    request = story.another_agent(client, clients).ask("Go on.")
    assert not story.missing_from(request, story.BRIEF_TITLE)
    return request


def test_instruction_survives_a_limit_on_its_first_request(client, clients):
    client.ask(story.GOAL)
    client.follow_up(story.LAST_INSTRUCTION, client.usage_limit())

    request = brief_at_next_start(client, clients)

    assert not story.missing_from(request, story.GOAL, story.LAST_INSTRUCTION)


def test_client_killed_in_mid_turn(client, clients, workspace, model):
    model.play(Reply("Adding it.", client.write_file("invoice.py", story.INVOICE)), Silence())
    with Terminal(workspace, client.name, *client.headless, story.GOAL) as terminal:
        terminal.wait_until(lambda: len(model.requests) == 2)
        assert terminal.is_open()

    request = brief_at_next_start(client, clients)

    assert not story.missing_from(request, story.GOAL, "invoice.py", "stopped in mid-turn")


def test_opencode_waiting_out_a_long_limit(clients, workspace, model):
    opencode = clients["opencode"]
    model.play(replace(opencode.usage_limit(), headers={"retry-after": "3600"}))
    with Terminal(workspace, opencode.name, *opencode.headless, story.GOAL) as terminal:
        terminal.wait_until(workspace.checkpoints)

    request = brief_at_next_start(opencode, clients)

    assert not story.missing_from(request, story.GOAL, "hit a usage limit", "The limit resets")


def test_codex_whose_hooks_were_never_approved(clients, workspace):
    codex = clients["codex"]
    codex.headless, codex.headless_follow_up = ("exec",), ("exec", "resume", "--last")
    story.work_until_the_limit(codex)
    assert not workspace.checkpoints()

    story.assert_briefed_once(brief_at_next_start(codex, clients))
