"""Push a ticket's branch, and open a pull or merge request for it."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from baker.api import BakerError, UsageError, print_json, say, suggest, warning
from baker.api.git import run_git
from baker.api.secrets import redact
from baker.api.settings import current_project
from baker_oven import states
from baker_oven.cli.forge import forge_of, host_and_path
from baker_oven.cli.request_text import CLOSING, body_of, title_of
from baker_oven.client.api import Api, RefusedError, Resource
from baker_oven.client.thread import last_words
from baker_oven.conductor.settings import read_settings


@dataclass(frozen=True)
class _Branch:
    """A ticket's branch, here and on a remote."""

    root: Path
    remote: str
    name: str
    tip: str
    # The remote's commit of it, if any, and of the base branch.
    pushed: str
    base: str

    def commits(self) -> list[str]:
        return _git(self.root, "rev-list", self.tip, f"^{self.base}").split()


def open_request(arguments: Namespace) -> None:
    """Everything that can be known to fail is checked before the push."""
    root, api = current_project(), Api.connect()
    base = read_settings(root).base
    ticket = _ready_ticket(api, arguments.key, is_draft=arguments.draft)
    remote = _choose_remote(root, base, arguments.remote)
    forge = forge_of(root, _url_of(root, remote))
    branch = _fetch(root, remote, ticket["branch"], base)
    if not branch.commits():
        raise BakerError(f"{branch.name} has no commit that {remote}/{base} lacks")
    requests = forge.requests_from(branch.name)
    if merged := [r.url for r in requests if (r.state, r.commit) == ("merged", branch.tip)]:
        raise BakerError(f"{ticket['key']} is merged already, by {merged[0]}", f"Pull {base}.")
    remarks = _remarks(api, ticket, branch, base)
    if branch.tip != branch.pushed:
        _refuse_secrets(branch)
        _push(branch)
    url = next((request.url for request in requests if request.state == "open"), "")
    if is_new := not url:
        body = body_of(ticket, last_words(api, ticket["key"]), remarks, forge.host)
        url = forge.create(branch.name, base, title_of(ticket), body, is_draft=arguments.draft)
    warnings = [*remarks, *_note_on_ticket(api, ticket["key"], f"{forge.noun.capitalize()}: {url}")]
    if arguments.json:
        place = {"remote": remote, "branch": branch.name, "base": base, "commit": branch.tip}
        print_json({"key": ticket["key"], "url": url, "new": is_new, **place, "warnings": warnings})
        return
    for message in warnings:
        warning(message)
    say(f"Opened {url}" if is_new else f"The branch is pushed. Its {forge.noun} is {url}")


def _ready_ticket(api: Api, key: str, *, is_draft: bool) -> Resource:
    try:
        ticket = api.get("tickets", key)
    except RefusedError as error:
        if error.status != 404:
            raise
        remedy = "Try `baker ticket list`."
        raise BakerError(f"there is no ticket {key} that you can see", remedy) from None
    state, verdict = ticket["state"], ticket["verdict"]
    if verdict == "empty":
        raise BakerError(f"{key} has no commits")
    if ticket["merged"]:
        raise BakerError(f"{key} is merged already")
    if verdict in states.FAULTS:
        raise BakerError(
            f"{key} did not pass its check ({verdict})", f"See `baker ticket show {key}`."
        )
    if state != "done" and not (state == "review" and is_draft):
        remedy = "Wait for the review, or pass --draft." if state == "review" else ""
        raise BakerError(f"{key} is in {state}, not done", remedy)
    if verdict == states.DUE:
        raise BakerError(f"{key} is not verified yet", "Its conductor does that, if it is running.")
    return ticket


def _choose_remote(root: Path, base: str, named: str | None) -> str:
    if not (remotes := _git(root, "remote").split()):
        raise BakerError(
            "this repository has no remote", "Add one, or merge here with `baker oven merge`."
        )
    if named:
        if named not in remotes:
            raise UsageError(f"there is no remote '{named}'", suggest(named, remotes))
        return named
    upstream = run_git(root, "config", f"branch.{base}.remote").stdout.strip()
    for name in (upstream, "origin", *(remotes if len(remotes) == 1 else ())):
        if name in remotes:
            return name
    raise UsageError("which remote is this for?", f"Pass --remote: {', '.join(remotes)}.")


def _url_of(root: Path, remote: str) -> str:
    """git's `insteadOf` may expand a short name, or lead to a mirror on this machine."""
    url = _git(root, "remote", "get-url", "--push", "--", remote)
    return url if host_and_path(url)[0] else _git(root, "config", f"remote.{remote}.url")


