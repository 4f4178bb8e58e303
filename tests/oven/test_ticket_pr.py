"""`baker ticket pr`, with real git, a remote in a folder, and stand-ins for gh and glab."""

import shlex
import sys
from pathlib import Path

import pytest
from helpers import Folder, Project, stand_in

GITHUB, GITLAB = "https://github.com/acme/shop", "https://gitlab.com/acme/web/shop"
TOKEN = "ghp_" + "a1B2c3" * 6


class Shop:
    def __init__(self, world, project, home):
        self.world, self.project, self.home = world, project, Folder(home)
        world.machine.change("conductors", world.conductor, checks=True)
        project.write({"baker.toml": f'[oven]\nproject = "{world.key}"\n'})
        project.commit()
        self.remote = Project(home / "remote.git")
        self.remote.git("init", "--bare", "--initial-branch=main")
        project.git("remote", "add", "origin", self.remote.root)
        project.git("push", "origin", "main")
        self.host_at(f"{GITHUB}.git")
        self.home.write({"forge.json": {"requests": [], "signed_in": {}, "refusals": {}}})
        self.env = {"BAKER_URL": world.url, "BAKER_TOKEN": world.contributor.connection["token"]}
        script = Path(__file__).with_name("forge_stand_in.py")
        for name in ("gh", "glab"):
            command = shlex.join(map(str, [sys.executable, script, name, home / "forge.json"]))
            self.env |= stand_in(home / "bin", name, f'exec {command} "$@"')
        stand_in(home / "bin", "ssh", '[ "$3" = work ] && echo hostname github.com')

    def host_at(self, url):
        self.project.git("config", "remote.origin.url", url)
        self.project.git("config", f"url.{self.remote.root}.insteadOf", url)

    def forge(self, **changes):
        self.home.write({"forge.json": self.home.json("forge.json") | changes})
        return self.home.json("forge.json")["requests"]

    def finished(self, title="Add a cart", summary="It adds up.", start="main", **fields):
        key = self.world.file(title, method="quick", **fields)
        self.project.git("branch", self.branch(key), start)
        self.work(key, summary)
        return key

    def work(self, key, summary="Mended.", state="done", verdict="passed"):
        self.commit(key, {f"{key}.txt": summary.replace(TOKEN, "")})
        agent = self.world.start()
        agent.create("comments", ticket=key, kind="summary", body=summary)
        agent.change("tickets", key, state=state)
        if verdict:
            evidence = f"Verification {verdict}.\n\n    $ make test\n    3 tests"
            check = {"moves": self.world.ticket(key)["moves"], "commit": self.tip(key)}
            self.world.machine.act(key, "check", verdict=verdict, evidence=evidence, **check)
        self.world.finalise(agent)

    def commit(self, key, files, message="Work"):
        self.project.git("switch", self.branch(key))
        self.project.write(files)
        self.project.git("add", "--all")
        self.project.git("commit", "-m", message)
        self.project.git("switch", "main")

    def branch(self, key):
        return self.world.ticket(key)["branch"]

    def tip(self, key):
        return self.project.git("rev-parse", self.branch(key)).strip()

    def pushed(self, key):
        return self.remote.git("rev-parse", "-q", "--verify", self.branch(key), check=False).strip()

    def pr(self, *arguments, status=0):
        return self.project.baker("ticket", "pr", *arguments, env=self.env, status=status)


@pytest.fixture
def shop(world, project, home):
    return Shop(world, project, home)


@pytest.mark.parametrize(
    ("url", "site", "program"),
    [
        (f"https://me:{TOKEN}@github.com/acme/shop.git", GITHUB, "gh"),
        ("git@gitlab.com:acme/web/shop.git", GITLAB, "glab"),
    ],
    ids=["github", "gitlab"],
)
def test_a_request_is_opened_once_and_gets_the_rework(shop, world, url, site, program):
    shop.host_at(url)
    key = shop.finished("--web", source=f"{site}/issues/7")
    said = shop.pr(key, "--draft")
    (request,) = shop.forge()
    assert said == f"Opened {request['url']}\n" and request["url"].startswith(site)
    facts = [request[name] for name in ("program", "branch", "base", "title", "draft")]
    assert facts == [program, shop.branch(key), "main", f"{key}: --web", True]
    assert "It adds up." in request["body"] and "3 tests" in request["body"]
    assert request["body"].endswith(f"\nCloses {site}/issues/7\n")

    world.contributor.act(key, "rework", text="Round it.")
    shop.work(key)
    again = shop.project.baker_json("ticket", "pr", key, env=shop.env)
    assert (again["url"], again["new"], len(shop.forge())) == (request["url"], False, 1)
    assert shop.pushed(key) == shop.tip(key) == again["commit"]
    comments = world.admin.find("comments", ticket=key)
    assert sum(request["url"] in comment["body"] for comment in comments) == 1


