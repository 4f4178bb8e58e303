"""Pull requests on GitHub and merge requests on GitLab, through their own programs."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from baker.api import BakerError
from baker.api.git import inherited_variables
from baker.api.secrets import redact

_PROGRAMS = {"github.com": "gh", "gitlab.com": "glab"}
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_SECONDS = 120
# Nobody could see or answer a prompt.
_QUIET = {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}


@dataclass(frozen=True)
class Request:
    url: str
    state: str
    commit: str


@dataclass(frozen=True)
class Forge:
    root: Path
    program: str
    # Both are empty for a remote without a host. The program then chooses the repository.
    host: str = ""
    path: str = ""

    @property
    def noun(self) -> str:
        return "pull request" if self.program == "gh" else "merge request"

    def requests_from(self, branch: str) -> list[Request]:
        """In any state. Those from a fork's branch of the same name are left out."""
        if self.program == "gh":
            fields = "url,state,headRefOid,isCrossRepository"
            printed = self._run("list", f"--head={branch}", "--state=all", f"--json={fields}")
        else:
            printed = self._run("list", f"--source-branch={branch}", "--all", "--output=json")
        try:
            return [
                Request(
                    each.get("url") or each["web_url"],
                    each["state"].lower().replace("opened", "open"),
                    each.get("headRefOid") or each.get("sha") or "",
                )
                for each in json.loads(printed)
                if not each.get("isCrossRepository")
                and each.get("source_project_id") == each.get("target_project_id")
            ]
        except (AttributeError, KeyError, TypeError, ValueError):
            # Both hosts refuse a second open request, so it is safe to try.
            return []

    def create(self, branch: str, base: str, title: str, body: str, *, is_draft: bool) -> str:
        """Returns its address."""
        if self.program == "gh":
            flags = [f"--head={branch}", f"--base={base}", "--body-file=-"]
        else:
            flags = [f"--source-branch={branch}", f"--target-branch={base}", "--yes"]
            flags += [f"--description={body}", *(f"--head={url}" for url in self._repository())]
        flags += [f"--title={title}", *(["--draft"] if is_draft else [])]
        printed = self._run("create", *flags, stdin=body)
        if not (addresses := re.findall(r"https?://\S+", printed)):
            raise BakerError(f"{self.program} printed no address", f"Look for the {self.noun}.")
        return str(addresses[-1])

    def _repository(self) -> list[str]:
        return [f"https://{self.host}/{self.path}"] if self.host else []

    def _run(self, verb: str, *flags: str, stdin: str = "") -> str:
        command = [self.program, "pr" if self.program == "gh" else "mr", verb]
        repository = [f"--repo={url}" for url in self._repository()]
        ended = _call(self.root, *command, *repository, *flags, stdin=stdin)
        if ended.returncode:
            words = " ".join(redact(ended.stderr or ended.stdout).split())
            raise BakerError(f"`{' '.join(command)}` failed", f"It says: {words[-1000:]}")
        return ended.stdout


def forge_of(root: Path, url: str) -> Forge:
    """By the remote's host, or else by which installed program is signed in there."""
    host, path = host_and_path(url)
    installed = [program for program in _PROGRAMS.values() if shutil.which(program)]
    hosts = [host]
    if host and host not in _PROGRAMS and not url.startswith("http"):
        hosts.append(_behind_ssh_alias(root, host))
    for known in (each for each in hosts if each in _PROGRAMS):
        if (program := _PROGRAMS[known]) not in installed:
            remedy = f"Install it, and run `{program} auth login`."
            raise BakerError(f"a request on {known} needs the program `{program}`", remedy)
        return Forge(root, program, known, path)
    if not installed:
        raise BakerError("this needs `gh` for GitHub or `glab` for GitLab", "Install one.")
    if not host:
        return Forge(root, installed[0])
    for each in dict.fromkeys(hosts):
        for program in installed:
            if not _call(root, program, "auth", "status", f"--hostname={each}").returncode:
                return Forge(root, program, each, path)
    raise BakerError(
        f"neither gh nor glab is signed in to {host}",
        f"Run `gh auth login --hostname {host}`, or the same with glab.",
    )


def host_and_path(url: str) -> tuple[str, str]:
    """Without a user, a password or an SSH port. Both are empty for a folder."""
    if "://" not in url:
        url = re.sub(r"^([^/\\:]{2,}):", r"ssh://\1/", url)
    try:
        parts = urlsplit(url)
        port = f":{parts.port}" if parts.scheme.startswith("http") and parts.port else ""
    except ValueError:
        return "", ""
    if not parts.hostname:
        return "", ""
    host = _SSH_HOSTS.get(parts.hostname, parts.hostname.removeprefix("www."))
    return host + port, parts.path.strip("/").removesuffix(".git")


def _behind_ssh_alias(root: Path, host: str) -> str:
    settings = _call(root, "ssh", "-G", "--", host).stdout if shutil.which("ssh") else ""
    found = re.search(r"(?m)^hostname (\S+)", settings)
    return _SSH_HOSTS.get(found[1], found[1]) if found else host


def _call(root: Path, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=root,
            env=inherited_variables() | _QUIET,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BakerError(f"{command[0]} gave no answer in time", "Run this again.") from None
    except OSError as error:
        raise BakerError(f"{command[0]} did not start ({error.strerror})", "Mend it.") from None
