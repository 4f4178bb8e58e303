"""Finished means verified and committed."""

import pytest
from bakery import eventually
from night import WAIT, adds

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("way", ["done", "review"])
def test_a_failure_goes_back_with_its_evidence_while_the_dependant_waits(night, way):
    night.set('verify = "! grep -H broken *.txt"')
    key = night.file(adds("a.txt", "broken", way), adds("a.txt", "mended", way))
    dependant = night.file("cp a.txt b.txt; commit; move done", blockers=[key])

    night.work(key, dependant)

    failure, success = night.verifications(key)
    assert failure.startswith("Verification failed with status 1.")
    assert "a.txt:broken" in night.prompt(key, 2) and "sent back" in night.prompt(key, 2)
    assert night.ticket(key)["checked_commit"][:12] in success
    assert night.bakery.on_branch(dependant, "b.txt") == "mended\n"
    assert night.bakery.run_states(dependant) == ["done"]


def test_work_that_keeps_failing_stops_at_its_cap_and_is_not_finished(night):
    night.set('verify = "false"', "max_runs = 2")
    key = night.file(adds("a.txt"), adds("b.txt"), adds("c.txt"))
    night.start()

    assert "the cap is 2" in night.frozen(key)
    report = night.report()
    assert not report["finished"] and night.ticket(key)["state"] == "working"
    assert report["questions"][0]["verification"].startswith("Verification failed")


def test_uncommitted_work_is_not_verified_but_leftovers_do_not_count(night):
    night.project.write({"tracked.txt": "old\n"})
    night.set(
        'copy = ["local.cfg"]',
        'verify = "test -e a.txt && date +%N > coverage.out"',
        'hooks.after_create = "echo installed >> tracked.txt; mkdir deps; touch deps/one"',
        'hooks.before_run = "date +%N > before.log"',
        'hooks.after_run = "date +%N > after.log"',
    )
    night.project.write({"local.cfg": "private\n"})
    key = night.file("touch a.txt; move review", "git add a.txt; git commit -qm A; move review")

    night.work(key)

    forgotten, passed = night.verifications(key)
    assert "uncommitted" in forgotten and forgotten.split()[-1] == "a.txt"
    assert len(forgotten.splitlines()) == 3 and passed.startswith("Verification passed")
    assert night.bakery.on_branch(key, "tracked.txt") == "old\n"
    assert not night.bakery.worktree(key)


def test_what_a_reviewer_commits_is_verified_too(night):
    night.set('verify = "! test -e bad.txt"')
    key = night.file(adds("a.txt", then="review"), "git rm -q bad.txt; commit; move done")
    night.act(key, "review", adds("bad.txt"))

    night.work(key)

    assert [text.split()[1] for text in night.verifications(key)] == [
        "passed.",
        "failed",
        "passed.",
    ]


def test_a_ticket_with_no_commits_finishes_marked_so(night):
    night.set('verify = "true"')
    key = night.file("move done")
    night.work(key)

    assert night.ticket(key)["verdict"] == "empty"
    assert "no commits" in night.oven("report")
    assert "no commits" in night.project.baker("ticket", "diff", key)
    assert "nothing to merge" in night.merge("--all") and not night.branches()


def test_a_ticket_that_a_person_moves_is_checked_too(night):
    night.set('verify = "! test -e bad.txt"')
    key = night.file("touch bad.txt; commit; baker ticket freeze $BAKER_TICKET Help")
    night.start()
    night.frozen(key)

    night.project.baker("ticket", "move", key, "done")

    eventually(lambda: night.ticket(key)["verdict"] == "failed")
    assert night.ticket(key)["state"] == "working"


def test_a_cancelled_ticket_is_not_verified_and_its_killed_run_is_no_success(night):
    night.set('verify = "touch ~/verified"')
    key = night.file("touch a.txt; commit; touch ~/busy; sleep 300")
    night.start()
    eventually(lambda: night.home.has("busy"))

    night.project.baker("ticket", "move", key, "cancelled")

    eventually(lambda: night.bakery.runs(key)[0]["finalised"])
    assert night.bakery.run_states(key) == ["cancelled"]
    assert not night.home.has("verified") and not night.verifications(key)


def test_a_verify_that_runs_out_of_time_fails(night):
    night.set('verify = "test -e quick || sleep 60"', "hook_seconds = 3")
    key = night.file(adds("a.txt"), adds("quick"))
    night.work(key)
    assert night.verifications(key)[0].startswith("Verification ran out of time.")


def test_the_base_comes_in_before_review_and_an_agent_resolves_a_conflict(night):
    night.commit_on_base({"shared.txt": "old\n"})
    key = night.file(
        f"echo ours > shared.txt; commit; {WAIT}; move review",
        "commit; move review",
        "echo both > shared.txt; commit; move review",
    )
    night.act(key, "review", "cp other.txt ~/seen; move done")
    night.start()
    eventually(lambda: night.home.has("busy"))
    night.commit_on_base({"shared.txt": "theirs\n", "other.txt": "from the base\n"})
    night.home.write({"go": ""})

    night.bakery.finish(key)

    conflict, markers = night.verifications(key)
    assert "conflicts with main" in conflict and "conflict markers" in markers
    assert "Resolve the conflicts in shared.txt" in night.prompt(key, 2)
    assert night.home.read("seen") == "from the base\n"
    assert night.bakery.on_branch(key, "shared.txt") == "both\n"


@pytest.mark.parametrize("is_only_behind", [True, False])
def test_work_starts_from_the_upstream_when_the_base_is_only_behind(night, is_only_behind):
    project = night.project
    upstream = project.clone()
    project.git("remote", "add", "origin", upstream.root)
    project.git("fetch", "origin")
    project.git("branch", "--set-upstream-to=origin/main")
    upstream.write({"pushed.txt": "new\n"})
    upstream.commit()
    if not is_only_behind:
        night.commit_on_base({"local.txt": "mine\n"})
    before = project.git("rev-parse", "main")
    key = night.file("ls > ~/seen; " + adds("a.txt"))

    night.work(key)

    seen = set(night.home.read("seen").split()) & {"pushed.txt", "local.txt"}
    assert seen == {"pushed.txt" if is_only_behind else "local.txt"}
    assert project.git("rev-parse", "main") == before
    assert night.report()["ready"][0]["diffstat"].count("|") == 1
    assert ("have diverged" in night.oven("report")) != is_only_behind


def test_a_remote_that_cannot_be_reached_stops_nothing(night, tmp_path):
    night.project.git("remote", "add", "origin", tmp_path / "gone")
    night.project.git("config", "branch.main.remote", "origin")
    night.project.git("config", "branch.main.merge", "refs/heads/main")
    key = night.file(adds("a.txt"))
    night.work(key)
    assert "could not be fetched" in night.bakery.runs(key)[0]["error_log"]


def test_what_verify_rewrites_does_not_make_the_next_verify_pass(night):
    night.set('verify = "grep -q tidy a.txt || { echo tidy > a.txt; false; }"')
    key = night.file(adds("a.txt", "messy"), "git diff --quiet; move done", adds("a.txt", "tidy"))
    night.work(key)
    assert [text.split()[1] for text in night.verifications(key)] == ["failed", "failed", "passed."]
