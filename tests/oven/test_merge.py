"""From finished tickets to the base branch."""

import subprocess

import pytest
from bakery import eventually
from helpers import BAKER
from night import adds

pytestmark = pytest.mark.slow


def diff_of(night, key):
    return night.project.baker_json("ticket", "diff", key)


def test_a_diff_shows_only_the_tickets_own_change_here_and_on_the_server(night):
    token = "ghp_" + "a1B2" * 9
    first, second = night.file(adds("a.txt")), night.file(adds("b.txt"))
    last = night.file(f"seq 100000 > z.txt; {adds('c.txt', token)}", blockers=[first, second])
    night.work(first, second, last)
    night.commit_on_base({"later.txt": "new\n"})

    local = diff_of(night, last)
    stored = night.api.call("GET", f"tickets/{last}/change")["meta"]

    for change in (local, stored):
        assert [commit["subject"] for commit in change["commits"]] == [f"Work on {last}"]
        assert "2 files changed" in change["diffstat"] and "c.txt" in change["diff"]
    assert token in local["diff"] and "+100000" in local["diff"]
    assert token not in stored["diff"] and stored["is_cut"] and len(stored["diff"]) <= 200_000
    night.merge("--all")
    assert "only the start" in night.project.baker("ticket", "diff", last)


def test_rework_reaches_the_next_agent_until_the_ticket_is_merged(night):
    key = night.file(adds("a.txt"), adds("a.txt", "better"))
    night.work(key)
    baker = night.project.baker

    baker("ticket", "comment", key, "--kind", "review", "Name it well.")
    assert "rework" in baker("ticket", "move", key, "working", status=1)
    assert "is in working" in baker("ticket", "rework", key, "Use euros.")
    night.work(key)

    assert "Use euros." in night.prompt(key, 2) and "Name it well." in night.prompt(key, 2)
    night.merge(key)
    assert night.project.read("a.txt") == "better\n"
    assert "merged already" in baker("ticket", "rework", key, "More.", status=1)


def test_without_a_yes_the_plan_is_shown_and_nothing_moves(night):
    first = night.file(adds("a.txt"), title="First")
    second = night.file(adds("b.txt"), title="Second", blockers=[first])
    night.work(first, second)
    before = night.project.git("rev-parse", "main")

    shown = night.oven("merge", second, status=1)

    assert shown.index("First") < shown.index("Second") and "Add -y" in shown
    night.oven("merge", "--all", "--dry-run")
    assert night.project.git("rev-parse", "main") == before
    assert "or else --all" in night.oven("merge", status=2)
    assert "no ticket APP-9" in night.oven("merge", "APP-9", status=1)


def test_a_conflict_and_a_failure_go_back_with_the_merge_begun_and_the_rest_go_on(night):
    night.project.write({"shared.txt": "old\n"})
    night.set('verify = "! { test -e x.txt && test -e y.txt; }"')
    left = night.file("touch x.txt; " + adds("shared.txt", "left"))
    right = night.file(adds("shared.txt", "right"), adds("shared.txt", "both"))
    clash = night.file(adds("y.txt"), "git mv y.txt z.txt; commit; move done")
    waiting = night.file(adds("w.txt"), blockers=[right])
    free = night.file(adds("f.txt"))
    night.work(left, right, clash, waiting, free)
    assert f"It conflicts with {left} in shared.txt." in night.oven("report")

    results = night.project.baker_json("oven", "merge", "--all", "-y", status=1)["tickets"]

    assert [each["result"] for each in results] == [
        *("merged", "sent back", "sent back", "not merged", "merged")
    ]
    for key in (right, clash):
        night.project.git("-C", night.bakery.worktree(key), "rev-parse", "--verify", "MERGE_HEAD")
    assert f"It waits for {right}, which is in working." in night.oven("report")
    night.work(right, clash)
    night.merge("--all")
    assert night.project.read("shared.txt") == "both\n"
    assert all(night.project.has(f"{name}.txt") for name in "xzwf")
    assert not night.branches() and not night.project.git("status", "--short")


@pytest.mark.parametrize("name", ["tracked.txt", "new.txt", "ignored.txt"])
def test_where_git_refuses_nothing_moves(night, name):
    night.commit_on_base({"tracked.txt": "old\n", ".gitignore": "ignored.txt\nmemory/hot.md\n"})
    key = night.file(f"echo theirs > {name}; git add -f {name}; commit; move done")
    night.work(key)
    night.project.git("config", "merge.autoStash", "true")
    night.project.write({name: "my edit\n"})
    before = night.project.git("rev-parse", "main")

    shown = night.merge(key, status=1)

    assert "would be overwritten" in shown and name in shown
    assert night.project.git("rev-parse", "main") == before
    assert night.project.read(name) == "my edit\n" and night.ticket(key)["state"] == "done"


def test_a_base_that_is_not_checked_out_moves_alone(night):
    key = night.file(adds("a.txt"))
    night.work(key)
    night.project.git("switch", "--create", "mine")

    night.merge(key)

    assert night.project.git("show", "main:a.txt") == "new\n" and not night.project.has("a.txt")


