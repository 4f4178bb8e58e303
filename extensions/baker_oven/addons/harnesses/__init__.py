"""The coding agents, each started without a terminal and read from its own transcript."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from baker.api.sessions import Account
from baker_oven.addons.harnesses import (
    claude_settings,
    codex_settings,
    grok_profile,
    probes,
    sandboxes,
)
from baker_oven.client import package_caches
from baker_oven.conductor.contract import Finding, Footprint, Launch, NeedsPersonError, Profile

_SWITCHED_OFF = "[sandbox] in machine.toml is not enabled"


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
        why = "machine.toml grants it no network" if self.profile.sandbox else _SWITCHED_OFF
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


class Claude(Harness):
    name = "claude"
    has_sandbox = True
    obeys_allow = True
    preferred_keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    sign_in_status = ("auth", "status")

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        servers = {"mcpServers": {"oven": {"command": tools[0], "args": tools[1:]}}}
        allowed = []
        for command in self.profile.allow:
            allowed += [f"Bash({command})", f"Bash({command} *)"]
        bounds = [] if self.profile.unsandboxed else self._bounds(worktree)
        launch = self._launch(
            *("--mcp-config", json.dumps(servers), "--allowedTools", "mcp__oven", *allowed),
            *bounds,
            "--permission-mode",
            "bypassPermissions" if self.profile.unsandboxed else "acceptEdits",
            *("--output-format", "stream-json", "--verbose", "-p"),
            stdin=prompt,
        )
        added = claude_settings.READS_ADDED_FOLDER if "--add-dir" in bounds else {}
        return replace(launch, variables={**launch.variables, **added})

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        # It exits with 0 even when it was refused every tool.
        for line in reversed(output.splitlines()):
            with suppress(ValueError, KeyError, TypeError):
                calls = json.loads(line)["permission_denials"]
                denied = (f"{c['tool_name']} {json.dumps(c['tool_input'])[:200]}" for c in calls)
                return replace(footprint, denied=tuple(denied))
        return footprint

    def _why_no_sandbox(self) -> str | None:
        return sandboxes.why_unavailable("socat") if self.profile.sandbox else _SWITCHED_OFF

    def _bounds(self, worktree: Path) -> list[str]:
        """The options that hold it to what machine.toml grants."""
        sandbox = None if self._why_no_sandbox() else self.profile.sandbox
        settings, options = {}, []
        if claude_settings.widenings(worktree, self.profile.allow, is_sandboxed=bool(sandbox)):
            settings = claude_settings.restrictions(worktree)
            options = claude_settings.options_without_project_settings(worktree)
        if sandbox:
            settings["sandbox"] = claude_settings.sandbox(sandbox.writable, network=sandbox.network)
        return [*options, "--settings", json.dumps(settings)] if settings else []

    def _examine_rights(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        allow = self.profile.allow
        if why := self._why_no_sandbox():
            found = [Finding("warning", f"It has no sandbox, so it runs only `allow`: {why}.")]
            if denied := [f"`{c}`" for c in commands if not claude_settings.covers(allow, c)]:
                remedy = "`baker oven init` proposes what it takes."
                found.append(Finding("fault", f"It would be denied {', '.join(denied)}. {remedy}"))
        else:
            found = super()._examine_rights(worktree, commands)
        if extra := claude_settings.widenings(worktree, allow, is_sandboxed=not why):
            text = "Of the project's settings it gets only hooks and refusals, since they permit"
            found.append(Finding("warning", f"{text} more than machine.toml: {', '.join(extra)}."))
        return found


class Codex(Harness):
    name = "codex"
    has_sandbox = True
    preferred_keys = ("CODEX_API_KEY",)
    other_keys = ("OPENAI_API_KEY",)
    sign_in_status = ("login", "status")

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        if refusal := self._refusal(worktree):
            raise NeedsPersonError(refusal)
        settings = codex_settings.options(codex_settings.server(tools) | self._bounds(worktree))
        sandbox = "danger-full-access" if self.profile.unsandboxed else "workspace-write"
        return self._launch("exec", "--sandbox", sandbox, *settings, "-", stdin=prompt)

    def confine(self, command: Sequence[str], worktree: Path) -> Launch | None:
        if self.profile.unsandboxed:
            return None
        settings = {"sandbox_mode": '"workspace-write"', **self._bounds(worktree)}
        options = codex_settings.options(settings)
        return Launch([*self._program, "sandbox", *options, "--", *command], self._variables())

    def _why_no_sandbox(self) -> str | None:
        """It always has one. Where that cannot start, its commands fail."""
        return None

    def _bounds(self, worktree: Path) -> dict[str, str]:
        if self.profile.unsandboxed:
            return {}
        if not (sandbox := self.profile.sandbox):
            return codex_settings.undoing_project_settings(worktree)
        # `git restore` writes the index. The repository's objects and branches stay closed.
        index = sandboxes.git_folder(worktree, "--git-dir")
        is_linked = index != sandboxes.git_folder(worktree, "--git-common-dir")
        writable = [*sandbox.writable, str(index)] if is_linked else sandbox.writable
        return codex_settings.sandbox(writable, network=sandbox.network)

    def _refusal(self, worktree: Path) -> str | None:
        """Codex can drop a project's rules only all at once, and so its refusals with them."""
        if self.profile.unsandboxed or "--ignore-rules" in self.profile.arguments:
            return None
        if not (files := codex_settings.allowing_rules(worktree)):
            return None
        return (
            f"{', '.join(files)} would let Codex run commands outside its sandbox. Remove the "
            'rules that allow, or give it arguments = ["--ignore-rules"] in machine.toml.'
        )

    def _examine_rights(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        if refusal := self._refusal(worktree):
            return [Finding("fault", refusal)]
        return super()._examine_rights(worktree, commands)


class Enclosed(Harness):
    """One whose whole process is in the sandbox. It commits and reaches its ticket from there."""

    has_sandbox = True

    def _why_no_sandbox(self) -> str | None:
        if not self.profile.sandbox:
            return _SWITCHED_OFF
        if not self.profile.sandbox.network:
            return "in a sandbox with no network it could not reach its ticket"
        return sandboxes.why_unavailable()

    def _writable(self, worktree: Path) -> list[str]:
        """Besides the worktree. There are none for one that is started without a sandbox."""
        if self.profile.unsandboxed or not self.profile.sandbox:
            return []
        return [*self.profile.sandbox.writable, *sandboxes.folders_for_commits(worktree)]


class Gemini(Enclosed):
    """The oven puts it in bubblewrap, since none of its own sandboxes lets it do a ticket.

    Its container has neither the project's tools nor baker. Its sandbox for single tools has no
    flag, and no writable cache. Its sandbox for macOS closes the folder of its transcripts.
    """

    name = "gemini"
    before_prompt = ("--yolo", "--output-format", "stream-json", "-p")
    other_keys = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    # 429, as an exit status. Its transcript does not record the limit.
    _STATUS_AT_LIMIT = 173
    # In its own folder, what could run code in the user's later sessions.
    _CLOSED = ("settings.json", "trustedFolders.json", "extensions", "policies")

    def confine(self, command: Sequence[str], worktree: Path) -> Launch | None:
        if not (writable := self._writable(worktree)):
            return None
        account = self._account.folder
        os.makedirs(account, exist_ok=True)
        closed = [str(worktree / ".git"), *(os.path.join(account, name) for name in self._CLOSED)]
        enclosure = sandboxes.bubblewrap([str(worktree), account, *writable], closed)
        return Launch([*enclosure, *command], self._variables())

    def _why_no_sandbox(self) -> str | None:
        return super()._why_no_sandbox() if sys.platform == "linux" else "it has no sandbox here"

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        launch = super()._start(prompt, worktree, tools)
        launch = self.confine(launch.command, worktree) or launch
        return replace(launch, variables={**launch.variables, "GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        return replace(footprint, hit_limit=footprint.hit_limit or status == self._STATUS_AT_LIMIT)


class OpenCode(Harness):
    name = "opencode"
    before_prompt = ("run", "--auto")
    other_keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")
    waits_at_limit = True


class Copilot(Harness):
    name = "copilot"
    before_prompt = ("--allow-all", "-p")


class Pi(Harness):
    name = "pi"
    before_prompt = ("-p",)
    other_keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")


class Kimi(Harness):
    name = "kimi"
    before_prompt = ("-p",)


class Grok(Enclosed):
    name = "grok"
    before_prompt = ("--yolo", "-p")
    other_keys = ("XAI_API_KEY",)

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        if not (writable := self._writable(worktree)):
            return super()._start(prompt, worktree, tools)
        repository = sandboxes.git_folder(worktree, "--git-common-dir")
        name = grok_profile.save(Path(self._account.folder), repository, writable)
        last = [self._account.as_argument(prompt)]
        return self._launch("--sandbox", name, *self.before_prompt, last=last)


# In the order in which `baker oven init` proposes them.
HARNESSES = (Claude, Codex, Gemini, OpenCode, Copilot, Pi, Kimi, Grok)
