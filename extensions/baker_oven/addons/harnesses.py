"""The coding agents, each started without a terminal and read from its own transcript."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from baker.agents import AGENTS
from baker.continuity.launch import Target, account_variables
from baker.continuity.search import Search
from baker.formats.toml import quote
from baker.transcripts.accounts import named_account
from baker.transcripts.session import AGENT, LIMIT
from baker_oven.conductor.contract import Footprint, Launch, Profile

_RUN_VARIABLES = [f"BAKER_{name}" for name in ("URL", "TOKEN", "TICKET", "STATE", "RUN", "JOB")]


class Harness:
    """One that has no sandbox when nobody is there to approve its commands."""

    name: str
    before_prompt: tuple[str, ...]
    has_sandbox = False
    waits_at_limit = False

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        folder = named_account(self.name, profile.config_dir) if profile.config_dir else None
        self._target = Target(self.name, folder)
        self.account = f"{self.name} {self._target.folder}"
        self._program = [*map(os.path.expanduser, profile.command)] or [self.name]

    def obstacle(self) -> str | None:
        if not shutil.which(self._program[0]):
            return f"{self._program[0]} is not installed"
        if self._target.account and not os.path.isdir(self._target.account):
            return f"there is no folder {self._target.account}"
        if not (self.has_sandbox or self.profile.unsandboxed):
            return "it has no sandbox, and machine.toml does not say `unsandboxed = true`"
        return None

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        known = AGENTS[self.name].launch
        return self._launch(*self.before_prompt, last=[known.defuse(prompt) if known else prompt])

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        search = Search(str(worktree.resolve()), self.name)
        search.places = [(self.name, self._target.folder)]
        found = next((f for f in search.sessions() if f.session.updated >= since - 1), None)
        if not found:
            return Footprint(transcript=output)
        session = found.session
        parts = [f"[{role}]\n{text}" for role, text in session.messages]
        parts += [f"$ {line}\n{printed}\n(exit {code})" for line, code, printed in session.commands]
        parts += [f"Edited {path}" for path in session.files]
        footprint = Footprint(
            transcript="\n\n".join(parts),
            model=session.model,
            tokens=session.tokens.get("input", 0) + session.tokens.get("output", 0),
            turns=sum(role == AGENT for role, _ in session.messages),
            tool_calls=len(session.commands) + len(session.files),
        )
        # This shortens the session, and adds a limit that only a hook saw.
        search.completed(found)
        return replace(footprint, hit_limit=session.ending == LIMIT, resets_at=session.resets_at)

    def _launch(self, *options: str, last: Sequence[str] = (), stdin: str = "") -> Launch:
        """The user's own arguments go before a last flag, which takes the prompt."""
        own = [*(["--model", self.profile.model] if self.profile.model else ())]
        own += self.profile.arguments
        command = [*self._program, *options[:-1], *own, options[-1], *last]
        return Launch(command, account_variables(self._target), stdin)


class Claude(Harness):
    name, has_sandbox = "claude", True

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        servers = {"mcpServers": {"oven": {"command": tools[0], "args": tools[1:]}}}
        allowed = [rule for c in self.profile.allow for rule in (f"Bash({c})", f"Bash({c} *)")]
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
    name, has_sandbox = "codex", True

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        server = {
            "command": quote(tools[0]),
            "args": f"[{', '.join(map(quote, tools[1:]))}]",
            "env_vars": json.dumps(_RUN_VARIABLES),
            "default_tools_approval_mode": '"approve"',
            "required": "true",
        }
        settings = [w for k, v in server.items() for w in ("--config", f"mcp_servers.oven.{k}={v}")]
        sandbox = "danger-full-access" if self.profile.unsandboxed else "workspace-write"
        return self._launch("exec", "--sandbox", sandbox, *settings, "-", stdin=prompt)


class Gemini(Harness):
    name, before_prompt = "gemini", ("--yolo", "--output-format", "stream-json", "-p")
    # 429, as an exit status. Its transcript does not record the limit.
    _STATUS_AT_LIMIT = 173

    def launch(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        launch = super().launch(prompt, worktree, tools)
        return replace(launch, variables={**launch.variables, "GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def footprint(self, worktree: Path, since: float, output: str, status: int | None) -> Footprint:
        footprint = super().footprint(worktree, since, output, status)
        return replace(footprint, hit_limit=footprint.hit_limit or status == self._STATUS_AT_LIMIT)


class OpenCode(Harness):
    name, before_prompt, waits_at_limit = "opencode", ("run", "--auto"), True


class Copilot(Harness):
    name, before_prompt = "copilot", ("--allow-all", "-p")


class Pi(Harness):
    name, before_prompt = "pi", ("-p",)


class Kimi(Harness):
    name, before_prompt = "kimi", ("-p",)


class Grok(Harness):
    name, before_prompt = "grok", ("--yolo", "-p")