def _fetch(root: Path, remote: str, name: str, base: str) -> _Branch:
    own, target = f"refs/heads/{name}", f"refs/heads/{base}"
    listed = _git(root, "ls-remote", "--", remote, own, target).splitlines()
    theirs = {ref: commit for commit, ref in map(str.split, listed) if ref in (own, target)}
    if target not in theirs:
        raise BakerError(f"{remote} has no branch {base}", f"Run `git push {remote} {base}`.")
    _git(root, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, *theirs)
    tip, pushed = _commit_of(root, name), theirs.get(own, "")
    if not (tip or pushed):
        raise BakerError(
            f"neither this checkout nor {remote} has the branch {name}",
            "Run this in the checkout whose conductor worked on the ticket.",
        )
    # Someone may have added to the request, and then there is nothing to push.
    if not tip or (pushed and _common_commit(root, tip, pushed) == tip):
        tip = pushed
    return _Branch(root, remote, name, tip, pushed, theirs[target])


def _remarks(api: Api, ticket: Resource, branch: _Branch, base: str) -> list[str]:
    """What the request holds or does besides the ticket's verified work."""
    root, commits, remarks = branch.root, set(branch.commits()), []

    def rides_along(name: str) -> bool:
        common = _common_commit(root, branch.tip, _commit_of(root, name))
        return common in commits and common != branch.tip

    if riders := [other["key"] for other in _built_on(api, ticket) if rides_along(other["branch"])]:
        remarks.append(f"The branch also holds unmerged work of {', '.join(riders)}.")
    if rides_along(base):
        remarks.append(f"The branch also holds commits of {base} that were not pushed.")
    if (checked := ticket["checked_commit"]) and checked != branch.tip:
        remarks.append(f"The branch has changed since {checked[:12]}, the commit that was checked.")
    messages = _git(
        root, "log", "--no-show-signature", "--format=%B", branch.tip, f"^{branch.base}"
    )
    own_issue = (ticket["source"], f"#{ticket['source'].rpartition('/')[2]}")
    named = dict.fromkeys(found[2] for found in CLOSING.finditer(messages))
    if issues := [each for each in named if each not in own_issue and {"#", "/"} & set(each)]:
        remarks.append(redact(f"Its commit messages may end these issues: {', '.join(issues)}."))
    return remarks


def _built_on(api: Api, ticket: Resource) -> list[Resource]:
    """The unmerged tickets whose work the conductor may have brought into this one's branch."""
    tickets = {t["key"]: t for t in api.find("tickets", project=ticket["project"], merged="no")}
    found = [ticket]
    for each in found:
        keys = [*each["blockers"], each["parent"]]
        if each["ticket_type"] == "epic":
            keys += [key for key, other in tickets.items() if other["parent"] == each["key"]]
        found += [tickets.pop(key) for key in keys if key in tickets and key != ticket["key"]]
    return found[1:]


def _refuse_secrets(branch: _Branch) -> None:
    """A push cannot be taken back, and nobody may have read these commits."""
    known = [f"^{commit}" for commit in (branch.base, branch.pushed) if commit]
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-prefix")
    shown = (
        "--patch",
        "--remerge-diff",
        "--unified=0",
        "--format=+++ a commit message%n%w(0,1,1)%B",
    )
    log = _git(branch.root, "log", *plain, *shown, branch.tip, *known)
    for part in f"\n{log}".split("\n+++ ")[1:]:
        place, *lines = part.split("\n")
        added = "\n".join(line[1:] for line in lines if line.startswith(("+", " ")))
        if redact(added) != added:
            raise BakerError(
                f"nothing was pushed: {place.strip()} seems to hold a secret, on {branch.name}",
                "Take it out of the branch's history. If it is none, run "
                f"`git push {branch.remote} {branch.name}` and then this again.",
            )


def _push(branch: _Branch) -> None:
    if branch.pushed and _common_commit(branch.root, branch.tip, branch.pushed) != branch.pushed:
        raise BakerError(
            f"{branch.remote}'s {branch.name} has commits that yours lacks",
            "baker never forces a push. Merge them into your branch, and run this again.",
        )
    _git(branch.root, "push", "--", branch.remote, f"{branch.tip}:refs/heads/{branch.name}")


def _note_on_ticket(api: Api, key: str, text: str) -> list[str]:
    """Returns warnings: the request exists by now, and its address must still be printed."""
    try:
        if all(comment["body"] != text for comment in api.find("comments", ticket=key)):
            api.create("comments", ticket=key, body=text)
    except BakerError as error:
        return [f"The address could not be posted on {key}: {error}"]
    return []


def _commit_of(root: Path, branch: str) -> str:
    return run_git(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}").stdout.strip()


def _common_commit(root: Path, one: str, other: str) -> str:
    return run_git(root, "merge-base", one, other).stdout.strip()


def _git(root: Path, *arguments: str) -> str:
    ended = run_git(root, *arguments)
    if ended.returncode:
        words = " ".join(redact(ended.stdout + ended.stderr).split())
        raise BakerError(f"`git {arguments[0]}` failed", f"It says: {words[-1000:]}")
    return ended.stdout.strip()