def test_squashing_a_chain_makes_one_commit_for_each(night):
    first = night.file("touch a.txt; commit; summary 'Adds a.'; " + adds("a.txt", "one"), title="A")
    second = night.file(adds("a.txt", "two"), title="B", blockers=[first])
    night.work(first, second)
    before = night.project.git("rev-parse", "main").strip()

    night.merge("--all", "--squash")

    log = night.project.git("log", "--format=%s|%b", f"{before}..").split()
    assert " ".join(log) == f"B ({second})| A ({first})|Adds a."
    assert night.project.read("a.txt") == "two\n"


BY_HAND = {
    "merge": ["merge --no-edit {}"],
    "merge and delete": ["merge --no-edit {}", "branch -d {}"],
    "squash": ["merge --squash {}", "commit -m Taken"],
    "squash and delete": ["merge --squash {}", "commit -m Taken", "branch -D {}"],
    "rebase": ["rebase main {}", "switch main", "merge --ff-only {}"],
    "cherry-pick": ["cherry-pick main..{}"],
}


@pytest.mark.parametrize("way", BY_HAND)
def test_work_merged_by_hand_is_noticed_and_what_was_dropped_since_stays_dropped(night, way):
    project = night.project
    blocker = night.file("echo kept > kept.txt; commit; " + adds("dropped.txt"))
    earlier = night.file(adds("earlier.txt"), blockers=[blocker])
    night.work(blocker, earlier)
    night.commit_on_base({"other.txt": "new\n"})
    for command in BY_HAND[way]:
        project.git(*command.format(night.ticket(blocker)["branch"]).split())
    project.git("rm", "dropped.txt")
    project.commit()

    later = night.file("ls > ~/seen; " + adds("later.txt"), blockers=[blocker])
    night.work(later)

    assert night.ticket(blocker)["merged_how"] == "hand"
    assert night.ticket(blocker)["branch"] not in night.branches()
    assert project.git("show", f"refs/baker/merged/{blocker}:dropped.txt") == "new\n"
    assert "kept.txt" in night.home.read("seen") and "dropped.txt" not in night.home.read("seen")
    night.act(earlier, "working", "", adds("again.txt"))
    project.baker("ticket", "rework", earlier, "Once more.")
    night.work(earlier)
    assert diff_of(night, earlier)["diffstat"].count("|") == 2
    night.merge("--all")
    assert (
        project.has("earlier.txt") and project.has("later.txt") and not project.has("dropped.txt")
    )


def test_a_dependant_that_is_merged_later_brings_nothing_back(night):
    blocker = night.file(adds("dropped.txt"))
    dependant = night.file(adds("b.txt"), blockers=[blocker])
    night.work(blocker, dependant)
    night.merge(blocker, "--squash")
    night.project.git("rm", "dropped.txt")
    night.project.commit()

    night.merge(dependant)

    assert night.project.has("b.txt") and not night.project.has("dropped.txt")


def test_a_deleted_branch_is_not_merged_and_can_be_marked(night):
    key = night.file(adds("a.txt"))
    night.work(key)
    night.project.git("branch", "-D", night.ticket(key)["branch"])

    assert "--mark" in night.merge(key, status=1)
    night.merge(key, "--mark")

    assert night.ticket(key)["merged"] and not night.project.has("a.txt")
    assert night.project.git("show", f"refs/baker/merged/{key}:a.txt") == "new\n"


def test_work_of_a_cancelled_blocker_is_merged_only_on_request(night):
    blocker = night.file(adds("a.txt"))
    dependant = night.file(adds("b.txt"), blockers=[blocker])
    night.work(blocker, dependant)
    night.project.baker("ticket", "rework", blocker, "No.")
    night.project.baker("ticket", "move", blocker, "cancelled")

    assert "which is cancelled" in night.merge("--all") and not night.project.has("a.txt")
    night.merge(dependant)
    assert night.project.has("b.txt")


@pytest.mark.needs("ssh-keygen")
def test_every_commit_is_signed_and_only_the_merge_runs_gits_hooks(night):
    project, signing_key = night.project, night.home / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", signing_key], check=True)
    start = project.git("rev-parse", "main").strip()
    for setting in (
        ("gpg.format", "ssh"),
        ("user.signingKey", signing_key),
        ("commit.gpgSign", "on"),
    ):
        project.git("config", *setting)
    first, second = night.file(adds("a.txt")), night.file(adds("b.txt"))
    last = night.file(adds("c.txt"), blockers=[first, second])
    for name, line in (
        ("post-checkout", "exit 7"),
        ("commit-msg", 'test -e ~/ok && echo Seen >> "$1"'),
    ):
        project.write({f".git/hooks/{name}": f"#!/bin/sh\n{line}\n"})
        (project / f".git/hooks/{name}").chmod(0o755)
    night.work(first, second, last)
    assert "post-checkout exited with 7" in night.oven("report")

    assert "--no-hooks" in night.merge(first, status=1)
    night.merge(first, "--no-hooks")
    night.home.write({"ok": ""})
    night.merge("--all")

    assert "Seen" in project.git("log", "-1", "--format=%B")
    commits = project.git("rev-list", f"{start}..").split()
    assert len(commits) == 7
    assert all("SSH SIGNATURE" in project.git("cat-file", "commit", each) for each in commits)


