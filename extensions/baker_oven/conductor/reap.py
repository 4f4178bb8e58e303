"""Clear away a finished ticket's worktree, and a merged ticket's branch. No work is ever lost."""

import logging
import shutil
from collections.abc import Collection

from baker.api.sessions import HOT_NOTE
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import Run, Ticket
from baker_oven.conductor.jobs import Job
from baker_oven.records import read_record

log = logging.getLogger(__name__)


def finished_tickets(checkout: Checkout, busy: Collection[str]) -> list[Ticket]:
    keys = {path.name for path in checkout.folder.glob("tickets/*")} - set(busy)
    return checkout.remote.closed_among(keys)


def reap(checkout: Checkout, ticket: Ticket) -> None:
    checkout.job(f"{ticket.key}.check").discard()
    job, worktree = checkout.job(f"{ticket.key}.done"), checkout.worktrees / ticket.key
    steps = checkout.steps("after_done")
    if steps and ticket.state == "done" and worktree.is_dir() and not job.notes():
        variables = checkout.variables(ticket.key, ticket.state)
        steps = checkout.watched(worktree, steps)
        job.start(checkout.executor, steps, worktree, variables, ticket=ticket.key)
    if job.is_running():
        return
    job.stop()
    if job.failure("after_done"):
        _report_failed_hook(checkout, ticket, job)
    elif not remove_worktree(checkout, ticket.key):
        log.warning("%s: its worktree is kept, since it has work that no branch holds", ticket.key)
    shutil.rmtree(checkout.ticket_folder(ticket.key), ignore_errors=True)
    job.discard()
    if ticket.is_merged:
        clear_merged_branches(checkout)


def remove_worktree(checkout: Checkout, key: str) -> bool:
    # git ignores the note, so it would delete it without a word.
    if (note := checkout.worktrees / key / HOT_NOTE).is_file():
        (checkout.folder / "archive").mkdir(exist_ok=True)
        shutil.copyfile(note, checkout.folder / "archive" / f"{key}-hot.md")
    return checkout.workspace.remove(key)


def clear_merged_branches(checkout: Checkout) -> None:
    """Each one's tip stays under refs/baker/merged/."""
    if not (branches := checkout.branches):
        return
    for key, branch in branches.merged_branches().items():
        if checkout.ticket_folder(key).exists():
            if checkout.has_jobs_for(key) or checkout.steps("after_done"):
                continue
            remove_worktree(checkout, key)
        # git refuses while a worktree has it checked out.
        branches.git.run("branch", "--delete", "--force", branch)


def _report_failed_hook(checkout: Checkout, ticket: Ticket, job: Job) -> None:
    failure = job.failure("after_done")
    log.warning("%s: its worktree is kept, since %s", ticket.key, " ".join(failure.split()))
    if last_run := read_record(checkout.ticket_folder(ticket.key) / "last-run.json"):
        checkout.remote.update_run(Run(**last_run), error_log=failure)
