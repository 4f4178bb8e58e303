"""Start an agent under one of its accounts, read what it did, and brief the next one."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from baker.agents import AGENTS
from baker.continuity.brief import clock, write_brief
from baker.continuity.handoff import gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.hot_note import HOT_NOTE
from baker.continuity.launch import Target, account_variables
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Found, Search
from baker.transcripts import READERS
from baker.transcripts.accounts import account_folder, named_account
from baker.transcripts.session import AGENT, LIMIT

__all__ = ["HOT_NOTE", "Account", "Activity", "brief_for_worktree", "clock"]


class Activity(NamedTuple):
    """What an agent did in one session. The transcript is not redacted."""

    transcript: str
    model: str
    tokens: int
    turns: int
    tool_calls: int
    hit_limit: bool
    resets_at: float | None
    limit_is_on_one_model: bool


class Account:
    """The folder in which an agent keeps its sign-in and its sessions."""

    def __init__(self, agent: str, config_dir: str) -> None:
        """With no `config_dir`, it is the one that the environment selects."""
        self._target = Target(agent, named_account(agent, config_dir) if config_dir else None)
        self._agent = agent
        self.folder = self._target.folder
        # Its name in the record of pauses.
        self.key = self._target.key

    def variables(self) -> dict[str, str | None]:
        """What makes the agent use this account. A value of None removes the variable."""
        return account_variables(self._target)

    def as_argument(self, prompt: str) -> str:
        """The prompt, escaped where the agent would take part of it for an instruction."""
        launch = AGENTS[self._agent].launch
        return launch.defuse(prompt) if launch else prompt

    def activity(self, worktree: Path, since: float, output: str) -> Activity | None:
        """Of the last session in the worktree, unless that ended before `since`."""
        search = Search(str(worktree.resolve()), self._agent)
        search.places = [(self._agent, self.folder)]
        if not (found := _last_since(search, since)):
            return None
        session = found.session
        parts = [f"[{role}]\n{text}" for role, text in session.messages]
        parts += [f"$ {line}\n{printed}\n(exit {code})" for line, code, printed in session.commands]
        parts += [f"Edited {path}" for path in session.files]
        turns = sum(role == AGENT for role, _ in session.messages)
        tool_calls = len(session.commands) + len(session.files)
        tokens = session.tokens.get("input", 0) + session.tokens.get("output", 0)
        # This comes last because it shortens the session. It adds a limit that only a hook saw.
        completed = search.completed(found).session
        return Activity(
            # Half a surrogate pair could be neither stored nor sent.
            transcript="\n\n".join(parts).encode(errors="replace").decode(),
            model=session.model,
            tokens=tokens,
            turns=turns,
            tool_calls=tool_calls,
            hit_limit=completed.ending == LIMIT,
            resets_at=completed.resets_at,
            limit_is_on_one_model=completed.limit_is_on_one_model,
        )


def brief_for_worktree(worktree: Path, agent: str, config_dir: str, since: float) -> str:
    """Write the brief of a run that began at `since`. `agent` may be one that baker cannot read."""
    root = str(worktree.resolve())
    search = Search(root, agent if agent in READERS else None)
    if config_dir and account_folder(agent):
        search.places = [(agent, named_account(agent, config_dir))]
    found = _last_since(search, since)
    completed = search.completed(found) if found else None
    handoff = gather(Path(root), search, completed, RepositoryState(root))
    brief = write_brief(handoff)
    HandoffLog(root).save(brief.id, brief.text, handoff.task)
    # Few agents run their hooks at a usage limit, so the checkpoint is taken here.
    checkpoint = [sys.executable, "-P", "-m", "baker", "checkpoint", "--quiet"]
    subprocess.run(checkpoint, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    return brief.text


def _last_since(search: Search, since: float) -> Found | None:
    # Some transcripts give their times in whole seconds.
    return next((found for found in search.sessions() if found.session.updated >= since - 1), None)