def test_a_tickets_text_stays_text(shop):
    shop.host_at(GITLAB)
    summary = f"```\n/merge\r/close\nFixes #1, resolves: acme/web#2. Closes {GITLAB}/-/issues/3\n"
    key = shop.finished(
        f"Fix #4 with {TOKEN}", summary + "@all " * 9000, source=f"{GITHUB}/issues/5"
    )
    shop.pr(key)
    (request,) = shop.forge()
    assert request["title"].startswith(f"{key}: Fix (#4) with") and TOKEN not in request["title"]
    assert f"Fixes (#1), resolves: (acme/web#2). Closes ({GITLAB}/-/issues/3)" in request["body"]
    outside_code = [line for line in request["body"].splitlines() if line[:4].strip()]
    assert outside_code == ["## Summary", "## Verification", f"Imported from {GITHUB}/issues/5"]
    assert len(request["body"]) < 20_000


def test_it_says_what_else_the_branch_brings(shop):
    shop.project.commit()
    first = shop.finished()
    second = shop.finished(start=shop.branch(first), blockers=[first])
    third = shop.finished(start=shop.branch(second), blockers=[second])
    shop.commit(third, {"later.txt": "By hand."}, "Fixes #9")
    said = shop.pr(third)
    for remark in (f"work of {second}, {first}", "main that were not pushed", "has changed", "#9"):
        assert remark in said and remark in shop.forge()[0]["body"]

    shop.project.git("push", "origin", f"{shop.branch(first)}:main")
    assert "warning" not in shop.pr(second)
    assert "no commit that origin/main lacks" in shop.pr(first, status=1)


@pytest.mark.parametrize(
    ("state", "verdict", "refusal"),
    [
        ("review", "passed", "in review, not done"),
        ("done", "", "not verified yet"),
        ("done", "failed", "did not pass"),
        ("done", "empty", "no commits"),
    ],
)
def test_unfinished_work_is_not_pushed(shop, world, state, verdict, refusal):
    key = world.file(method="quick")
    shop.project.git("branch", shop.branch(key))
    shop.work(key, state=state, verdict=verdict)
    assert refusal in shop.pr(key, status=1)
    assert not shop.pushed(key) and not shop.forge()
    shop.pr(key, "--draft", status=0 if state == "review" else 1)


def test_merged_work_gets_no_second_request(shop, world):
    key = shop.finished()
    shop.pr(key)
    shop.forge(requests=[shop.forge()[0] | {"state": "merged", "tip": shop.tip(key)}])
    assert f"merged already, by {GITHUB}/pull/1" in shop.pr(key, status=1)
    world.contributor.act(key, "merged", how="hand")
    assert "merged already." in shop.pr(key, status=1)
    assert "no ticket NO-1" in shop.pr("no-1", status=1)


def test_a_push_is_never_forced(shop):
    key = shop.finished()
    ours = shop.tip(key)
    shop.commit(key, {"theirs.txt": "From a colleague."})
    theirs = shop.tip(key)
    shop.project.git("push", "origin", shop.branch(key))
    shop.project.git("branch", "--force", shop.branch(key), ours)
    assert "Opened" in shop.pr(key)
    shop.commit(key, {"ours.txt": "More."})
    assert "never forces" in shop.pr(key, status=1)
    assert shop.pushed(key) == theirs


def test_each_refusal_is_told_and_can_be_mended(shop):
    key = shop.finished()
    shop.forge(refusals={"pr list": f"Bad credentials: {TOKEN}"})
    said = shop.pr(key, status=1)
    assert "Bad credentials" in said and TOKEN not in said and not shop.pushed(key)

    shop.forge(refusals={"pr create": "Drafts are not supported"})
    stand_in(shop.remote / "hooks", "pre-receive", "echo Sign your commits; exit 1")
    assert "Sign your commits" in shop.pr(key, status=1)
    (shop.remote / "hooks/pre-receive").unlink()
    assert "Drafts are not supported" in shop.pr(key, status=1)
    shop.forge(refusals={})
    assert "Opened" in shop.pr(key)


def test_a_secret_anywhere_in_the_history_stops_the_push(shop):
    key = shop.finished()
    shop.commit(key, {"deploy.sh": f"login {TOKEN}\n"})
    shop.commit(key, {"deploy.sh": "login\n"})
    said = shop.pr(key, status=1)
    assert "deploy.sh seems to hold a secret" in said and TOKEN not in said
    assert not shop.pushed(key)
    shop.project.git("push", "origin", shop.branch(key))
    assert "Opened" in shop.pr(key)


def test_the_remote_and_its_program_are_found(shop):
    key = shop.finished()
    shop.host_at("ssh://git@git.example:2222/acme/shop.git")
    assert "neither gh nor glab is signed in to git.example" in shop.pr(key, status=1)
    shop.forge(signed_in={"git.example": "glab"})
    assert "https://git.example/acme/shop/-/merge_requests/1" in shop.pr(key)
    shop.host_at("work:acme/shop")
    assert f"{GITHUB}/pull/2" in shop.pr(shop.finished())

    shop.project.git("remote", "rename", "origin", "ours")
    shop.project.git("remote", "add", "theirs", shop.home / "nowhere")
    assert "Pass --remote: ours, theirs" in shop.pr(key, status=2)
    assert "Did you mean 'ours'?" in shop.pr(key, "--remote", "our", status=2)
    shop.pr(key, "--remote", "ours")
    for name in ("ours", "theirs"):
        shop.project.git("remote", "remove", name)
    assert "has no remote" in shop.pr(key, status=1)
