"""Claude Code, unattended."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from baker_oven.addons.harnesses import (
    claude_settings,
    sandboxes,
)
from baker_oven.addons.harnesses.harness import SWITCHED_OFF, Harness
from baker_oven.conductor.contract import Finding, Footprint, Launch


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
        return sandboxes.why_unavailable("socat") if self.profile.sandbox else SWITCHED_OFF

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
