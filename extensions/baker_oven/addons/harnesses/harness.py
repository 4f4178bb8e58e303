"""What all harnesses share."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from baker.api.sessions import Account
from baker_oven.addons.harnesses import (
    probes,
    sandboxes,
)
from baker_oven.client import package_caches
from baker_oven.conductor.contract import Finding, Footprint, Launch, Profile

SWITCHED_OFF = "[sandbox] in machine.toml is not enabled"


class Harness:
    """One that has no sandbox when nobody is there to approve its commands."""

    name: str
    before_prompt: tuple[str, ...]
    # Whether `[sandbox]` in machine.toml applies to it.
    has_sandbox = False
    # Whether, with no sandbox, it runs the commands that `allow` in machine.toml lists.
    obeys_allow = False
    waits_at_limit = False
    # Variables with an API key that it prefers to a sign-in, and those that it uses without one.
    preferred_keys: tuple[str, ...] = ()
    other_keys: tuple[str, ...] = ()
    # Its subcommand that fails when nobody is signed in.
    sign_in_status: tuple[str, ...] = ()

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._account = Account(self.name, profile.config_dir)
        self.account = self._account.key
        self._program = [*map(os.path.expanduser, profile.command)] or [self.name]

    def obstacle(self) -> str | None:
        if not shutil.which(self._program[0]):
            return f"{self._program[0]} is not installed"
        if self.profile.config_dir and not os.path.isdir(self._account.folder):
            return f"there is no folder {self._account.folder}"
        if not (self.profile.unsandboxed or self.obeys_allow) and (why := self._why_no_sandbox()):
            return f"{why}, and machine.toml does not say `unsandboxed = true`"
        return None

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        sandboxes.remove_mount_points(worktree)
        return self._start(prompt, worktree, tools)

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        activity = self._account.activity(worktree, since, output)
        return Footprint(**activity._asdict()) if activity else Footprint(transcript=output)

    def examine(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        starts, help_text = probes.ask([*self._program, "--help"], self._account.variables())
        if not starts:
            return [Finding("fault", f"It does not start: {help_text[-500:]}")]
        rights = [Finding("ok", "It may run anything, with no sandbox.")]
        if not self.profile.unsandboxed:
            rights = self._examine_rights(worktree, commands)
        return [*rights, *self._examine_sign_in(help_text)]

    def confine(self, command: Sequence[str], worktree: Path) -> Launch | None:
        return None

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        return self._launch(*self.before_prompt, last=[self._account.as_argument(prompt)])

    def _why_no_sandbox(self) -> str | None:
        return "it has no sandbox"

    def _examine_rights(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        if self.profile.sandbox and self.profile.sandbox.network:
            return [Finding("ok", "It may run any command in its sandbox, with the network.")]
        why = "machine.toml grants it no network" if self.profile.sandbox else SWITCHED_OFF
        return [Finding("warning", f"It has a sandbox, but installs may fail there: {why}.")]

    def _examine_sign_in(self, help_text: str) -> list[Finding]:
        found = []
        for key in filter(os.environ.get, (*self.preferred_keys, *self.other_keys)):
            verb = "would" if key in self.preferred_keys else "may"
            text = f"{key} is exported, so that key {verb} be billed instead of a subscription."
            found.append(Finding("warning", text))
        if not found and (words := self.sign_in_status):
            command = [*self._program, *words]
            is_known = probes.lists_subcommand(help_text, words[0])
            if is_known and not probes.ask(command, self._account.variables())[0]:
                found.append(Finding("warning", f"`{' '.join(command)}` finds no sign-in."))
        return found

    def _variables(self) -> dict[str, str | None]:
        caches = package_caches.prepare() if self.profile.sandbox else {}
        return caches | self._account.variables()

    def _launch(self, *options: str, last: Sequence[str] = (), stdin: str = "") -> Launch:
        """The user's own arguments go before a last flag, which takes the prompt."""
        own = ["--model", self.profile.model] if self.profile.model else []
        own += self.profile.arguments
        command = [*self._program, *options[:-1], *own, options[-1], *last]
        return Launch(command, self._variables(), stdin)


class Enclosed(Harness):
    """One whose whole process is in the sandbox. It commits and reaches its ticket from there."""

    has_sandbox = True

    def _why_no_sandbox(self) -> str | None:
        if not self.profile.sandbox:
            return SWITCHED_OFF
        if not self.profile.sandbox.network:
            return "in a sandbox with no network it could not reach its ticket"
        return sandboxes.why_unavailable()

    def _writable(self, worktree: Path) -> list[str]:
        """Besides the worktree. There are none for one that is started without a sandbox."""
        if self.profile.unsandboxed or not self.profile.sandbox:
            return []
        return [*self.profile.sandbox.writable, *sandboxes.folders_for_commits(worktree)]
