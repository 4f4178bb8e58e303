"""Merge one finished ticket into the base, which moves only to a commit that passed `verify`."""

from pathlib import Path
from typing import NamedTuple

from baker.api import BakerError
from baker_oven.branches.git import Git
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.checks import find_uncommitted
from baker_oven.conductor.contract import NeedsPersonError, ReviewingRemote, Ticket
from baker_oven.conductor.evidence import Judgement, about_files, verification
from baker_oven.conductor.jobs import Step
from baker_oven.conductor.merged import as_it_stands, record_merge
from baker_oven.conductor.prepare import ensure_worktree
from baker_oven.conductor.reap import clear_merged_branches
from baker_oven.conductor.scratch import git_branches, run_and_wait, scratch_worktree

PURPOSE = "merge"
MERGED, SENT_BACK, NOT_MERGED = "merged", "sent back", "not merged"
_TRIES = 3


class Outcome(NamedTuple):
    result: str
    reason: str = ""
    commit: str = ""


class _FaultError(Exception):
    """The ticket's work is at fault, so it goes back to an agent."""

    def __init__(self, judgement: Judgement) -> None:
        self.judgement = judgement


class Merger:
    def __init__(
        self, checkout: Checkout, remote: ReviewingRemote, *, squashes: bool, runs_hooks: bool
    ) -> None:
        self._checkout, self._remote, self._branches = checkout, remote, git_branches(checkout)
        self._squashes, self._runs_hooks = squashes, runs_hooks
        # By commit of the base, whether it fails by itself.
        self._is_broken: dict[str, bool] = {}

    def merge(self, ticket: Ticket, tip: str, summary: str) -> Outcome:
        try:
            for _ in range(_TRIES):
                if outcome := self._try(ticket, tip, summary):
                    return outcome
            return Outcome(NOT_MERGED, f"{self._branches.base.name} keeps moving.")
        except _FaultError as fault:
            return self._after_fault(ticket, fault.judgement)
        except (BakerError, OSError) as error:
            return Outcome(NOT_MERGED, str(error))

    def _after_fault(self, ticket: Ticket, judgement: Judgement) -> Outcome:
        """If the base fails by itself, one ticket goes back to mend it, and the others stay."""
        base = self._branches.base
        if judgement.verdict == "failed":
            tip = base.tip()
            was_known = tip in self._is_broken
            if not was_known:
                self._is_broken[tip] = self._fails_alone(ticket, tip)
            note = f"{base.name} fails by itself too, at {tip[:12]}."
            if self._is_broken[tip] and was_known:
                return Outcome(NOT_MERGED, f"{note} Merge again once that is mended.")
            if self._is_broken[tip]:
                judgement = judgement._replace(evidence=f"{judgement.evidence}\n\n{note}")
        self._send_back(ticket, judgement)
        return Outcome(SENT_BACK, judgement.evidence)

    def _fails_alone(self, ticket: Ticket, base: str) -> bool:
        steps = [*self._checkout.steps("after_create"), *self._checkout.verify_steps()]
        try:
            with scratch_worktree(self._checkout, PURPOSE, base) as scratch:
                self._run(steps, scratch, ticket, base)
        except _FaultError:
            return True
        return False

    def _try(self, ticket: Ticket, tip: str, summary: str) -> Outcome | None:
        """None if the base moved meanwhile."""
        branches, git = self._branches, self._branches.git
        self._require_committed(ticket)
        for other in filter(None, (*ticket.blockers, ticket.parent)):
            as_it_stands(self._checkout, other)
        base = branches.base.tip()
        tip = tip or base
        tree, conflicts = git.merge_trees(branches.base_to_merge(ticket.key, tip, base), tip)
        if conflicts:
            sentence = f"It conflicts with {branches.base.name}. The merge is begun."
            raise _FaultError(Judgement("conflict", tip, about_files(sentence, conflicts)))
        has_no_commits = ticket.verdict == "empty" or git.is_ancestor(tip, base)
        if tree == git.tree_of(base) and (has_no_commits or self._squashes):
            return Outcome(
                MERGED, self._record(ticket, "empty", tip, "") or "It had nothing to merge."
            )
        parents = [base] if self._squashes else [base, tip]
        commit = self._verified_commit(ticket, tree, parents, self._message(ticket, summary), tip)
        with self._checkout.worktrees_lock:
            if self._remote.ticket(ticket.key).moves != ticket.moves:
                return Outcome(NOT_MERGED, "It was sent back meanwhile.")
            if branches.base.tip() != base:
                return None
            branches.base.advance(commit)
            how = "squash" if self._squashes else "merge"
            return Outcome(MERGED, self._record(ticket, how, tip, commit), commit)

    def _require_committed(self, ticket: Ticket) -> None:
        """Its conductor may have been stopped before it could check the ticket."""
        is_unchecked = ticket.verdict == "due" and self._branches.worktree(ticket.key).is_made()
        # A check that has begun found it committed, and its `verify` may have left files since.
        has_begun = self._checkout.job(f"{ticket.key}.check").notes()
        if is_unchecked and not has_begun and (found := find_uncommitted(self._branches, ticket)):
            raise _FaultError(found)

    def _verified_commit(
        self, ticket: Ticket, tree: str, parents: list[str], message: str, tip: str
    ) -> str:
        checkout, git = self._checkout, self._branches.git
        with scratch_worktree(checkout, PURPOSE, git.stand_in(tree, parents)) as scratch:
            # Hooks of git's may need what this installs.
            self._run(checkout.steps("after_create"), scratch, ticket, tip)
            commit = self._commit(scratch, tree, parents, message)
            self._run(checkout.verify_steps(), scratch, ticket, tip)
        return commit

    def _run(self, steps: list[Step], scratch: Path, ticket: Ticket, tip: str) -> None:
        if not steps:
            return
        variables = self._checkout.variables(ticket.key, ticket.state)
        job = run_and_wait(self._checkout, PURPOSE, scratch, steps, variables)
        if not job.outcome():
            raise BakerError("its verification was cut off", "Run this again.")
        what = f"It ran on the merge with {self._branches.base.name}."
        has_passed, evidence = verification(job, what)
        if not has_passed:
            raise _FaultError(Judgement("failed", tip, evidence))

    def _commit(self, scratch: Path, tree: str, parents: list[str], message: str) -> str:
        """With the hooks that git would run for the user's own merge or commit."""
        git = Git(scratch)
        git.must("reset", "--soft", parents[0])
        git.must("read-tree", "-m", "-i", tree)
        file = git.own_file("COMMIT_EDITMSG")
        file.write_text(f"{message}\n", "utf-8")
        first, source = (
            ("pre-commit", "message") if self._squashes else ("pre-merge-commit", "merge")
        )
        hooks = [[first], ["prepare-commit-msg", str(file), source], ["commit-msg", str(file)]]
        for hook in hooks if self._runs_hooks else ():
            if failure := git.run_hook(*hook, seconds=self._checkout.settings.hook_seconds):
                raise BakerError(f"git's hook {failure}", "To merge without hooks, add --no-hooks.")
        commit = git.commit(git.must("write-tree"), parents, file.read_text("utf-8", "replace"))
        git.must("reset", "--soft", commit)
        return commit

    def _message(self, ticket: Ticket, summary: str) -> str:
        title = (
            f"{ticket.title} ({ticket.key})"
            if self._squashes
            else f"Merge {ticket.key}: {ticket.title}"
        )
        return f"{title}\n\n{summary}".strip()

    def _record(self, ticket: Ticket, how: str, tip: str, commit: str) -> str:
        with self._checkout.worktrees_lock:
            problem = record_merge(self._checkout, ticket, how, tip, commit)
            clear_merged_branches(self._checkout)
        return problem

    def _send_back(self, ticket: Ticket, judgement: Judgement) -> None:
        with self._checkout.worktrees_lock:
            # First, so that after a kill the conductor begins the merge instead.
            self._remote.report_check(ticket, *judgement)
            if not ticket.is_own or self._checkout.has_jobs_for(ticket.key):
                return
            try:
                ensure_worktree(self._checkout, ticket)
                if not self._branches.worktree(ticket.key).uncommitted():
                    self._branches.begin_base_merge(ticket.key, ticket.branch)
            except (BakerError, NeedsPersonError):
                # The conductor tries again before the next run, and says what is wrong.
                return
