"""Codex, unattended."""

from collections.abc import Sequence
from pathlib import Path

from baker_oven.addons.harnesses import (
    claude_settings,
    codex_settings,
    sandboxes,
)
from baker_oven.addons.harnesses.harness import Harness
from baker_oven.conductor.contract import Finding, Launch, NeedsPersonError


class Codex(Harness):
    name = "codex"
    has_sandbox = True
    preferred_keys = ("CODEX_API_KEY",)
    other_keys = ("OPENAI_API_KEY",)
    sign_in_status = ("login", "status")

    def _start(self, prompt: str, worktree: Path, tools: Sequence[str]) -> Launch:
        if self.profile.sandbox and (refusal := self._refusal(worktree)):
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
        allowed, granted = codex_settings.allowed_commands(worktree), self.profile.allow
        if not (extra := [each for each in allowed if not claude_settings.covers(granted, each)]):
            return None
        return (
            f".codex/rules would let Codex run this outside its sandbox: {', '.join(extra)}. "
            "`baker oven init` proposes to add it to `allow` in machine.toml. Or give Codex "
            'arguments = ["--ignore-rules"] there.'
        )

    def _examine_rights(self, worktree: Path, commands: Sequence[str]) -> list[Finding]:
        if refusal := self._refusal(worktree):
            return [Finding("fault" if self.profile.sandbox else "warning", refusal)]
        return super()._examine_rights(worktree, commands)