# Each kills `baker oven merge` once: during `verify`, and just after the base has moved.
@pytest.mark.parametrize("moment", ["verify", "post-merge"])
@pytest.mark.parametrize("flags", [[], ["--squash"]])
def test_a_merge_that_is_killed_loses_nothing(night, moment, flags):
    kill = "if test -e ~/pid; then kill -9 $(cat ~/pid); rm ~/pid; fi"
    night.set(f'verify = "{kill if moment == "verify" else "true"}"')
    first = night.file(adds("a.txt"))
    second = night.file(adds("b.txt"), blockers=[first])
    night.work(first, second)
    night.project.write({".git/hooks/post-merge": f"#!/bin/sh\n{kill}\n"})
    (night.project / ".git/hooks/post-merge").chmod(0o755)

    command = [
        "sh",
        "-c",
        'echo $$ > ~/pid; exec "$@"',
        "-",
        *BAKER,
        "oven",
        "merge",
        "--all",
        "-y",
    ]
    assert subprocess.run([*command, *flags], cwd=night.project.root).returncode == -9
    eventually(lambda: not night.home.has("pid"))
    night.merge("--all", *flags)

    assert night.project.has("a.txt") and night.project.has("b.txt")
    assert night.project.git("log", "--first-parent", "--format=%s").count("APP-") == 2
    assert not night.branches() and len(night.project.git("worktree", "list").splitlines()) == 1


def test_the_conductor_merges_on_request_or_says_why_not(night):
    first, second = night.file(adds("a.txt")), night.file(adds("b.txt"))
    night.work(first, second)
    night.project.write({"b.txt": "my own\n"})
    for key in (first, second):
        night.api.act(key, "merge")

    night.start()

    assert "would be overwritten" in eventually(lambda: night.ticket(second)["merge_note"])
    assert night.ticket(first)["merged"] and night.project.has("a.txt")
    assert not night.ticket(second)["merge_asked"] and not night.ticket(second)["merged"]


def test_a_dependant_that_fails_once_merged_is_mended_and_merged(night):
    night.set('verify = "test -e service && ! { test -e b.txt && test -e new.txt; }"')
    night.set('hooks.before_run = "touch service"', 'hooks.after_run = "rm service"')
    night.project.write({".git/info/exclude": "service\n"})
    blocker = night.file(adds("a.txt"))
    key = night.file(adds("b.txt"), "git mv b.txt c.txt; commit; move done", blockers=[blocker])
    night.work(blocker, key)
    night.commit_on_base({"new.txt": ""})

    assert f"{key} is sent back" in night.merge("--all", status=1)
    night.work(key)
    night.merge("--all")

    assert night.project.has("a.txt") and night.project.has("c.txt")


def test_work_of_a_former_blocker_neither_rides_along_nor_is_marked_away(night):
    blocker = night.file(adds("a.txt"))
    key = night.file(adds("b.txt"), blockers=[blocker])
    night.work(blocker, key)
    night.api.change("tickets", key, blockers=[])

    assert f"holds unmerged work of {blocker}" in night.merge(key, "--mark", status=1)
    night.project.baker("ticket", "rework", blocker, "No.")
    assert f"It waits for {blocker}" in night.merge("--all") and not night.project.has("a.txt")


def test_a_branch_that_the_base_no_longer_shares_history_with_stops_no_other(night):
    key = night.file(adds("a.txt"))
    night.work(key)
    night.project.git("checkout", "--orphan", "rewritten")
    night.project.git("commit", "--message=Start again")
    night.project.git("branch", "-M", "main")
    assert "unrelated histories" in night.report()["not_ready"][0]["obstacle"]


def test_a_base_that_fails_by_itself_sends_only_one_ticket_back(night):
    night.set('verify = "! test -e broken"')
    first, second = night.file(adds("a.txt")), night.file(adds("b.txt"))
    night.work(first, second)
    night.commit_on_base({"broken": ""})

    assert night.merge("--all", status=1).count("main fails by itself too") == 2

    assert [night.ticket(key)["state"] for key in (first, second)] == ["working", "done"]
    assert f"No conductor is at work on {first}." in night.oven("report")


def test_a_colleague_reads_the_report_and_merges_a_pushed_branch(night):
    key = night.file(adds("a.txt"))
    night.work(key)
    colleague = night.project.clone()
    colleague.git("update-ref", "-d", f"refs/remotes/origin/{night.ticket(key)['branch']}")
    machine = night.home / ".baker/machine.toml"
    away = machine.rename(machine.with_suffix(".away"))

    assert "a.txt | 1 +" in colleague.baker("oven", "report")
    assert "+new" in colleague.baker("ticket", "diff", key)
    away.rename(machine)
    colleague.baker("oven", "merge", key, "-y")

    assert colleague.has("a.txt") and night.ticket(key)["merged"]
