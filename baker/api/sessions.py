"""Start an agent under one of its accounts, read what it did, and brief the next one."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from baker.agents import AGENTS
from baker.continuity.brief import clock, write_brief
from baker.continuity.excerpt import one_line
from baker.continuity.handoff import gather
from baker.continuity.handoff_log import HandoffLog
from baker.continuity.hot_note import HOT_NOTE
from baker.continuity.launch import Target, account_variables
from baker.continuity.repository import RepositoryState
from baker.continuity.search import Found, Search
from baker.continuity.steps import Printout, Story
from baker.transcripts import READERS
from baker.transcripts.accounts import account_folder, named_account
from baker.transcripts.effort import read_stored
from baker.transcripts.session import LIMIT
from baker.transcripts.tally import Tally
from baker.transcripts.times import is_since

__all__ = ["HOT_NOTE", "Account", "Activity", "brief_for_worktree", "clock"]

# It leaves room for the hooks' output in what the server stores.
_TRANSCRIPT_LENGTH = 600_000


class Activity(NamedTuple):
    """What an agent did in one run. The transcript is its steps, redacted."""

    transcript: str
    model: str
    tokens: int
    turns: int
    tool_calls: int
    hit_limit: bool
    resets_at: float | None
    limit_is_on_one_model: bool
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None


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

    def activity(self, worktree: Path, since: float, output: str) -> Activity:
        """Of every session in the worktree from `since` on. `output` is what the agent printed."""
        root, story, printout = str(worktree.resolve()), Story(_TRANSCRIPT_LENGTH), Printout()
        stored, printed = Tally(since, story.add), printout.tally
        read_stored(self._agent, self.folder, root, stored)
        printed_steps = printout.readable(output)
        usage = stored.usage.at_least(printed.usage.beyond(stored.earlier_total))
        search = Search(root, self._agent)
        search.places = [(self._agent, self.folder)]
        # Completing a session adds a limit that only a hook saw.
        last = search.completed(found).session if (found := _last_since(search, since)) else None
        # A client that never got a reply says why only in its output.
        has_replies = stored.turns or stored.tool_calls
        return Activity(
            transcript=story.text() + ("" if has_replies else printed_steps),
            model=one_line(stored.model or printed.model, 100),
            tokens=usage.fresh + usage.output,
            turns=stored.turns or printed.turns,
            tool_calls=stored.tool_calls or printed.tool_calls,
            hit_limit=bool(last and last.ending == LIMIT),
            resets_at=last.resets_at if last else None,
            limit_is_on_one_model=bool(last and last.limit_is_on_one_model),
            input_tokens=usage.fresh,
            cached_tokens=usage.cached,
            output_tokens=usage.output,
            # A client says 0 for a model whose price it does not know.
            cost=round(usage.dollars, 6) or None,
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
    brief = write_brief(handoff, is_unattended=True)
    HandoffLog(root).save(brief.id, brief.text, handoff.task)
    # Few agents run their hooks at a usage limit, so the checkpoint is taken here.
    checkpoint = [sys.executable, "-P", "-m", "baker", "checkpoint", "--quiet"]
    subprocess.run(checkpoint, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    return brief.text


def _last_since(search: Search, since: float) -> Found | None:
    return next((each for each in search.sessions() if is_since(each.session.updated, since)), None)
