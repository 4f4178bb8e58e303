import secrets

import pytest

from conformance import story
from conformance.model.script import Reply
from conformance.terminal import Terminal
from conformance.workspace import write


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("claude", "codex"),
        ("codex", "claude"),
        ("gemini", "opencode"),
        ("opencode", "copilot"),
        ("copilot", "gemini"),
    ],
)
def test_resume_carries_the_task_to_another_agent(first, second, clients, workspace):
    story.work_until_the_limit(clients[first])
    checkpoint = workspace.checkpoints()[-1]

    story.assert_briefed_once(clients[second].resume())

    briefs_in_next_session = clients[second].ask("Something else.").text.count(story.BRIEF_TITLE)
    assert briefs_in_next_session == 0
    # Headless, Gemini records nothing about the error.
    ending = "interrupted" if first == "gemini" else "limit"
    assert (checkpoint["agent"], checkpoint["session"]["ending"]) == (first, ending)


def test_resume_opens_an_interactive_session(client, clients, workspace, model):
    story.work_until_the_limit(story.another_agent(client, clients))
    model.play()

    with Terminal(workspace, "baker", "resume", client.name, "--", *client.interactive) as terminal:
        client.answer_dialogs(terminal)
        terminal.wait_until(lambda: model.requests)
        story.assert_briefed_once(model.requests[0])
        terminal.wait_until(lambda: workspace.checkpoints()[-1]["agent"] == client.name)
        assert terminal.is_open()


def test_resume_carries_the_task_to_a_second_claude_account(clients, workspace):
    claude, personal, work = clients["claude"], workspace.home / ".claude", workspace.home / ".work"
    write(workspace.home / ".baker/config.toml", '[transcripts]\nclaude = ["~/.work"]\n')
    work_key = f"made-up-{secrets.token_hex(12)}"
    write(work / "settings.json", {"env": {"CLAUDE_CODE_OAUTH_TOKEN": work_key}})
    story.work_until_the_limit(claude)

    request = claude.resume(options=["--account", work])

    story.assert_briefed_once(request)
    assert work_key in request.headers
    assert workspace.api_key not in request.headers
    for account in (personal, work):
        assert len(list(account.glob("projects/*/*.jsonl"))) == 1
    assert workspace.checkpoints()[-1]["account"].endswith(work.name)


def test_task_survives_three_handoffs(clients):
    claude, codex, gemini = clients["claude"], clients["codex"], clients["gemini"]
    story.work_until_the_limit(claude)
    for client in (codex, gemini):
        client.resume(Reply("Checking.", client.shell(story.TEST_COMMAND)), client.usage_limit())

    request = clients["opencode"].resume()

    story.assert_briefed_once(request)
    assert not story.missing_from(request, "taking over from Gemini CLI")


@pytest.mark.parametrize("start", ["resume", "pick-up"])
def test_gemini_does_not_inline_a_file_that_the_brief_mentions(start, clients, workspace):
    claude, gemini, content = clients["claude"], clients["gemini"], "Enterprise pays yearly."
    write(workspace.project / "prices.txt", content)
    claude.ask("Update @prices.txt and tell billing@example.com.", claude.usage_limit())

    request = gemini.resume() if start == "resume" else gemini.ask("Go on.")

    assert story.missing_from(request, content), "the file was inlined"
    brief = request.text.partition(story.BRIEF_TITLE)[2].replace("\\@", "@")
    assert "Update @prices.txt and tell billing@example.com." in brief
