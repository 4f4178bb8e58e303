from conformance import story
from conformance.model.script import Reply


def test_hook_writes_a_checkpoint(client, workspace):
    client.ask(story.GOAL, Reply("Which plans are free?"))

    checkpoints = workspace.checkpoints()
    assert {checkpoint["agent"] for checkpoint in checkpoints} == {client.name}
    assert checkpoints[-1]["git"]["branch"] == "billing"
    session = checkpoints[-1]["session"]
    assert session["first_request"] == story.GOAL
    # Copilot's payload lacks the reply, and its transcript gets it only after the hooks have run.
    if client.name != "copilot":
        assert session["messages"][-1]["text"] == "Which plans are free?"
    assert session["ending"] == "finished"
    turns = len(client.model.requests)
    assert turns == 1, "a hook made the agent go on"


def test_hooks_do_no_harm_without_baker(client, workspace):
    (workspace.root / "bin/baker").unlink()

    client.ask("Hello.")

    turns = len(client.model.requests)
    assert turns == 1, "a hook made the agent go on"
    assert not workspace.checkpoints()


def test_new_session_picks_up_after_a_cut_off(client, clients):
    story.work_until_the_limit(story.another_agent(client, clients))

    client.ask("Go on.", Reply("Checking.", client.shell("python3 --version")), Reply("Done."))

    # The brief has to last beyond the first request, and must not pile up.
    for request in client.model.requests:
        story.assert_briefed_once(request)
    briefs_in_next_session = client.ask("Something else.").text.count(story.BRIEF_TITLE)
    assert briefs_in_next_session == 0


def test_copilot_needs_none_of_claudes_hooks(clients, workspace):
    """Copilot runs those too, which would hide a fault in its own."""
    story.work_until_the_limit(clients["codex"])
    (workspace.project / ".claude/settings.json").unlink()

    story.assert_briefed_once(clients["copilot"].ask("Go on."))

    checkpoint = workspace.checkpoints()[-1]
    assert (checkpoint["agent"], checkpoint["session"]["ending"]) == ("copilot", "finished")
