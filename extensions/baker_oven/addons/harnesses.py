"""The coding agents, each started without a terminal and read from its own transcript."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from baker.api.sessions import Account
from baker.api.settings import toml_string
from baker_oven.conductor.contract import Footprint, Launch, Profile

_RUN_VARIABLES = [f"BAKER_{name}" for name in ("URL", "TOKEN", "TICKET", "STATE", "RUN", "JOB")]


class Harness:
    """One that has no sandbox when nobody is there to approve its commands."""

    name: str
    before_prompt: tuple[str, ...]
    has_sandbox = False
    # Whether it runs only the commands that `allow` in machine.toml lists.
    obeys_allow = False
    waits_at_limit = False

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
        if not (self.has_sandbox or self.profile.unsandboxed):
            return "it has no sandbox, and machine.toml does not say `unsandboxed = true`"
        return None

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        return self._launch(*self.before_prompt, last=[self._account.as_argument(prompt)])

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        activity = self._account.activity(worktree, since, output)
        return Footprint(**activity._asdict()) if activity else Footprint(transcript=output)

    def _launch(self, *options: str, last: Sequence[str] = (), stdin: str = "") -> Launch:
        """The user's own arguments go before a last flag, which takes the prompt."""
        own = ["--model", self.profile.model] if self.profile.model else []
        own += self.profile.arguments
        command = [*self._program, *options[:-1], *own, options[-1], *last]
        return Launch(command, self._account.variables(), stdin)


class Claude(Harness):
    name = "claude"
    has_sandbox = True
    obeys_allow = True

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        servers = {"mcpServers": {"oven": {"command": tools[0], "args": tools[1:]}}}
        allowed = []
        for command in self.profile.allow:
            allowed += [f"Bash({command})", f"Bash({command} *)"]
        return self._launch(
            *("--mcp-config", json.dumps(servers), "--allowedTools", "mcp__oven", *allowed),
            "--permission-mode",
            "bypassPermissions" if self.profile.unsandboxed else "acceptEdits",
            *("--output-format", "stream-json", "--verbose", "-p"),
            stdin=prompt,
        )

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        # It exits with 0 even when it was refused every tool.
        for line in reversed(output.splitlines()):
            with suppress(ValueError, KeyError, TypeError):
                calls = json.loads(line)["permission_denials"]
                denied = (f"{c['tool_name']} {json.dumps(c['tool_input'])[:200]}" for c in calls)
                return replace(footprint, denied=tuple(denied))
        return footprint


class Codex(Harness):
    name = "codex"
    has_sandbox = True

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        server = {
            "command": toml_string(tools[0]),
            "args": f"[{', '.join(map(toml_string, tools[1:]))}]",
            "env_vars": json.dumps(_RUN_VARIABLES),
            "default_tools_approval_mode": '"approve"',
            "required": "true",
        }
        settings = []
        for key, value in server.items():
            settings += ["--config", f"mcp_servers.oven.{key}={value}"]
        sandbox = "danger-full-access" if self.profile.unsandboxed else "workspace-write"
        return self._launch("exec", "--sandbox", sandbox, *settings, "-", stdin=prompt)


class Gemini(Harness):
    name = "gemini"
    before_prompt = ("--yolo", "--output-format", "stream-json", "-p")
    # 429, as an exit status. Its transcript does not record the limit.
    _STATUS_AT_LIMIT = 173

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        launch = super().launch(prompt, worktree, tools)
        return replace(launch, variables={**launch.variables, "GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        return replace(footprint, hit_limit=footprint.hit_limit or status == self._STATUS_AT_LIMIT)


class OpenCode(Harness):
    name = "opencode"
    before_prompt = ("run", "--auto")
    waits_at_limit = True


class Copilot(Harness):
    name = "copilot"
    before_prompt = ("--allow-all", "-p")


class Pi(Harness):
    name = "pi"
    before_prompt = ("-p",)


class Kimi(Harness):
    name = "kimi"
    before_prompt = ("-p",)


class Grok(Harness):
    name = "grok"
    before_prompt = ("--yolo", "-p")


# In the order in which `baker oven init` proposes them.
HARNESSES = (Claude, Codex, Gemini, OpenCode, Copilot, Pi, Kimi, Grok)
